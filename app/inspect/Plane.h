#pragma once
#include "app/inspect/ColourScale.h"

#include <QImage>

namespace wb {
/// A buffer's elements as rows and columns. The last row may be short.
struct Plane {
    uint64_t width = 1;
    uint64_t height = 1;
    uint64_t first = 0; ///< The element at the top left.

    /// The last two axes of `shape`. A single axis is folded into a near square.
    static Plane of(const Shape& shape, uint64_t slice = 0);
    uint64_t elementAt(uint64_t column, uint64_t row) const { return first + row * width + column; }
};

/// Which elements of a plane to draw: `columns` × `rows` of them, `step` apart.
struct PlaneSampling {
    uint64_t left = 0;
    uint64_t top = 0;
    uint64_t step = 1;
    int columns = 0;
    int rows = 0;

    /// All of the plane, in at most `side` × `side` pixels.
    static PlaneSampling whole(const Plane& plane, int side);
};

/// A pixel for each sample. With `asColours`, the first three or four fields are red, green, blue and alpha.
QImage render(const Series& series, const Plane& plane, const PlaneSampling& sampling, const ColourScale& scale,
              bool asColours);
/// From some thousands of elements, for the time until all have been looked at.
Statistics sampledStatistics(const Series& series);
} // namespace wb
