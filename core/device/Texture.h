#pragma once
#include "core/buffer/Buffer.h"

#include <array>

namespace wb {
enum class AddressMode : uint8_t { Wrap, Clamp, Mirror, Border }; ///< In CUDA's order.

/// How a texture is read. A surface has no use for it.
struct Sampling {
    std::array<AddressMode, 3> addressModes{AddressMode::Clamp, AddressMode::Clamp, AddressMode::Clamp};
    bool filtersLinearly = false;
    bool normalizesCoordinates = false;
    bool normalizesValues = false; ///< Integers are read as floats, between 0 or -1 and 1.
    bool isSrgb = false;
    std::array<float, 4> border{};
    bool filtersLevels = false;
    float levelBias = 0;
    float lowestLevel = 0;
    float highestLevel = 0;

    bool operator==(const Sampling&) const = default;
};

/// How an instruction addresses a texture.
enum class TextureGeometry : uint8_t { Memory, Line, Plane, Volume, Lines, Planes, Cube, Cubes };

/// Where the texels of one level of detail lie. Layers and the faces of a cube count as depth.
struct TextureLevel {
    uint64_t address = 0;
    uint64_t pitch = 0;
    std::array<uint32_t, 3> extents{1, 1, 1};
};

/// A texture or surface object.
struct Texture {
    static constexpr size_t mostLevels = 18;

    Scalar channel = Scalar::F32;
    uint32_t channels = 1;
    Sampling sampling;
    uint32_t levelCount = 1;
    std::array<TextureLevel, mostLevels> levels{};

    uint32_t texelBytes() const { return bytesOf(channel) * channels; }
};

/// How a kernel's parameter makes a texture or a surface of a buffer, whose shape gives the extents.
struct TextureView {
    TextureGeometry geometry = TextureGeometry::Plane;
    bool isSurface = false;
    Sampling sampling;

    bool operator==(const TextureView&) const = default;
};

/// The texture that a buffer makes if its bytes lie at `address`. Fails if a GPU has no such format.
Result<Texture> textureOver(const Buffer& buffer, const TextureView& view, uint64_t address);
} // namespace wb
