#include "app/inspect/ThumbnailStrip.h"

#include "app/common/Strings.h"
#include "app/common/Theme.h"
#include "app/inspect/ViewState.h"

#include <QPainter>
#include <QScrollBar>

namespace wb {
namespace {
constexpr QSize thumbnailSize(64, 40);

void drawCurve(QPainter& painter, const Series& series, const ColourScale& scale) {
    std::optional<QPointF> previous;
    for (int x = 0; x < thumbnailSize.width(); ++x) {
        const double value = series.at(series.count() * uint64_t(x) / uint64_t(thumbnailSize.width()));
        const QPointF point(x, 2 + (thumbnailSize.height() - 5) * (255 - scale.levelOf(value)) / 255.0);
        painter.setPen(std::isfinite(value) ? Theme::instance().accent() : QColor(scale.of(value)));
        painter.drawLine(std::isfinite(value) ? QLineF(previous.value_or(point), point)
                                              : QLineF(x, 0, x, thumbnailSize.height()));
        previous = std::isfinite(value) ? std::optional(point) : std::nullopt;
    }
}

QIcon thumbnailOf(const Buffer& buffer, qreal pixelRatio, std::span<const uint64_t> marks) {
    QPixmap pixmap(thumbnailSize * pixelRatio);
    pixmap.setDevicePixelRatio(pixelRatio);
    pixmap.fill(Theme::tinted(Theme::instance().muted(), 0.1F));
    QPainter painter(&pixmap);
    const Series series{withChannelsAsFields(buffer)};
    const bool asColours = looksColoured(series.buffer);
    const ColourScale scale = automaticScale(series.buffer, sampledStatistics(series), ColourMap::Viridis, asColours);
    if (series.count() > 0 && series.buffer.shape.size() > 1) {
        const Plane plane = Plane::of(series.buffer.shape);
        const QImage image =
            render(series, plane, PlaneSampling::whole(plane, 2 * thumbnailSize.width()), scale, asColours);
        QRect area({}, image.size().scaled(thumbnailSize, Qt::KeepAspectRatio).expandedTo({8, 8}));
        area.moveCenter(QRect({}, thumbnailSize).center());
        painter.drawImage(area,
                          image.width() > area.width()
                              ? image.scaled(area.size() * pixelRatio, Qt::IgnoreAspectRatio, Qt::SmoothTransformation)
                              : image);
        for (const uint64_t mark : marks) {
            const uint64_t element = mark / (buffer.count() / series.count());
            const uint64_t row = element / plane.width % plane.height;
            painter.fillRect(
                QRectF(area.left() + area.width() * double(element % plane.width) / double(plane.width) - 2,
                       area.top() + area.height() * double(row) / double(plane.height) - 2, 5, 5),
                QColor(markColour));
        }
    } else if (series.count() > 0) {
        drawCurve(painter, series, scale);
        for (const uint64_t mark : marks)
            painter.fillRect(QRectF((thumbnailSize.width() - 2) * double(mark) / double(series.count()), 0, 2,
                                    thumbnailSize.height()),
                             QColor(markColour));
    }
    QIcon icon(pixmap);
    icon.addPixmap(pixmap, QIcon::Selected); // or the selection would tint it
    return icon;
}

auto identityOf(const Buffer& buffer) {
    return std::tuple(buffer.bytes.data(), buffer.written.data(), buffer.shape, buffer.type.name);
}
} // namespace

ThumbnailStrip::ThumbnailStrip() {
    setAccessibleName(tr("Buffers"));
    setViewMode(IconMode);
    setMovement(Static);
    setWrapping(false);
    setFrameShape(QFrame::NoFrame);
    setIconSize(thumbnailSize);
    setGridSize(thumbnailSize + QSize(14, fontMetrics().height() + 10));
    setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setHorizontalScrollMode(ScrollPerPixel);
    setTextElideMode(Qt::ElideMiddle);
    viewport()->setBackgroundRole(QPalette::Window);
    const auto fitHeight = [this] {
        setFixedHeight(gridSize().height() +
                       (horizontalScrollBar()->maximum() > 0 ? horizontalScrollBar()->sizeHint().height() : 0));
    };
    connect(horizontalScrollBar(), &QScrollBar::rangeChanged, this, fitHeight);
    fitHeight();
    connect(&Theme::instance(), &Theme::changed, this, [this] { m_unmarked.clear(); });
}

void ThumbnailStrip::show(const std::vector<Buffer>& buffers, int current, const ElementSets& marks) {
    const QSignalBlocker quiet(this);
    clear();
    const std::vector<Thumbnail> earlier = std::exchange(m_unmarked, {});
    for (const Buffer& buffer : buffers) {
        const auto marked = marks.find(buffer.name);
        const std::span<const uint64_t> elements = marked != marks.end() ? marked->second : std::span<const uint64_t>();
        const auto known = std::ranges::find(earlier, identityOf(buffer),
                                             [](const Thumbnail& thumbnail) { return identityOf(thumbnail.buffer); });
        const QIcon icon = known != earlier.end() && elements.empty()
                               ? known->icon
                               : thumbnailOf(buffer, devicePixelRatioF(), elements);
        if (elements.empty())
            m_unmarked.push_back({buffer, icon});
        auto* item = new QListWidgetItem(icon, qt(buffer.name), this);
        item->setToolTip(plainTip(fmt::format("{}: {} {}", buffer.name, formatShape(buffer.shape), buffer.type.name)));
    }
    setCurrentRow(current);
}
} // namespace wb
