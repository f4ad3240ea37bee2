// The runtime's calls that describe the simulator as a GPU.
#include "core/simulated/Attributes.h"

using namespace wb;
using namespace wb::program;
using namespace wb::simulated;

namespace {
/// One value of cudaDeviceProp.
struct Property {
    size_t offset = 0;
    size_t bytes = 0;
    cudaDeviceAttr attribute{};
};

#define WB_PROPERTY(field, attribute)                                                                                  \
    Property {                                                                                                         \
        offsetof(cudaDeviceProp, field), sizeof cudaDeviceProp().field, cudaDevAttr##attribute                         \
    }
constexpr std::array properties{WB_PROPERTY(sharedMemPerBlock, MaxSharedMemoryPerBlock),
                                WB_PROPERTY(regsPerBlock, MaxRegistersPerBlock),
                                WB_PROPERTY(warpSize, WarpSize),
                                WB_PROPERTY(memPitch, MaxPitch),
                                WB_PROPERTY(maxThreadsPerBlock, MaxThreadsPerBlock),
                                WB_PROPERTY(maxThreadsDim[0], MaxBlockDimX),
                                WB_PROPERTY(maxThreadsDim[1], MaxBlockDimY),
                                WB_PROPERTY(maxThreadsDim[2], MaxBlockDimZ),
                                WB_PROPERTY(maxGridSize[0], MaxGridDimX),
                                WB_PROPERTY(maxGridSize[1], MaxGridDimY),
                                WB_PROPERTY(maxGridSize[2], MaxGridDimZ),
                                WB_PROPERTY(totalConstMem, TotalConstantMemory),
                                WB_PROPERTY(major, ComputeCapabilityMajor),
                                WB_PROPERTY(minor, ComputeCapabilityMinor),
                                WB_PROPERTY(textureAlignment, TextureAlignment),
                                WB_PROPERTY(texturePitchAlignment, TexturePitchAlignment),
                                WB_PROPERTY(multiProcessorCount, MultiProcessorCount),
                                WB_PROPERTY(canMapHostMemory, CanMapHostMemory),
                                WB_PROPERTY(maxTexture1D, MaxTexture1DWidth),
                                WB_PROPERTY(maxTexture2D[0], MaxTexture2DWidth),
                                WB_PROPERTY(maxTexture2D[1], MaxTexture2DHeight),
                                WB_PROPERTY(maxTexture3D[0], MaxTexture3DWidth),
                                WB_PROPERTY(maxTexture3D[1], MaxTexture3DHeight),
                                WB_PROPERTY(maxTexture3D[2], MaxTexture3DDepth),
                                WB_PROPERTY(surfaceAlignment, SurfaceAlignment),
                                WB_PROPERTY(concurrentKernels, ConcurrentKernels),
                                WB_PROPERTY(asyncEngineCount, AsyncEngineCount),
                                WB_PROPERTY(unifiedAddressing, UnifiedAddressing),
                                WB_PROPERTY(memoryBusWidth, GlobalMemoryBusWidth),
                                WB_PROPERTY(l2CacheSize, L2CacheSize),
                                WB_PROPERTY(persistingL2CacheMaxSize, MaxPersistingL2CacheSize),
                                WB_PROPERTY(maxThreadsPerMultiProcessor, MaxThreadsPerMultiProcessor),
                                WB_PROPERTY(streamPrioritiesSupported, StreamPrioritiesSupported),
                                WB_PROPERTY(globalL1CacheSupported, GlobalL1CacheSupported),
                                WB_PROPERTY(localL1CacheSupported, LocalL1CacheSupported),
                                WB_PROPERTY(sharedMemPerMultiprocessor, MaxSharedMemoryPerMultiprocessor),
                                WB_PROPERTY(regsPerMultiprocessor, MaxRegistersPerMultiprocessor),
                                WB_PROPERTY(managedMemory, ManagedMemory),
                                WB_PROPERTY(concurrentManagedAccess, ConcurrentManagedAccess),
                                WB_PROPERTY(computePreemptionSupported, ComputePreemptionSupported),
                                WB_PROPERTY(cooperativeLaunch, CooperativeLaunch),
                                WB_PROPERTY(sharedMemPerBlockOptin, MaxSharedMemoryPerBlockOptin),
                                WB_PROPERTY(maxBlocksPerMultiProcessor, MaxBlocksPerMultiprocessor),
                                WB_PROPERTY(accessPolicyMaxWindowSize, MaxAccessPolicyWindowSize),
                                WB_PROPERTY(reservedSharedMemPerBlock, ReservedSharedMemoryPerBlock),
                                WB_PROPERTY(hostRegisterSupported, HostRegisterSupported),
                                WB_PROPERTY(memoryPoolsSupported, MemoryPoolsSupported),
                                WB_PROPERTY(clusterLaunch, ClusterLaunch)};
#undef WB_PROPERTY

/// A field that CUDA 12 has before the one at `offset`, and the bytes that it takes there with any padding.
struct DroppedField {
    size_t offset = 0;
    int shift = 0;
    cudaDeviceAttr attribute{};
};
constexpr std::array droppedFields{
    DroppedField{offsetof(cudaDeviceProp, maxGridSize[2]) + sizeof(int), 0, cudaDevAttrClockRate},
    DroppedField{offsetof(cudaDeviceProp, multiProcessorCount), 4, cudaDevAttrGpuOverlap},
    DroppedField{offsetof(cudaDeviceProp, integrated), 4, cudaDevAttrKernelExecTimeout},
    DroppedField{offsetof(cudaDeviceProp, maxTexture1D), 4, cudaDevAttrComputeMode},
    DroppedField{offsetof(cudaDeviceProp, maxTexture2D), 4, cudaDevAttrMaxTexture1DLinearWidth},
    DroppedField{offsetof(cudaDeviceProp, memoryBusWidth), 4, cudaDevAttrMemoryClockRate},
    DroppedField{offsetof(cudaDeviceProp, sharedMemPerMultiprocessor), -4},
    DroppedField{offsetof(cudaDeviceProp, pageableMemoryAccess), 4, cudaDevAttrSingleToDoublePrecisionPerfRatio},
    DroppedField{offsetof(cudaDeviceProp, sharedMemPerBlockOptin), 4}};

size_t offsetInCuda12(size_t offset) {
    size_t moved = offset;
    for (const DroppedField& field : droppedFields)
        moved += field.offset <= offset ? size_t(field.shift) : 0;
    return moved;
}

cudaError_t describe(const Call& call, cudaDeviceProp* target, int device, bool isForCuda12) {
    *target = {.totalGlobalMem = memoryBytes};
    call->linkModules();
    call->device.name.copy(target->name, sizeof target->name - 1);
    const auto store = [&](size_t offset, size_t bytes, cudaDeviceAttr attribute) {
        const int64_t value = attributeOf(call->device, attribute);
        std::memcpy(reinterpret_cast<std::byte*>(target) + offset, &value, bytes);
    };
    for (const Property& property : properties)
        store(isForCuda12 ? offsetInCuda12(property.offset) : property.offset, property.bytes, property.attribute);
    for (const DroppedField& field : droppedFields)
        if (isForCuda12 && field.attribute != 0)
            store(offsetInCuda12(field.offset) - size_t(field.shift), sizeof(int), field.attribute);
    return checkOrdinal(call, device);
}
} // namespace

int simulated::attributeOf(const DeviceInfo& device, cudaDeviceAttr attribute) {
    switch (attribute) {
    case cudaDevAttrMaxThreadsPerBlock: return hardware::threadsPerBlock;
    case cudaDevAttrMaxBlockDimX:
    case cudaDevAttrMaxBlockDimY:
    case cudaDevAttrMaxBlockDimZ: return int(hardware::block[attribute - cudaDevAttrMaxBlockDimX]);
    case cudaDevAttrMaxGridDimX:
    case cudaDevAttrMaxGridDimY:
    case cudaDevAttrMaxGridDimZ: return int(hardware::grid[attribute - cudaDevAttrMaxGridDimX]);
    case cudaDevAttrMaxSharedMemoryPerBlock: return hardware::defaultSharedBytes;
    case cudaDevAttrTotalConstantMemory: return 64 * 1024;
    case cudaDevAttrWarpSize:
    case cudaDevAttrTexturePitchAlignment: return wb::warpSize;
    case cudaDevAttrMaxPitch: return INT32_MAX;
    case cudaDevAttrTextureAlignment:
    case cudaDevAttrSurfaceAlignment: return 512;
    case cudaDevAttrMaxRegistersPerBlock:
    case cudaDevAttrMaxRegistersPerMultiprocessor: return hardware::registersPerSm;
    case cudaDevAttrMultiProcessorCount: return device.smCount;
    case cudaDevAttrMaxThreadsPerMultiProcessor: return device.limits.threadsPerSm;
    case cudaDevAttrMaxBlocksPerMultiprocessor: return device.limits.blocksPerSm;
    case cudaDevAttrMaxSharedMemoryPerMultiprocessor: return device.limits.sharedBytesPerSm;
    case cudaDevAttrMaxSharedMemoryPerBlockOptin: return device.limits.sharedBytesPerBlock;
    case cudaDevAttrReservedSharedMemoryPerBlock: return device.limits.reservedSharedBytes;
    case cudaDevAttrComputeCapabilityMajor: return device.architecture / 10;
    case cudaDevAttrComputeCapabilityMinor: return device.architecture % 10;
    case cudaDevAttrClusterLaunch: return int(device.architecture >= 90);
    case cudaDevAttrMaxTexture1DWidth:
    case cudaDevAttrMaxTexture2DWidth: return 1 << 17;
    case cudaDevAttrMaxTexture2DHeight: return 1 << 16;
    case cudaDevAttrMaxTexture1DLinearWidth: return 1 << 28;
    case cudaDevAttrMaxTexture3DWidth:
    case cudaDevAttrMaxTexture3DHeight:
    case cudaDevAttrMaxTexture3DDepth: return 1 << 14;
    case cudaDevAttrClockRate:
    case cudaDevAttrMemoryClockRate: return 1'000'000;
    case cudaDevAttrGlobalMemoryBusWidth: return 256;
    case cudaDevAttrL2CacheSize:
    case cudaDevAttrMaxPersistingL2CacheSize:
    case cudaDevAttrMaxAccessPolicyWindowSize: return 4 << 20;
    case cudaDevAttrAsyncEngineCount:
    case cudaDevAttrSingleToDoublePrecisionPerfRatio: return 2;
    case cudaDevAttrGpuOverlap:
    case cudaDevAttrCanMapHostMemory:
    case cudaDevAttrConcurrentKernels:
    case cudaDevAttrUnifiedAddressing:
    case cudaDevAttrManagedMemory:
    case cudaDevAttrConcurrentManagedAccess:
    case cudaDevAttrCooperativeLaunch:
    case cudaDevAttrStreamPrioritiesSupported:
    case cudaDevAttrGlobalL1CacheSupported:
    case cudaDevAttrLocalL1CacheSupported:
    case cudaDevAttrComputePreemptionSupported:
    case cudaDevAttrHostRegisterSupported:
    case cudaDevAttrMemoryPoolsSupported: return 1;
    default: return 0;
    }
}

cudaError_t simulated::checkOrdinal(const Call& call, int device) {
    return device == 0 ? call->status()
                       : call.fail(cudaErrorInvalidDevice, fmt::format("There is no device {}.", device),
                                   "invalid-device-ordinal");
}

size_t simulated::freeBytes(Runtime& runtime) {
    size_t free = memoryBytes;
    for (const Block* block : runtime.memory.live())
        free -= block->residence == Residence::Pinned ? 0 : std::min(free, block->bytes);
    return free;
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
    const Call call;
    call->linkModules();
    *value = attributeOf(call->device, attribute);
    return checkOrdinal(call, device);
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* target, int device) {
    return describe(Call(), target, device, false);
}

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" cudaError_t cudaGetDeviceProperties_v2(cudaDeviceProp* target, int device) {
    return describe(Call(), target, device, true);
}

cudaError_t cudaMemGetInfo(size_t* free, size_t* total) {
    const Call call;
    *total = memoryBytes;
    *free = freeBytes(*call);
    return call->status();
}
