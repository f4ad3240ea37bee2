#include "core/device/Texture.h"

namespace wb {
Result<Texture> textureOver(const Buffer& buffer, const TextureView& view, uint64_t address) {
    Texture texture{.channel = buffer.type.fields[0].scalar,
                    .channels = uint32_t(buffer.type.fields.size()),
                    .sampling = view.sampling};
    const bool isCube = view.geometry == TextureGeometry::Cube || view.geometry == TextureGeometry::Cubes;
    const auto fromEnd = [&](size_t axis) {
        return axis < buffer.shape.size() ? buffer.shape[buffer.shape.size() - 1 - axis] : 1;
    };
    const bool isLine = view.geometry == TextureGeometry::Memory || view.geometry == TextureGeometry::Line;
    const uint64_t width = isLine ? buffer.count() : fromEnd(0);
    const uint64_t height = isLine || view.geometry == TextureGeometry::Lines ? 1 : fromEnd(1);
    if (buffer.count() == 0)
        return badInput("{} is a texture, which cannot be empty.", buffer.name);
    const uint64_t depth = buffer.count() / width / height;
    if (isCube && (width != height || depth % 6 != 0))
        return badInput("{} is a cubemap, so its shape must be [6, n, n].", buffer.name);
    if (view.geometry == TextureGeometry::Plane && depth != 1)
        return badInput("{} is a texture of two dimensions, and its shape has more.", buffer.name);
    const bool givesFloats = isFloat(texture.channel) || view.sampling.normalizesValues;
    if (view.sampling.filtersLinearly && (!givesFloats || view.isSurface || view.geometry == TextureGeometry::Memory))
        return badInput("{} cannot be filtered: only tex1D, tex2D and their kin do that, and only for floats.",
                        buffer.name);
    texture.levels[0] = {.address = address,
                         .pitch = width * buffer.type.bytes,
                         .extents = {uint32_t(width), uint32_t(height), uint32_t(depth)}};
    return texture;
}
} // namespace wb
