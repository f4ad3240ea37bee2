#pragma once
#include "app/inspect/BufferView.h"

namespace wb {
/// Values against their index. Each column of pixels spans its elements' least and greatest, so no spike is lost.
class PlotView final : public BufferView {
    Q_OBJECT
public:
    explicit PlotView(ViewState& state);

private:
    void draw(QPainter& painter) override;
    void click(QPointF place) override;
    void drag(QPointF distance) override;
    void zoom(double factor, QPointF around) override;
    void fit() override;
    QString describe(QPointF place) const override;

    Axis indexAxis() const;
    Axis valueAxis() const;
    uint64_t elementAt(QPointF place) const;
    void setRange(double first, double length);
    void drawSeries(QPainter& painter, const Series& series, const Summary* summary, const QColor& colour) const;
    void drawPoints(QPainter& painter, const Series& series, const QColor& colour) const;
};
} // namespace wb
