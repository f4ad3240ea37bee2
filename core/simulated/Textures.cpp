// The runtime's calls that make CUDA arrays, textures and surfaces.
#include "core/program/Allocations.h"
#include "core/program/Arrays.h"

using namespace wb;
using namespace wb::program;

struct cudaMipmappedArray { // NOLINT(readability-identifier-naming): NVIDIA's header leaves it incomplete
    std::vector<cudaArray_t> levels;
};

namespace {
std::set<const cudaArray*> liveArrays;
std::map<uint64_t, cudaResourceDesc> liveObjects;

bool describeFormat(const cudaChannelFormatDesc& format, Texture& texture) {
    static const std::map<std::pair<cudaChannelFormatKind, int>, Scalar> channels{
        {{cudaChannelFormatKindSigned, 8}, Scalar::I8},     {{cudaChannelFormatKindSigned, 16}, Scalar::I16},
        {{cudaChannelFormatKindSigned, 32}, Scalar::I32},   {{cudaChannelFormatKindUnsigned, 8}, Scalar::U8},
        {{cudaChannelFormatKindUnsigned, 16}, Scalar::U16}, {{cudaChannelFormatKindUnsigned, 32}, Scalar::U32},
        {{cudaChannelFormatKindFloat, 16}, Scalar::F16},    {{cudaChannelFormatKindFloat, 32}, Scalar::F32}};
    const auto found = channels.find({format.f, format.x});
    const std::array widths{format.x, format.y, format.z, format.w};
    texture.channels = uint32_t(std::ranges::count(widths, format.x));
    if (found == channels.end() || texture.channels == 3 ||
        texture.channels + size_t(std::ranges::count(widths, 0)) != widths.size())
        return false;
    texture.channel = found->second;
    return true;
}

cudaError_t failFormat(const Call& call, const cudaChannelFormatDesc& format) {
    if (format.f > cudaChannelFormatKindNone)
        call.needsGpu("textures of packed or compressed formats");
    return call.fail(cudaErrorInvalidChannelDescriptor,
                     "A texel must have 1, 2 or 4 equal channels of 8, 16 or 32 bits.");
}

cudaError_t failArray(const Call& call) {
    return call.fail(cudaErrorInvalidResourceHandle,
                     fmt::format("{} was given an array that does not exist.", call.name()));
}

cudaError_t allocateArray(const Call& call, cudaArray_t* handle, const cudaChannelFormatDesc& format, cudaExtent extent,
                          unsigned flags) {
    if (Texture texture; !describeFormat(format, texture))
        return failFormat(call, format);
    if (extent.width == 0)
        return call.fail(cudaErrorInvalidValue, "An array cannot have a width of 0.");
    auto array = std::make_unique<cudaArray>(cudaArray{.format = format, .extent = extent, .flags = flags});
    const Block* block = allocateSimulated(call, countOf({array->pitch(), array->rows(), array->slices()}),
                                           Residence::Device, array->pitch());
    if (!block)
        return cudaErrorMemoryAllocation;
    array->address = block->address;
    liveArrays.insert(array.get());
    *handle = array.release();
    return call->status();
}

TextureLevel levelOf(const cudaArray& array) {
    return {.address = array.address,
            .pitch = array.pitch(),
            .extents = {uint32_t(array.extent.width), uint32_t(array.rows()), uint32_t(array.slices())}};
}

cudaError_t describeMemory(const Call& call, const void* start, const cudaChannelFormatDesc& format, cudaExtent extent,
                           size_t pitch, Texture& texture) {
    if (!describeFormat(format, texture))
        return failFormat(call, format);
    const Block* block = call->memory.find(start);
    if (!block || block->freedAt)
        return call.fail(cudaErrorInvalidValue, "The texture's memory is not on the device.");
    const size_t width = pitch == 0 ? extent.width / texture.texelBytes() : extent.width;
    texture.levels[0] = {.address = reinterpret_cast<DeviceAddress>(start),
                         .pitch = pitch,
                         .extents = {uint32_t(width), uint32_t(extent.height), 1}};
    return cudaSuccess;
}

cudaError_t describeResource(const Call& call, const cudaResourceDesc& resource, Texture& texture) {
    if (const auto& linear = resource.res.linear; resource.resType == cudaResourceTypeLinear)
        return describeMemory(call, linear.devPtr, linear.desc, {linear.sizeInBytes, 1, 1}, 0, texture);
    if (const auto& rows = resource.res.pitch2D; resource.resType == cudaResourceTypePitch2D)
        return describeMemory(call, rows.devPtr, rows.desc, {rows.width, rows.height, 1}, rows.pitchInBytes, texture);
    if (!resource.res.array.array)
        return failArray(call);
    const std::vector<cudaArray_t> levels = resource.resType == cudaResourceTypeArray
                                                ? std::vector{resource.res.array.array}
                                                : resource.res.mipmap.mipmap->levels;
    texture.levelCount = 0;
    for (const cudaArray* array : levels) {
        if (!liveArrays.contains(array) || call->memory.find(array->address)->freedAt)
            return failArray(call);
        describeFormat(array->format, texture);
        texture.levels.at(texture.levelCount++) = levelOf(*array);
    }
    return cudaSuccess;
}

Sampling samplingOf(const cudaTextureDesc& wanted) {
    Sampling sampling{.filtersLinearly = wanted.filterMode == cudaFilterModeLinear,
                      .normalizesCoordinates = wanted.normalizedCoords != 0,
                      .normalizesValues = wanted.readMode == cudaReadModeNormalizedFloat,
                      .isSrgb = wanted.sRGB != 0,
                      .filtersLevels = wanted.mipmapFilterMode == cudaFilterModeLinear,
                      .levelBias = wanted.mipmapLevelBias,
                      .lowestLevel = wanted.minMipmapLevelClamp,
                      .highestLevel = wanted.maxMipmapLevelClamp};
    std::ranges::transform(wanted.addressMode, sampling.addressModes.begin(),
                           [](cudaTextureAddressMode mode) { return AddressMode(mode); });
    std::ranges::copy(wanted.borderColor, sampling.border.begin());
    return sampling;
}

cudaError_t createObject(const Call& call, unsigned long long* handle, const cudaResourceDesc& resource,
                         const Sampling& sampling) {
    Texture texture{.sampling = sampling};
    if (const cudaError_t error = describeResource(call, resource, texture))
        return error;
    if (sampling.normalizesValues && (isFloat(texture.channel) || bytesOf(texture.channel) == 4))
        return call.fail(cudaErrorInvalidNormSetting,
                         "Only integers of 8 or 16 bits can be read as normalized floats.");
    if (sampling.filtersLinearly && !isFloat(texture.channel) && !sampling.normalizesValues)
        return call.fail(cudaErrorInvalidFilterSetting,
                         "Integers can be filtered only if they are read as normalized floats.");
    const Result<DeviceAddress> created = call->simulator->createTexture(texture);
    if (!created)
        return call.fail(cudaErrorMemoryAllocation, created.error().message);
    *handle = *created;
    liveObjects[*created] = resource;
    return call->status();
}

cudaError_t destroyObject(const Call& call, uint64_t handle) {
    if (liveObjects.erase(handle) > 0)
        call->simulator->release(handle);
    else if (handle != 0)
        return call.fail(cudaErrorInvalidValue, "This texture or surface does not exist.");
    return call->status();
}

/// A copy between an array and other memory. The x of `at` and the width count bytes.
struct ArrayCopy {
    const cudaArray* array = nullptr;
    cudaPos at{};
    Rows other;
    cudaExtent extent{};
    bool isIntoArray = true;
};

cudaError_t copyArray(const Call& call, const ArrayCopy& copy, cudaMemcpyKind direction,
                      std::optional<cudaStream_t> stream = {}) {
    if (!liveArrays.contains(copy.array))
        return failArray(call);
    if (copy.other.pitch != 0 && copy.at.x + copy.extent.width > copy.array->pitch())
        return call.fail(cudaErrorInvalidValue,
                         fmt::format("{} has rows of {} bytes, but those of the array have {}.", call.name(),
                                     copy.at.x + copy.extent.width, copy.array->pitch()));
    const Rows own = copy.array->rowsAt(copy.at);
    return transfer(call, {.to = copy.isIntoArray ? own : copy.other,
                           .from = copy.isIntoArray ? copy.other : own,
                           .extent = copy.extent,
                           .direction = direction,
                           .stream = stream.value_or(nullptr),
                           .isAsync = stream.has_value()});
}
} // namespace

cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w, cudaChannelFormatKind kind) {
    return {x, y, z, w, kind};
}

cudaError_t cudaMallocArray(cudaArray_t* array, const cudaChannelFormatDesc* format, size_t width, size_t height,
                            unsigned flags) {
    return allocateArray(Call(), array, *format, {width, height, 0}, flags);
}

cudaError_t cudaMalloc3DArray(cudaArray_t* array, const cudaChannelFormatDesc* format, cudaExtent extent,
                              unsigned flags) {
    return allocateArray(Call(), array, *format, extent, flags);
}

cudaError_t cudaMallocMipmappedArray(cudaMipmappedArray_t* handle, const cudaChannelFormatDesc* format,
                                     cudaExtent extent, unsigned levels, unsigned flags) {
    const Call call;
    const bool halvesDepth = (flags & (cudaArrayLayered | cudaArrayCubemap)) == 0;
    const auto mostLevels =
        size_t(std::bit_width(std::max({extent.width, extent.height, halvesDepth ? extent.depth : 0})));
    const auto halved = [](size_t size) { return size > 1 ? size / 2 : size; };
    auto pyramid = std::make_unique<cudaMipmappedArray>();
    pyramid->levels.resize(std::max<size_t>(std::min({size_t(levels), mostLevels, Texture::mostLevels}), 1));
    for (cudaArray_t& level : pyramid->levels) {
        if (const cudaError_t error = allocateArray(call, &level, *format, extent, flags))
            return error;
        extent = {halved(extent.width), halved(extent.height), halvesDepth ? halved(extent.depth) : extent.depth};
    }
    *handle = pyramid.release();
    return cudaSuccess;
}

cudaError_t cudaGetMipmappedArrayLevel(cudaArray_t* array, cudaMipmappedArray_const_t pyramid, unsigned level) {
    if (!pyramid || level >= pyramid->levels.size())
        return failArray(Call());
    *array = pyramid->levels[level];
    return cudaSuccess;
}

cudaError_t cudaFreeArray(cudaArray_t array) {
    const Call call;
    if (liveArrays.erase(array) == 0)
        return array ? failArray(call) : cudaSuccess;
    call->streams.waitForAll();
    if (Block* block = call->memory.find(array->address); !block->freedAt)
        releaseSimulated(*call, *block, call.location());
    delete array;
    return call->surface();
}

cudaError_t cudaFreeMipmappedArray(cudaMipmappedArray_t handle) {
    const std::unique_ptr<cudaMipmappedArray> pyramid(handle);
    if (pyramid)
        std::ranges::for_each(pyramid->levels, cudaFreeArray);
    return Call()->status();
}

cudaError_t cudaArrayGetInfo(cudaChannelFormatDesc* format, cudaExtent* extent, unsigned* flags, cudaArray_t array) {
    const Call call;
    if (!liveArrays.contains(array))
        return failArray(call);
    if (format)
        *format = array->format;
    if (extent)
        *extent = array->extent;
    if (flags)
        *flags = array->flags;
    return cudaSuccess;
}

cudaError_t cudaGetChannelDesc(cudaChannelFormatDesc* format, cudaArray_const_t array) {
    return cudaArrayGetInfo(format, nullptr, nullptr, const_cast<cudaArray_t>(array));
}

cudaError_t cudaCreateTextureObject(cudaTextureObject_t* handle, const cudaResourceDesc* resource,
                                    const cudaTextureDesc* wanted, const cudaResourceViewDesc* view) {
    const Call call;
    if (view)
        call.needsGpu("resource views of textures");
    return createObject(call, handle, *resource, samplingOf(*wanted));
}

cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t* handle, const cudaResourceDesc* resource) {
    const Call call;
    if (resource->resType != cudaResourceTypeArray)
        return call.fail(cudaErrorInvalidValue, "A surface needs a CUDA array.");
    return createObject(call, handle, *resource, {});
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t handle) {
    return destroyObject(Call(), handle);
}
cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t handle) {
    return destroyObject(Call(), handle);
}

cudaError_t cudaGetTextureObjectResourceDesc(cudaResourceDesc* resource, cudaTextureObject_t handle) {
    const Call call;
    if (!liveObjects.contains(handle))
        return call.fail(cudaErrorInvalidValue, "This texture does not exist.");
    *resource = liveObjects[handle];
    return cudaSuccess;
}

cudaError_t cudaMemcpyToArray(cudaArray_t array, size_t x, size_t y, const void* from, size_t bytes,
                              cudaMemcpyKind direction) {
    return copyArray(Call(), {.array = array, .at = {x, y, 0}, .other = {from}, .extent = {bytes, 1, 1}}, direction);
}

cudaError_t cudaMemcpyFromArray(void* to, cudaArray_const_t array, size_t x, size_t y, size_t bytes,
                                cudaMemcpyKind direction) {
    return copyArray(Call(),
                     {.array = array, .at = {x, y, 0}, .other = {to}, .extent = {bytes, 1, 1}, .isIntoArray = false},
                     direction);
}

cudaError_t cudaMemcpy2DToArray(cudaArray_t array, size_t x, size_t y, const void* from, size_t pitch,
                                size_t widthBytes, size_t height, cudaMemcpyKind direction) {
    return copyArray(Call(),
                     {.array = array, .at = {x, y, 0}, .other = {from, pitch}, .extent = {widthBytes, height, 1}},
                     direction);
}

cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t array, size_t x, size_t y, const void* from, size_t pitch,
                                     size_t widthBytes, size_t height, cudaMemcpyKind direction, cudaStream_t stream) {
    return copyArray(Call(),
                     {.array = array, .at = {x, y, 0}, .other = {from, pitch}, .extent = {widthBytes, height, 1}},
                     direction, stream);
}

cudaError_t cudaMemcpy2DFromArray(void* to, size_t pitch, cudaArray_const_t array, size_t x, size_t y,
                                  size_t widthBytes, size_t height, cudaMemcpyKind direction) {
    return copyArray(Call(),
                     {.array = array,
                      .at = {x, y, 0},
                      .other = {to, pitch},
                      .extent = {widthBytes, height, 1},
                      .isIntoArray = false},
                     direction);
}

cudaError_t cudaMemcpy2DFromArrayAsync(void* to, size_t pitch, cudaArray_const_t array, size_t x, size_t y,
                                       size_t widthBytes, size_t height, cudaMemcpyKind direction,
                                       cudaStream_t stream) {
    return copyArray(Call(),
                     {.array = array,
                      .at = {x, y, 0},
                      .other = {to, pitch},
                      .extent = {widthBytes, height, 1},
                      .isIntoArray = false},
                     direction, stream);
}
