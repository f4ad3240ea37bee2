#include "app/inspect/ImageView.h"

#include "app/common/Strings.h"
#include "app/common/Theme.h"

#include <QPainter>
#include <QStaticText>

namespace wb {
namespace {
constexpr double largestZoom = 240;
constexpr double zoomWithNumbers = 40;
} // namespace

ImageView::ImageView(ViewState& state) : BufferView(state, "Image") {
    connect(&state, &ViewState::selected, this, &ImageView::reveal);
}

QRectF ImageView::pane(int index) const {
    const double textHeight = fontMetrics().height();
    const QRectF area = QRectF(rect()).adjusted(0, state.beside() ? textHeight + 4 : 0, 0, -textHeight - 10);
    const double width = state.beside() ? std::floor(area.width() / 2) - 2 : area.width();
    return {index * (width + 4), area.top(), width, area.height()};
}

double ImageView::fittingZoom() const {
    const Plane plane = state.plane();
    return std::min(
        {(pane(0).width() - 8) / double(plane.width), (pane(0).height() - 8) / double(plane.height), largestZoom / 2});
}

QTransform ImageView::transformIn(const QRectF& area) const {
    const ViewSettings& settings = state.settings();
    const QSizeF size(double(state.plane().width), double(state.plane().height));
    const double zoom = settings.zoom > 0 ? settings.zoom : fittingZoom();
    const QPointF centre = settings.zoom > 0 ? QPointF(std::clamp(settings.centre.x(), 0.0, size.width()),
                                                       std::clamp(settings.centre.y(), 0.0, size.height()))
                                             : QPointF(size.width(), size.height()) / 2;
    return {zoom, 0, 0, zoom, area.center().x() - centre.x() * zoom, area.center().y() - centre.y() * zoom};
}

QPointF ImageView::placeOf(uint64_t element) const {
    const Plane plane = state.plane();
    const uint64_t row = (element - plane.first) / plane.width;
    return transformIn(pane(0)).map(QPointF(double((element - plane.first) % plane.width) + 0.5, double(row) + 0.5));
}

std::optional<uint64_t> ImageView::elementAt(QPointF place) const {
    const Plane plane = state.plane();
    const QPointF cell = transformIn(paneAt(place)).inverted().map(place);
    if (cell.x() < 0 || cell.y() < 0 || cell.x() >= double(plane.width) || cell.y() >= double(plane.height))
        return std::nullopt;
    const uint64_t element = plane.elementAt(uint64_t(cell.x()), uint64_t(cell.y()));
    return element < state.series().count() ? std::optional(element) : std::nullopt;
}

void ImageView::click(QPointF place) {
    if (const auto element = elementAt(place))
        state.select(*element);
}

QString ImageView::describe(QPointF place) const {
    const auto element = elementAt(place);
    return element ? qt(formatIndex(state.shape(), *element)) + " = " +
                         (state.showsColours() ? qt(state.series().buffer.text(*element)) : state.textOf(*element))
                   : "";
}

void ImageView::zoom(double factor, QPointF around) {
    const QTransform before = transformIn(paneAt(around));
    ViewSettings& settings = state.settings();
    settings.zoom = std::min(before.m11() * factor, largestZoom);
    settings.centre = before.inverted().map(around) - (around - paneAt(around).center()) / settings.zoom;
    if (settings.zoom < fittingZoom())
        fit();
}

void ImageView::drag(QPointF distance) {
    if (state.settings().zoom > 0)
        state.settings().centre = transformIn(pane(0)).inverted().map(pane(0).center() - distance);
}

void ImageView::fit() {
    state.settings().zoom = 0;
}

void ImageView::reveal(uint64_t element) {
    if (!pane(0).contains(placeOf(element)))
        drag(pane(0).center() - placeOf(element));
}

void ImageView::draw(QPainter& painter) {
    drawPane(painter, state.series(), pane(0));
    painter.setPen(Theme::instance().muted());
    if (const auto& reference = state.beside()) {
        drawPane(painter, *reference, pane(1));
        painter.drawText(QRectF(0, 0, pane(0).width(), pane(0).top()), Qt::AlignCenter, tr("This run"));
        painter.drawText(QRectF(pane(1).left(), 0, pane(1).width(), pane(1).top()), Qt::AlignCenter, tr("Reference"));
    }
    drawLegend(painter);
}

void ImageView::drawPane(QPainter& painter, const Series& series, const QRectF& area) const {
    const Plane plane = state.plane();
    const QTransform transform = transformIn(area);
    const QRectF whole(0, 0, double(plane.width), double(plane.height));
    const QRectF visible = transform.inverted().mapRect(area) & whole;
    PlaneSampling sampling{.step = uint64_t(std::max(std::round(1 / (transform.m11() * devicePixelRatioF())), 1.0))};
    const auto step = double(sampling.step);
    // On a fixed lattice, so that the picture does not shimmer while it moves.
    sampling.left = uint64_t(visible.left() / step) * sampling.step;
    sampling.top = uint64_t(visible.top() / step) * sampling.step;
    sampling.columns = int(std::ceil((visible.right() - double(sampling.left)) / step));
    sampling.rows = int(std::ceil((visible.bottom() - double(sampling.top)) / step));
    const QImage image = wb::render(series, plane, sampling, state.scale(), state.showsColours());

    painter.save();
    painter.setClipRect(area & transform.mapRect(whole).adjusted(-1, -1, 1, 1));
    painter.drawImage(transform.mapRect(QRectF(double(sampling.left), double(sampling.top), sampling.columns * step,
                                               sampling.rows * step)),
                      image);
    if (transform.m11() >= zoomWithNumbers)
        drawNumbers(painter, series, sampling, image, transform);
    painter.setClipRect(area);
    drawMarks(painter, area);
    if (const auto element = state.selection(); element && *element - plane.first < plane.width * plane.height) {
        const double side = std::max(transform.m11(), 9.0);
        const QRectF mark(placeOf(*element) + area.topLeft() - pane(0).topLeft() - QPointF(side, side) / 2,
                          QSizeF(side, side));
        for (const QPen& pen : {QPen(Qt::black, 3), QPen(Qt::white, 1)}) {
            painter.setPen(pen);
            painter.drawRect(mark);
        }
    }
    painter.restore();
}

void ImageView::drawMarks(QPainter& painter, const QRectF& area) const {
    const Plane plane = state.plane();
    const QTransform transform = transformIn(area);
    const double side = std::max(transform.m11() - 2, 4.0);
    QList<QRectF> frames;
    for (const uint64_t element : state.marks())
        if (const uint64_t row = (element - plane.first) / plane.width; row < plane.height)
            frames.emplaceBack(
                transform.map(QPointF(double((element - plane.first) % plane.width) + 0.5, double(row) + 0.5)) -
                    QPointF(side, side) / 2,
                QSizeF(side, side));
    for (const QPen& pen : {QPen(Qt::white, 4), QPen(QColor(markColour), 2)}) {
        painter.setPen(pen);
        painter.drawRects(frames);
    }
}

void ImageView::drawNumbers(QPainter& painter, const Series& series, const PlaneSampling& sampling,
                            const QImage& colours, const QTransform& transform) const {
    const double side = transform.m11();
    const size_t lines = state.showsColours() ? std::min<size_t>(series.buffer.type.fields.size(), 4) : 1;
    QFont small = font();
    small.setPixelSize(int(std::clamp(side / 4.6, 9.0, 15.0)));
    painter.setFont(small);
    const QFontMetricsF metrics(small);
    const int characters = int(side / metrics.horizontalAdvance('8'));
    Series channel = series;
    for (int row = 0; row < sampling.rows; ++row)
        for (int column = 0; column < sampling.columns; ++column) {
            const uint64_t element =
                state.plane().elementAt(sampling.left + uint64_t(column), sampling.top + uint64_t(row));
            const QPointF middle =
                transform.map(QPointF(double(sampling.left) + column + 0.5, double(sampling.top) + row + 0.5));
            painter.setPen(qGray(colours.pixel(column, row)) > 140 ? Qt::black : Qt::white);
            for (size_t line = 0; line < lines && element < series.count(); ++line) {
                channel.field = lines > 1 ? line : series.field;
                const double value = channel.at(element);
                QString text = isUnwritten(value) ? "–" : QString::number(value, 'g', std::min(characters - 1, 7));
                for (int digits = std::min(characters - 2, 6); text.size() > characters && digits > 0; --digits)
                    text = QString::number(value, 'g', digits);
                painter.drawText(middle + QPointF(-metrics.horizontalAdvance(text) / 2,
                                                  (double(line) - double(lines - 1) / 2) * small.pixelSize() +
                                                      metrics.capHeight() / 2),
                                 text);
            }
        }
}

void ImageView::drawLegend(QPainter& painter) const {
    const ColourScale scale = state.scale();
    const QRectF strip(8, pane(0).bottom() + 4, width() - 16, fontMetrics().height() + 2);
    if (scale.isCyclic())
        return painter.drawText(strip, Qt::AlignCenter,
                                tr("Each colour is one %1").arg(qt(state.series().buffer.name).section(" of ", 0, 0)));
    const QString low = QString::number(scale.low(), 'g', 4);
    const QString high = QString::number(scale.high(), 'g', 4);
    painter.drawText(strip, Qt::AlignLeft | Qt::AlignVCenter, low);
    painter.drawText(strip, Qt::AlignRight | Qt::AlignVCenter, high);
    QImage ramp(256, 1, QImage::Format_RGB32);
    for (int level = 0; level < ramp.width(); ++level)
        ramp.setPixel(level, 0, state.showsColours() ? qRgb(level, level, level) : scale.ofLevel(level));
    painter.drawImage(
        strip.adjusted(fontMetrics().horizontalAdvance(low) + 6, 4, -fontMetrics().horizontalAdvance(high) - 6, -4),
        ramp);
}
} // namespace wb
