#include "app/inspect/PlotView.h"

#include "app/common/Strings.h"
#include "app/common/Theme.h"

#include <QPainter>

namespace wb {
namespace {
void drawSpecials(QPainter& painter, const Summary::Run& run, const QRectF& column) {
    for (const auto& [isThere, kind] : {std::pair(run.hasUnwritten, Special::Unwritten),
                                        {run.hasInfinity, Special::Infinity},
                                        {run.hasNan, Special::Nan}})
        if (isThere)
            painter.fillRect(column, Theme::tinted(colourOf(kind), kind == Special::Unwritten ? 0.45F : 0.8F));
}
} // namespace

PlotView::PlotView(ViewState& state) : BufferView(state, "Plot") {
    connect(&state, &ViewState::selected, this, [this](uint64_t element) {
        if (const Axis axis = indexAxis(); double(element) < axis.low || double(element) > axis.high)
            setRange(double(element) - (axis.high - axis.low) / 2, axis.high - axis.low);
    });
}

// Each element owns the half step on either side of its index.
Axis PlotView::indexAxis() const {
    const std::pair whole(-0.5, double(state.series().count()) - 0.5);
    const auto [low, high] = state.settings().plotted && state.settings().plotted->second <= whole.second
                                 ? *state.settings().plotted
                                 : whole;
    return {low, high, areaWithinAxes(*this).left(), areaWithinAxes(*this).right()};
}

Axis PlotView::valueAxis() const {
    const ColourScale scale = state.scale();
    const double margin = scale.high() / 40 - scale.low() / 40;
    return {scale.low() - margin, scale.high() + margin, areaWithinAxes(*this).bottom(), areaWithinAxes(*this).top()};
}

uint64_t PlotView::elementAt(QPointF place) const {
    return uint64_t(std::clamp(std::round(indexAxis().valueAt(place.x())), 0.0, double(state.series().count() - 1)));
}

void PlotView::setRange(double first, double length) {
    const auto count = double(state.series().count());
    length = std::clamp(length, std::min(8.0, count), count);
    first = std::clamp(first, -0.5, count - length - 0.5);
    state.settings().plotted = length < count ? std::optional(std::pair(first, first + length)) : std::nullopt;
}

// Where a column holds many elements, a click takes the one nearest the pointer: that is how a spike is picked.
void PlotView::click(QPointF place) {
    constexpr uint64_t mostSearched = 1 << 20;
    const uint64_t first = elementAt(place - QPointF(2, 0));
    std::vector<double> values(std::min(elementAt(place + QPointF(2, 0)) - first + 1, mostSearched));
    state.series().read(first, 1, values);
    const auto distance = [wanted = valueAxis().valueAt(place.y())](double value) {
        return std::isfinite(value) ? std::fabs(value - wanted) : HUGE_VAL;
    };
    state.select(first + uint64_t(std::ranges::min_element(values, {}, distance) - values.begin()));
}

void PlotView::drag(QPointF distance) {
    const Axis axis = indexAxis();
    setRange(axis.valueAt(axis.start - distance.x()), axis.high - axis.low);
}

void PlotView::zoom(double factor, QPointF around) {
    const Axis axis = indexAxis();
    const double pivot = axis.valueAt(around.x());
    if (factor < 1 || axis.high - axis.low > 8)
        setRange(pivot - (pivot - axis.low) / factor, (axis.high - axis.low) / factor);
}

void PlotView::fit() {
    state.settings().plotted.reset();
}

QString PlotView::describe(QPointF place) const {
    return qt(formatIndex(state.shape(), elementAt(place))) + " = " + state.textOf(elementAt(place));
}

void PlotView::draw(QPainter& painter) {
    const Axis x = indexAxis();
    const Axis y = valueAxis();
    drawAxes(painter, x, y, true, false);
    painter.setClipRect(areaWithinAxes(*this));
    const double markWidth = std::max(x.pixelOf(1) - x.pixelOf(0), 3.0);
    for (double drawnUpTo = x.start - markWidth; const uint64_t element : state.marks())
        if (const double middle = x.pixelOf(double(element)); middle >= drawnUpTo + 1 && middle <= x.end + markWidth)
            painter.fillRect(QRectF((drawnUpTo = middle) - markWidth / 2, y.end, markWidth, y.start - y.end),
                             Theme::tinted(markColour, 0.6F));
    if (state.beside())
        drawSeries(painter, *state.beside(), state.besideSummary(), Theme::instance().of(Severity::Warning));
    drawSeries(painter, state.series(), state.summary(), Theme::instance().accent());
    if (const auto element = state.selection()) {
        const QPointF point(x.pixelOf(double(*element)), y.pixelOf(state.series().at(*element)));
        painter.setPen(palette().text().color());
        painter.drawLine(QLineF(point.x(), y.start, point.x(), y.end));
        painter.setRenderHint(QPainter::Antialiasing);
        if (std::isfinite(point.y()))
            painter.drawEllipse(point, 4, 4);
    }
}

void PlotView::drawSeries(QPainter& painter, const Series& series, const Summary* summary, const QColor& colour) const {
    const Axis x = indexAxis();
    const Axis y = valueAxis();
    if (x.high - x.low < (x.end - x.start) / 2)
        return drawPoints(painter, series, colour);
    const auto pixelOf = [&](double value) { return std::clamp(y.pixelOf(value), -1.0, double(height())); };
    for (int column = int(x.start); column < int(x.end); ++column) {
        // Each column also takes the next one's first element, which joins the two.
        const uint64_t first = elementAt({double(column), 0});
        const uint64_t end = elementAt({column + 1.0, 0}) + 1;
        const Summary::Run run = summary ? summary->extremes(series, first, end)
                                         : Summary().extremes(series, first, std::min(end, first + 64));
        drawSpecials(painter, run, QRectF(column, y.end, 1, y.start - y.end));
        if (run.min <= run.max)
            painter.fillRect(QRectF(column, pixelOf(run.max) - 0.5, 1, pixelOf(run.min) - pixelOf(run.max) + 1.5),
                             colour);
    }
}

void PlotView::drawPoints(QPainter& painter, const Series& series, const QColor& colour) const {
    const Axis x = indexAxis();
    const Axis y = valueAxis();
    const double spacing = x.pixelOf(1) - x.pixelOf(0);
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(colour, 1));
    painter.setBrush(colour);
    QPointF previous(NAN, NAN);
    for (uint64_t element = elementAt({x.start - spacing, 0}), last = elementAt({x.end + spacing, 0}); element <= last;
         ++element) {
        const double value = series.at(element);
        const QPointF point(x.pixelOf(double(element)), std::clamp(y.pixelOf(value), -1e4, 1e4));
        if (!std::isfinite(value)) {
            drawSpecials(painter, {0, 0, is(Special::Nan, value), is(Special::Infinity, value), isUnwritten(value)},
                         QRectF(point.x() - spacing / 2, y.end, spacing + 0.5, y.start - y.end));
            previous = {NAN, NAN};
            continue;
        }
        painter.drawLine(std::isnan(previous.x()) ? point : previous, point);
        if (spacing >= 6)
            painter.drawEllipse(point, 2, 2);
        previous = point;
    }
    painter.restore();
}
} // namespace wb
