#include "core/sim/ops/Sampling.h"

#include <bit>
#include <cmath>

namespace wb::sim {
namespace {
constexpr int64_t wholeWeight = 256; // the hardware's weights have eight bits of fraction
constexpr int64_t border = -1;
constexpr uint32_t facesOfCube = 6;

int64_t addressed(int64_t index, int64_t extent, AddressMode mode) {
    const auto wrapped = [&](int64_t period) { return (index % period + period) % period; };
    switch (mode) {
    case AddressMode::Wrap: return wrapped(extent);
    case AddressMode::Mirror: return std::min(wrapped(2 * extent), 2 * extent - 1 - wrapped(2 * extent));
    case AddressMode::Border: return index >= 0 && index < extent ? index : border;
    case AddressMode::Clamp: break;
    }
    return std::clamp<int64_t>(index, 0, extent - 1);
}

/// The two texels on one axis, and the weight of the second.
struct Neighbours {
    std::array<int64_t, 2> indices{};
    int64_t weight = 0;
};

Neighbours neighboursOf(float coordinate, uint32_t extent, AddressMode mode, bool isNormalized, bool filters) {
    if (!isNormalized && mode != AddressMode::Border)
        mode = AddressMode::Clamp;
    const double texels = std::isnan(coordinate) ? 0 : double(coordinate) * (isNormalized ? extent : 1);
    const double place = std::clamp(texels, -0x1p50, 0x1p50);
    if (!filters)
        return {{addressed(int64_t(std::floor(place)), extent, mode)}};
    const auto fixed = int64_t(std::floor((place - 0.5) * wholeWeight + 0.5));
    const int64_t first = fixed >> 8;
    return {{addressed(first, extent, mode), addressed(first + 1, extent, mode)}, fixed - first * wholeWeight};
}

// Returns the face that a direction points at, and leaves the place on that face.
uint32_t projectOnCube(Vector3& place) {
    const auto [x, y, z] = place;
    const auto onFace = [&](uint32_t face, float major, float s, float t) {
        place = {(s / std::fabs(major) + 1) / 2, (t / std::fabs(major) + 1) / 2, 0};
        return face + uint32_t(major < 0);
    };
    if (std::fabs(z) >= std::fabs(x) && std::fabs(z) >= std::fabs(y))
        return onFace(4, z, z < 0 ? -x : x, -y);
    if (std::fabs(y) >= std::fabs(x))
        return onFace(2, y, x, y < 0 ? -z : z);
    return onFace(0, x, x < 0 ? z : -z, -y);
}

// Each split of a weight is rounded to eight bits, and the other part gets the rest, so the weights sum to one.
std::array<int64_t, 8> cornerWeights(const std::array<Neighbours, 3>& axes) {
    const auto share = [](int64_t whole, int64_t weight) { return (whole * weight + wholeWeight / 2) / wholeWeight; };
    std::array<int64_t, 8> weights{};
    for (size_t z = 0; z < 2; ++z) {
        const int64_t plane = z == 1 ? axes[2].weight : wholeWeight - axes[2].weight;
        const int64_t right = share(plane, axes[0].weight);
        const int64_t left = plane - right;
        weights[z * 4 + 3] = share(right, axes[1].weight);
        weights[z * 4 + 1] = right - weights[z * 4 + 3];
        weights[z * 4] = share(left, wholeWeight - axes[1].weight);
        weights[z * 4 + 2] = left - weights[z * 4];
    }
    return weights;
}

struct Request {
    const Texture& texture;
    uint32_t axes = 0;
    uint32_t slice = 0;
    Vector3 place{};
    bool isOnCube = false;
    bool filters = false;
};

void addTaps(const Request& request, uint32_t levelIndex, double levelWeight, Taps& taps) {
    const TextureLevel& level = request.texture.levels[levelIndex];
    const Sampling& sampling = request.texture.sampling;
    std::array<Neighbours, 3> axes{};
    axes[2].indices[0] = std::min(request.slice, level.extents[2] - 1);
    for (size_t axis = 0; axis < request.axes; ++axis)
        axes[axis] = neighboursOf(request.place[axis], level.extents[axis], sampling.addressModes[axis],
                                  sampling.normalizesCoordinates || request.isOnCube, request.filters);
    const std::array<int64_t, 8> weights = cornerWeights(axes);
    for (uint32_t corner = 0; corner < (request.filters ? 1U << request.axes : 1); ++corner) {
        const int64_t x = axes[0].indices[corner & 1];
        const int64_t y = axes[1].indices[corner >> 1 & 1];
        const int64_t z = axes[2].indices[corner >> 2];
        const uint64_t row = uint64_t(z) * level.extents[1] + uint64_t(y);
        const bool isBorder = x == border || y == border || z == border;
        taps.items[taps.count++] = {
            .address = isBorder ? 0 : level.address + row * level.pitch + uint64_t(x) * request.texture.texelBytes(),
            .weight = levelWeight * double(weights[corner]) / wholeWeight};
    }
}

float linearFromSrgb(float value) {
    return value <= 0.04045F ? value / 12.92F : std::pow((value + 0.055F) / 1.055F, 2.4F);
}

uint32_t decodeChannel(const Texture& texture, const std::byte* bytes, bool isColour) {
    if (texture.channel == Scalar::F32)
        return loadAs<uint32_t>(bytes);
    const Exact value = loadScalar(texture.channel, bytes);
    if (isFloat(texture.channel))
        return std::bit_cast<uint32_t>(float(value));
    if (!texture.sampling.normalizesValues || bytesOf(texture.channel) == 4)
        return uint32_t(int64_t(value));
    const bool isSigned = texture.channel == Scalar::I8 || texture.channel == Scalar::I16;
    const float fraction =
        std::max(float(value) / float((1U << (8 * bytesOf(texture.channel) - uint32_t(isSigned))) - 1), -1.0F);
    return std::bit_cast<uint32_t>(texture.sampling.isSrgb && isColour ? linearFromSrgb(fraction) : fraction);
}
} // namespace

uint32_t axesOf(TextureGeometry geometry) {
    if (geometry == TextureGeometry::Memory || geometry == TextureGeometry::Line || geometry == TextureGeometry::Lines)
        return 1;
    return geometry == TextureGeometry::Volume ? 3 : 2;
}

Taps tapsAt(const Texture& texture, TextureGeometry geometry, uint32_t layer, Vector3 place, float level,
            bool gathers) {
    const Sampling& sampling = texture.sampling;
    Request request{.texture = texture,
                    .axes = axesOf(geometry),
                    .slice = layer,
                    .place = place,
                    .isOnCube = geometry == TextureGeometry::Cube || geometry == TextureGeometry::Cubes,
                    .filters = sampling.filtersLinearly || gathers};
    if (request.isOnCube) {
        const uint32_t cubes = std::max(texture.levels[0].extents[2] / facesOfCube, 1U);
        request.slice = std::min(layer, cubes - 1) * facesOfCube + projectOnCube(request.place);
    }
    const float wanted = std::fmin(std::fmax(level + sampling.levelBias, sampling.lowestLevel), sampling.highestLevel);
    const auto fixed = int64_t(std::fmin(std::fmax(wanted, 0.0F), float(texture.levelCount - 1)) * wholeWeight);
    const double further = double(fixed % wholeWeight) / wholeWeight;
    Taps taps;
    if (!sampling.filtersLevels || further == 0 || gathers) {
        addTaps(request, uint32_t((fixed + wholeWeight / 2) / wholeWeight), 1, taps);
    } else {
        addTaps(request, uint32_t(fixed / wholeWeight), 1 - further, taps);
        addTaps(request, uint32_t(fixed / wholeWeight) + 1, further, taps);
    }
    return taps;
}

float levelFromGradients(const Texture& texture, TextureGeometry geometry, Vector3 alongX, Vector3 alongY) {
    for (size_t axis = 0; axis < 3; ++axis) {
        const float scale = axis >= axesOf(geometry)                 ? 0
                            : texture.sampling.normalizesCoordinates ? float(texture.levels[0].extents[axis])
                                                                     : 1;
        alongX[axis] *= scale;
        alongY[axis] *= scale;
    }
    return std::log2(
        std::max(std::hypot(alongX[0], alongX[1], alongX[2]), std::hypot(alongY[0], alongY[1], alongY[2])));
}

Texel decodeTexel(const Texture& texture, const std::byte* bytes) {
    Texel texel{};
    for (uint32_t channel = 0; channel < texture.channels; ++channel)
        texel[channel] = bytes ? decodeChannel(texture, bytes + size_t(channel) * bytesOf(texture.channel), channel < 3)
                               : std::bit_cast<uint32_t>(texture.sampling.border[channel]);
    return texel;
}
} // namespace wb::sim
