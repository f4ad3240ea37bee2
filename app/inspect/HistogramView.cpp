#include "app/inspect/HistogramView.h"

#include "app/common/Strings.h"
#include "app/common/Theme.h"
#include "core/support/Text.h"

#include <QPainter>

namespace wb {
Axis HistogramView::valueAxis() const {
    const double low = summary()->statistics.min;
    return {low, low + summary()->binWidth * double(summary()->histogram.size()), areaWithinAxes(*this).left(),
            areaWithinAxes(*this).right()};
}

void HistogramView::draw(QPainter& painter) {
    if (!summary()) {
        painter.setPen(Theme::instance().muted());
        return painter.drawText(rect(), Qt::AlignCenter,
                                state.summary() ? tr("There are no finite values.") : tr("Counting…"));
    }
    const std::vector<uint64_t>& bins = summary()->histogram;
    const Axis x = valueAxis();
    const Axis y{0, double(std::ranges::max(bins)), areaWithinAxes(*this).bottom(), areaWithinAxes(*this).top()};
    drawAxes(painter, x, y, !isFloat(state.series().buffer.type.fields[state.series().field].scalar), true);
    const double selected = state.selection() ? state.series().at(*state.selection()) : NAN;
    const double width = (x.end - x.start) / double(bins.size());
    for (size_t bin = 0; bin < bins.size(); ++bin) {
        const double height =
            bins[bin] == 0 ? 0 : std::max(y.start - y.pixelOf(double(bins[bin])), 2.0); // a lone outlier shows too
        const bool isSelected = std::isfinite(selected) && summary()->binOf(selected) == bin;
        painter.fillRect(QRectF(x.start + double(bin) * width, y.start - height, width > 5 ? width - 1 : width, height),
                         isSelected ? palette().text().color() : Theme::instance().accent());
    }
}

void HistogramView::click(QPointF place) {
    constexpr uint64_t mostRunsSearched = 4096;
    if (!summary())
        return;
    const size_t bin = binAt(place);
    for (uint64_t run = 0, searched = 0; run < summary()->runs.size() && searched < mostRunsSearched; ++run) {
        if (summary()->binOf(summary()->runs[run].min) > bin || summary()->binOf(summary()->runs[run].max) < bin)
            continue;
        ++searched;
        std::vector<double> values(std::min(Summary::runLength, state.series().count() - run * Summary::runLength));
        state.series().read(run * Summary::runLength, 1, values);
        if (const auto found = std::ranges::find_if(
                values, [&](double value) { return std::isfinite(value) && summary()->binOf(value) == bin; });
            found != values.end())
            return state.select(run * Summary::runLength + uint64_t(found - values.begin()));
    }
}

QString HistogramView::describe(QPointF place) const {
    if (!summary())
        return {};
    const double low = summary()->statistics.min + double(binAt(place)) * summary()->binWidth;
    return qt(fmt::format("{} from {:.6g} to under {:.6g}", counted(summary()->histogram[binAt(place)], "element"), low,
                          low + summary()->binWidth));
}
} // namespace wb
