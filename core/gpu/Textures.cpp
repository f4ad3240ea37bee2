#include "core/gpu/Textures.h"

#include <cuda.h>

namespace wb {
namespace {
CUarray_format formatOf(Scalar channel) {
    switch (channel) {
    case Scalar::U8: return CU_AD_FORMAT_UNSIGNED_INT8;
    case Scalar::U16: return CU_AD_FORMAT_UNSIGNED_INT16;
    case Scalar::U32: return CU_AD_FORMAT_UNSIGNED_INT32;
    case Scalar::I8: return CU_AD_FORMAT_SIGNED_INT8;
    case Scalar::I16: return CU_AD_FORMAT_SIGNED_INT16;
    case Scalar::I32: return CU_AD_FORMAT_SIGNED_INT32;
    case Scalar::F16: return CU_AD_FORMAT_HALF;
    default: return CU_AD_FORMAT_FLOAT;
    }
}

CUDA_ARRAY3D_DESCRIPTOR arrayFor(const Texture& texture, const TextureView& view) {
    using enum TextureGeometry;
    const auto [width, height, depth] = texture.levels[0].extents;
    const TextureGeometry geometry = view.geometry;
    const bool isLayered = geometry == Lines || geometry == Planes || geometry == Cubes;
    return {.Width = width,
            .Height = geometry == Line || geometry == Lines ? 0 : height,
            .Depth = geometry == Line || geometry == Plane ? 0 : depth,
            .Format = formatOf(texture.channel),
            .NumChannels = texture.channels,
            .Flags = (isLayered ? CUDA_ARRAY3D_LAYERED : 0U) |
                     (geometry == Cube || geometry == Cubes ? CUDA_ARRAY3D_CUBEMAP : 0U) |
                     (view.isSurface ? CUDA_ARRAY3D_SURFACE_LDST : 0U)};
}

CUDA_TEXTURE_DESC descriptionOf(const Sampling& sampling) {
    CUDA_TEXTURE_DESC description{};
    for (size_t axis = 0; axis < 3; ++axis)
        description.addressMode[axis] = CUaddress_mode(sampling.addressModes[axis]);
    description.filterMode = sampling.filtersLinearly ? CU_TR_FILTER_MODE_LINEAR : CU_TR_FILTER_MODE_POINT;
    description.flags = (sampling.normalizesValues ? 0U : CU_TRSF_READ_AS_INTEGER) |
                        (sampling.normalizesCoordinates ? CU_TRSF_NORMALIZED_COORDINATES : 0U);
    return description;
}
} // namespace

Result<DeviceAddress> Textures::place(const Buffer& buffer, const TextureView& view) {
    WB_TRY(texture, textureOver(buffer, view, 0));
    const std::string doing = "make a texture of " + buffer.name;
    Placed& placed =
        m_placed.emplace_back(Placed{.buffer = buffer, .layout = texture.levels[0], .isSurface = view.isSurface});
    CUDA_RESOURCE_DESC resource{};
    if (view.geometry == TextureGeometry::Memory) {
        WB_CHECK(m_driver.check(m_driver.allocate(&placed.memory, buffer.bytes.size()), doing));
        WB_CHECK(m_driver.check(m_driver.upload(placed.memory, buffer.bytes.data(), buffer.bytes.size()), doing));
        resource.resType = CU_RESOURCE_TYPE_LINEAR;
        resource.res.linear = {placed.memory, formatOf(texture.channel), texture.channels, buffer.bytes.size()};
    } else {
        const CUDA_ARRAY3D_DESCRIPTOR array = arrayFor(texture, view);
        WB_CHECK(m_driver.check(m_driver.createArray(&placed.array, &array), doing));
        WB_CHECK(copy(placed, true));
        resource.res.array.hArray = static_cast<CUarray>(placed.array);
    }
    const CUDA_TEXTURE_DESC description = descriptionOf(view.sampling);
    WB_CHECK(m_driver.check(view.isSurface ? m_driver.createSurface(&placed.handle, &resource)
                                           : m_driver.createTexture(&placed.handle, &resource, &description, nullptr),
                            doing));
    return placed.handle;
}

Result<> Textures::copy(const Placed& placed, bool isUpload) const {
    CUDA_MEMCPY3D copy{};
    copy.srcMemoryType = isUpload ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_ARRAY;
    copy.dstMemoryType = isUpload ? CU_MEMORYTYPE_ARRAY : CU_MEMORYTYPE_HOST;
    copy.srcHost = copy.dstHost = placed.buffer.bytes.data();
    copy.srcArray = copy.dstArray = static_cast<CUarray>(placed.array);
    copy.WidthInBytes = copy.srcPitch = copy.dstPitch = placed.layout.pitch;
    copy.Height = copy.srcHeight = copy.dstHeight = placed.layout.extents[1];
    copy.Depth = placed.layout.extents[2];
    return m_driver.check(m_driver.copyVolume(&copy), "copy " + placed.buffer.name);
}

Result<> Textures::readBack() const {
    for (const Placed& placed : m_placed)
        if (placed.isSurface) {
            WB_CHECK(copy(placed, false));
            std::ranges::fill(placed.buffer.written.span(), std::byte(1)); // an array cannot tell
        }
    return {};
}

void Textures::releaseAll() {
    for (const Placed& placed : std::exchange(m_placed, {})) {
        if (placed.handle != 0)
            (placed.isSurface ? m_driver.destroySurface : m_driver.destroyTexture)(placed.handle);
        if (placed.array)
            m_driver.destroyArray(placed.array);
        if (placed.memory != 0)
            m_driver.free(placed.memory);
    }
}
} // namespace wb
