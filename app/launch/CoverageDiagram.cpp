#include "app/launch/CoverageDiagram.h"

#include "app/common/Strings.h"
#include "app/common/Theme.h"
#include "core/support/Text.h"

#include <QPainter>

namespace wb {
CoverageDiagram::CoverageDiagram() {
    setFixedHeight(std::max(56, fontMetrics().height() * 3 + 4));
}

void CoverageDiagram::show(const Coverage& coverage) {
    m_coverage = coverage;
    setAccessibleName(caption());
    update();
}

QString CoverageDiagram::caption() const {
    std::string text = counted(m_coverage.threads, "thread");
    if (m_coverage.idleThreads > 0)
        text += fmt::format(", {} of them idle", groupedDigits(m_coverage.idleThreads));
    if (m_coverage.itemsLeft > 0)
        text += fmt::format(". {} beyond the grid, unless threads loop", counted(m_coverage.itemsLeft, "item"));
    return qt(text);
}

void CoverageDiagram::paintEvent(QPaintEvent* /*event*/) {
    const Theme& theme = Theme::instance();
    const auto& [perBlock, covered, data, threads, idle, left] = m_coverage;
    const QSizeF whole(double(std::max(covered[0], data[0])), double(std::max(covered[1], data[1])));
    const QSizeF size = whole.height() == 1 ? QSizeF(110, 18)
                                            : whole.scaled(110, height() - 4, Qt::KeepAspectRatio).expandedTo({12, 12});
    const QPointF origin(0.5, std::floor((height() - size.height()) / 2) + 0.5);
    // The least excess gets a visible strip.
    const auto lengthOf = [](uint64_t items, double all, double pixels) {
        return double(items) < all ? std::min(double(items) / all * pixels, pixels - 3) : pixels;
    };
    const auto areaOf = [&](const std::array<uint64_t, 2>& items) {
        return QRectF(origin, QSizeF(lengthOf(items[0], whole.width(), size.width()),
                                     lengthOf(items[1], whole.height(), size.height())));
    };
    const QRectF grid = areaOf(covered);

    QPainter painter(this);
    painter.fillRect(areaOf(data), Theme::tinted(theme.of(Severity::Error), 0.6F));
    painter.fillRect(grid, Theme::tinted(theme.of(Severity::Warning), 0.7F));
    painter.fillRect(grid & areaOf(data), Theme::tinted(theme.accent(), 0.3F));
    painter.setPen(Theme::tinted(theme.accent(), 0.7F));
    const QSizeF block(grid.width() * double(perBlock[0]) / double(covered[0]),
                       grid.height() * double(perBlock[1]) / double(covered[1]));
    for (int index = 1; block.width() >= 3 && index * block.width() < grid.width(); ++index)
        painter.drawLine(QLineF(grid.topLeft(), grid.bottomLeft()).translated(index * block.width(), 0));
    for (int index = 1; block.height() >= 3 && index * block.height() < grid.height(); ++index)
        painter.drawLine(QLineF(grid.topLeft(), grid.topRight()).translated(0, index * block.height()));
    painter.drawRect(grid);
    painter.setPen(theme.muted());
    painter.drawText(rect().adjusted(int(size.width()) + 10, 0, 0, 0), Qt::AlignVCenter | Qt::TextWordWrap, caption());
}
} // namespace wb
