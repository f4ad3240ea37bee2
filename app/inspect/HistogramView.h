#pragma once
#include "app/inspect/BufferView.h"

namespace wb {
/// How the finite values are spread. The bar of the selected element stands out, and a click selects one of a bar's.
class HistogramView final : public BufferView {
    Q_OBJECT
public:
    explicit HistogramView(ViewState& state) : BufferView(state, "Histogram") {}

private:
    void draw(QPainter& painter) override;
    void click(QPointF place) override;
    QString describe(QPointF place) const override;

    const Summary* summary() const {
        return state.summary() && !state.summary()->histogram.empty() ? state.summary() : nullptr;
    }
    Axis valueAxis() const;
    size_t binAt(QPointF place) const { return summary()->binOf(valueAxis().valueAt(place.x())); }
};
} // namespace wb
