#pragma once
#include "core/device/Texture.h"

/// The arithmetic of a GPU's texture unit, apart from any memory.
namespace wb::sim {
using Texel = std::array<uint32_t, 4>; ///< The bits of four floats or integers.
using Vector3 = std::array<float, 3>;

/// One texel that goes into a sample.
struct Tap {
    uint64_t address = 0; ///< 0 for the border.
    double weight = 0;
};

/// Two levels of eight texels at most.
struct Taps {
    std::array<Tap, 16> items;
    uint32_t count = 0;
};

uint32_t axesOf(TextureGeometry geometry);
/// The texels that filtering takes at a place. In a plane, the order is (i, j), (i + 1, j), (i, j + 1), (i + 1, j + 1).
Taps tapsAt(const Texture& texture, TextureGeometry geometry, uint32_t layer, Vector3 place, float level, bool gathers);
float levelFromGradients(const Texture& texture, TextureGeometry geometry, Vector3 alongX, Vector3 alongY);
/// As an instruction returns it. `bytes` is null for the border.
Texel decodeTexel(const Texture& texture, const std::byte* bytes);
} // namespace wb::sim
