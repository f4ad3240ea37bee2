#pragma once
#include "app/inspect/ViewState.h"

#include <QWidget>

namespace wb {
/// What the image, the plot and the histogram share: they draw a ViewState, and tell a click from a drag.
class BufferView : public QWidget {
    Q_OBJECT
public:
    BufferView(ViewState& state, const QString& name);

protected:
    virtual void draw(QPainter& painter) = 0;
    virtual void click(QPointF /*place*/) {}
    virtual void drag(QPointF /*distance*/) {}
    virtual void zoom(double /*factor*/, QPointF /*around*/) {}
    virtual void fit() {}
    /// What the pointer is over, for a tool tip.
    virtual QString describe(QPointF place) const = 0;

    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    bool event(QEvent* event) override;

    ViewState& state;

private:
    QPointF m_pointer;
    bool m_hasDragged = false;
};

/// A linear axis with ticks at round numbers.
struct Axis {
    double low = 0;
    double high = 1;
    double start = 0; ///< In pixels.
    double end = 1;

    double pixelOf(double value) const { return start + (value / 2 - low / 2) / (high / 2 - low / 2) * (end - start); }
    double valueAt(double pixel) const { return std::lerp(low, high, (pixel - start) / (end - start)); }
    std::vector<double> ticks(double pixelsApart, bool wholeNumbers) const;
};

/// Draws grid lines and labels around the area that the two axes span.
void drawAxes(QPainter& painter, const Axis& x, const Axis& y, bool wholeX, bool wholeY);
/// The area that leaves room for those labels.
QRectF areaWithinAxes(const QWidget& widget);
} // namespace wb
