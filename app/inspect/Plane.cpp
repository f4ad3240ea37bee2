#include "app/inspect/Plane.h"

#pragma push_macro("emit") // TBB has a function of that name
#undef emit
#include <oneapi/tbb/parallel_for.h>
#pragma pop_macro("emit")

namespace wb {
namespace {
void colourRow(Series series, uint64_t first, uint64_t step, const ColourScale& scale, std::span<double> values,
               QRgb* pixels) {
    std::fill_n(pixels, values.size(), qRgb(0, 0, 0));
    std::vector<std::pair<size_t, QRgb>> specials;
    for (series.field = 0; series.field < std::min<size_t>(series.buffer.type.fields.size(), 4); ++series.field) {
        const int shift = series.field == 3 ? 24 : 16 - 8 * int(series.field);
        series.read(first, step, values);
        for (size_t column = 0; column < values.size(); ++column) {
            pixels[column] = (pixels[column] & ~(0xffU << shift)) | QRgb(scale.levelOf(values[column])) << shift;
            if (!std::isfinite(values[column]))
                specials.emplace_back(column, scale.of(values[column]));
        }
    }
    for (const auto& [column, colour] : specials)
        pixels[column] = colour;
}
} // namespace

Plane Plane::of(const Shape& shape, uint64_t slice) {
    if (shape.size() > 1) {
        const uint64_t height = shape[shape.size() - 2];
        return {std::max<uint64_t>(shape.back(), 1), std::max<uint64_t>(height, 1), slice * shape.back() * height};
    }
    const uint64_t count = std::max<uint64_t>(countOf(shape), 1);
    const uint64_t width = std::min(std::bit_ceil(uint64_t(std::sqrt(double(count)))), count);
    return {width, (count + width - 1) / width, 0};
}

PlaneSampling PlaneSampling::whole(const Plane& plane, int side) {
    const uint64_t step = (std::max(plane.width, plane.height) + uint64_t(side) - 1) / uint64_t(side);
    return {0, 0, step, int((plane.width + step - 1) / step), int((plane.height + step - 1) / step)};
}

QImage render(const Series& series, const Plane& plane, const PlaneSampling& sampling, const ColourScale& scale,
              bool asColours) {
    QImage image(sampling.columns, sampling.rows,
                 asColours ? QImage::Format_ARGB32 : QImage::Format_ARGB32_Premultiplied);
    uchar* const bits = image.bits();
    constexpr int rowsPerTask = 96;
    tbb::parallel_for(tbb::blocked_range(0, image.height(), rowsPerTask), [&](const tbb::blocked_range<int>& rows) {
        std::vector<double> storage(size_t(std::max(sampling.columns, 0)));
        for (int row = rows.begin(); row < rows.end(); ++row) {
            const uint64_t first =
                std::min(plane.elementAt(sampling.left, sampling.top + uint64_t(row) * sampling.step), series.count());
            const std::span values(
                storage.data(), std::min(storage.size(), (series.count() - first + sampling.step - 1) / sampling.step));
            auto* pixels = reinterpret_cast<QRgb*>(bits + row * image.bytesPerLine());
            std::fill(pixels + values.size(), pixels + storage.size(), 0);
            if (asColours) {
                colourRow(series, first, sampling.step, scale, values, pixels);
                continue;
            }
            series.read(first, sampling.step, values);
            std::ranges::transform(values, pixels, [&](double value) { return scale.of(value); });
        }
    });
    return image;
}

Statistics sampledStatistics(const Series& series) {
    constexpr uint64_t runs = 256;
    constexpr uint64_t runLength = 64;
    Statistics statistics;
    std::array<double, runLength> storage{};
    // An odd distance, so that the runs do not all fall into the same columns.
    for (uint64_t first = 0, distance = std::max(series.count() / runs * 61 / 64 | 1, runLength);
         first < series.count(); first += distance) {
        const std::span values(storage.data(), std::min(runLength, series.count() - first));
        series.read(first, 1, values);
        statistics.add(values);
    }
    return statistics;
}
} // namespace wb
