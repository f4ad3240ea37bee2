#pragma once
#include "app/inspect/BufferView.h"

namespace wb {
/// A buffer as a picture. It reads only the elements that get a pixel, so a frame costs the same for any size.
class ImageView final : public BufferView {
    Q_OBJECT
public:
    explicit ImageView(ViewState& state);
    /// Where the middle of an element of the current slice is drawn.
    QPointF placeOf(uint64_t element) const;

private:
    void draw(QPainter& painter) override;
    void click(QPointF place) override;
    void drag(QPointF distance) override;
    void zoom(double factor, QPointF around) override;
    void fit() override;
    QString describe(QPointF place) const override;

    /// The second is for the reference.
    QRectF pane(int index) const;
    QRectF paneAt(QPointF place) const { return pane(state.beside() && pane(1).contains(place) ? 1 : 0); }
    double fittingZoom() const;
    /// From columns and rows to pixels.
    QTransform transformIn(const QRectF& area) const;
    std::optional<uint64_t> elementAt(QPointF place) const;
    void drawPane(QPainter& painter, const Series& series, const QRectF& area) const;
    void drawNumbers(QPainter& painter, const Series& series, const PlaneSampling& sampling, const QImage& colours,
                     const QTransform& transform) const;
    void drawMarks(QPainter& painter, const QRectF& area) const;
    void drawLegend(QPainter& painter) const;
    void reveal(uint64_t element);
};
} // namespace wb
