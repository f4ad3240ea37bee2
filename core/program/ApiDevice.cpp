// The runtime's calls about errors, the device, streams and events.
#include "core/program/Runtime.h"

using namespace wb;
using namespace wb::program;

namespace {
struct ErrorWords {
    cudaError_t error;
    const char* name;
    const char* text;
};

ErrorWords wordsOf(cudaError_t error) {
#define WB_WORDS(number, name, text) {name, #name, text},
    static const std::vector<ErrorWords> all{WARPBENCH_ERRORS(WB_WORDS)};
    const auto found = std::ranges::find(all, error, &ErrorWords::error);
    return found != all.end() ? *found : ErrorWords{error, "unrecognized error code", "unrecognized error code"};
}

// A program sees the one device that it was started on, as number 0.
cudaError_t checkOrdinal(Runtime& runtime, int device, Site site) {
    return device == 0
               ? runtime.status()
               : runtime.failCall(
                     cudaErrorInvalidDevice, site,
                     fmt::format("There is no device {}: a program sees only the one that it runs on, as device 0.",
                                 device),
                     "invalid-device-ordinal");
}

// The simulator has the limits of the GPU that it models. It has no clocks, caches, buses or textures, so those are 0.
int simulatedAttribute(const DeviceInfo& info, cudaDeviceAttr attribute) {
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
    case cudaDevAttrWarpSize: return warpSize;
    case cudaDevAttrMaxPitch: return INT32_MAX;
    case cudaDevAttrTextureAlignment: return 512;
    case cudaDevAttrMaxRegistersPerBlock:
    case cudaDevAttrMaxRegistersPerMultiprocessor: return hardware::registersPerSm;
    case cudaDevAttrMultiProcessorCount: return info.smCount;
    case cudaDevAttrMaxThreadsPerMultiProcessor: return info.limits.threadsPerSm;
    case cudaDevAttrMaxBlocksPerMultiprocessor: return info.limits.blocksPerSm;
    case cudaDevAttrMaxSharedMemoryPerMultiprocessor: return info.limits.sharedBytesPerSm;
    case cudaDevAttrMaxSharedMemoryPerBlockOptin: return info.limits.sharedBytesPerBlock;
    case cudaDevAttrComputeCapabilityMajor: return info.architecture / 10;
    case cudaDevAttrComputeCapabilityMinor: return info.architecture % 10;
    case cudaDevAttrGpuOverlap:
    case cudaDevAttrCanMapHostMemory:
    case cudaDevAttrConcurrentKernels:
    case cudaDevAttrAsyncEngineCount:
    case cudaDevAttrUnifiedAddressing:
    case cudaDevAttrManagedMemory:
    case cudaDevAttrConcurrentManagedAccess:
    case cudaDevAttrCooperativeLaunch:
    case cudaDevAttrMemoryPoolsSupported: return 1;
    default: return 0;
    }
}

int attributeOf(Runtime& runtime, cudaDeviceAttr attribute) {
    return runtime.device.attribute(attribute).value_or(simulatedAttribute(runtime.request.device, attribute));
}

void noteRemoved(Site site, const char* name) {
    Runtime::Call()->report({.id = FindingId::RemovedRuntimeCall,
                             .severity = Severity::Note,
                             .location = Runtime::locationOf(site),
                             .message = fmt::format("{} works here, but no longer with nvcc.", name),
                             .facts = {{"name", name}}});
}

template <typename Handles, typename Handle, typename Action>
cudaError_t withHandle(Handles Runtime::*handles, Handle handle, Site site, Action action) {
    const Runtime::Call runtime;
    if (!((*runtime).*handles).contains(handle))
        return runtime->failCall(cudaErrorInvalidResourceHandle, site, "This stream or event does not exist.",
                                 "invalid-handle");
    return action(*runtime);
}
} // namespace

cudaError_t warpbench::status() {
    return Runtime::Call()->status();
}

const char* cudaGetErrorName(cudaError_t error) {
    return wordsOf(error).name;
}

const char* cudaGetErrorString(cudaError_t error) {
    return wordsOf(error).text;
}

cudaError_t cudaGetLastError() {
    return Runtime::Call()->lastError(true);
}

cudaError_t cudaPeekAtLastError() {
    return Runtime::Call()->lastError(false);
}

cudaError_t cudaGetDeviceCount(int* count) {
    *count = 1;
    return cudaSuccess;
}

cudaError_t cudaGetDevice(int* device) {
    *device = 0;
    return cudaSuccess;
}

cudaError_t cudaSetDevice(int device, Site site) {
    return checkOrdinal(*Runtime::Call(), device, site);
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device, Site site) {
    const Runtime::Call runtime;
    *value = attributeOf(*runtime, attribute);
    return checkOrdinal(*runtime, device, site);
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device, Site site) {
    const Runtime::Call runtime;
    cudaDeviceProp& all = *properties = {};
    size_t free = 0;
    cudaMemGetInfo(&free, &all.totalGlobalMem);
    runtime->request.device.name.copy(all.name, sizeof all.name - 1);
    for (const auto& [field, attribute] :
         {std::pair(&all.sharedMemPerBlock, cudaDevAttrMaxSharedMemoryPerBlock),
          {&all.sharedMemPerBlockOptin, cudaDevAttrMaxSharedMemoryPerBlockOptin},
          {&all.sharedMemPerMultiprocessor, cudaDevAttrMaxSharedMemoryPerMultiprocessor},
          {&all.totalConstMem, cudaDevAttrTotalConstantMemory},
          {&all.memPitch, cudaDevAttrMaxPitch},
          {&all.textureAlignment, cudaDevAttrTextureAlignment}})
        *field = size_t(attributeOf(*runtime, attribute));
    for (int axis = 0; axis < 3; ++axis) {
        all.maxThreadsDim[axis] = attributeOf(*runtime, cudaDeviceAttr(cudaDevAttrMaxBlockDimX + axis));
        all.maxTexture3D[axis] = attributeOf(*runtime, cudaDeviceAttr(cudaDevAttrMaxTexture3DWidth + axis));
        all.maxGridSize[axis] = attributeOf(*runtime, cudaDeviceAttr(cudaDevAttrMaxGridDimX + axis));
    }
    for (const auto& [field, attribute] : {std::pair(&all.regsPerBlock, cudaDevAttrMaxRegistersPerBlock),
                                           {&all.regsPerMultiprocessor, cudaDevAttrMaxRegistersPerMultiprocessor},
                                           {&all.warpSize, cudaDevAttrWarpSize},
                                           {&all.maxTexture1D, cudaDevAttrMaxTexture1DWidth},
                                           {&all.maxTexture2D[0], cudaDevAttrMaxTexture2DWidth},
                                           {&all.maxTexture2D[1], cudaDevAttrMaxTexture2DHeight},
                                           {&all.tccDriver, cudaDevAttrTccDriver},
                                           {&all.pciDomainID, cudaDevAttrPciDomainId},
                                           {&all.computePreemptionSupported, cudaDevAttrComputePreemptionSupported},
                                           {&all.maxThreadsPerBlock, cudaDevAttrMaxThreadsPerBlock},
                                           {&all.major, cudaDevAttrComputeCapabilityMajor},
                                           {&all.minor, cudaDevAttrComputeCapabilityMinor},
                                           {&all.multiProcessorCount, cudaDevAttrMultiProcessorCount},
                                           {&all.maxThreadsPerMultiProcessor, cudaDevAttrMaxThreadsPerMultiProcessor},
                                           {&all.maxBlocksPerMultiProcessor, cudaDevAttrMaxBlocksPerMultiprocessor},
                                           {&all.clockRate, cudaDevAttrClockRate},
                                           {&all.memoryClockRate, cudaDevAttrMemoryClockRate},
                                           {&all.memoryBusWidth, cudaDevAttrGlobalMemoryBusWidth},
                                           {&all.l2CacheSize, cudaDevAttrL2CacheSize},
                                           {&all.deviceOverlap, cudaDevAttrGpuOverlap},
                                           {&all.asyncEngineCount, cudaDevAttrAsyncEngineCount},
                                           {&all.concurrentKernels, cudaDevAttrConcurrentKernels},
                                           {&all.kernelExecTimeoutEnabled, cudaDevAttrKernelExecTimeout},
                                           {&all.integrated, cudaDevAttrIntegrated},
                                           {&all.canMapHostMemory, cudaDevAttrCanMapHostMemory},
                                           {&all.computeMode, cudaDevAttrComputeMode},
                                           {&all.ECCEnabled, cudaDevAttrEccEnabled},
                                           {&all.pciBusID, cudaDevAttrPciBusId},
                                           {&all.pciDeviceID, cudaDevAttrPciDeviceId},
                                           {&all.unifiedAddressing, cudaDevAttrUnifiedAddressing},
                                           {&all.managedMemory, cudaDevAttrManagedMemory},
                                           {&all.concurrentManagedAccess, cudaDevAttrConcurrentManagedAccess},
                                           {&all.cooperativeLaunch, cudaDevAttrCooperativeLaunch}})
        *field = attributeOf(*runtime, attribute);
    return checkOrdinal(*runtime, device, site);
}

cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value, Site site) {
    const Runtime::Call runtime;
    const Result<> set = runtime->device.setLimit(DeviceLimit(limit), value);
    return set ? runtime->status() : runtime->failCall(cudaErrorInvalidValue, site, set.error().message);
}

cudaError_t cudaRuntimeGetVersion(int* version) {
    *version = Runtime::Call()->request.cudaVersion;
    return cudaSuccess;
}

cudaError_t cudaDriverGetVersion(int* version) {
    const Runtime::Call runtime;
    *version = runtime->request.driverVersion != 0 ? runtime->request.driverVersion : runtime->request.cudaVersion;
    return cudaSuccess;
}

cudaError_t cudaDeviceSynchronize(Site /*site*/) {
    return Runtime::Call()->synchronize();
}

cudaError_t cudaThreadSynchronize(Site site) {
    noteRemoved(site, "cudaThreadSynchronize");
    return cudaDeviceSynchronize(site);
}

cudaError_t cudaThreadExit(Site site) {
    noteRemoved(site, "cudaThreadExit");
    return cudaDeviceReset(site);
}

cudaError_t cudaStreamCreate(cudaStream_t* stream, Site /*site*/) {
    const Runtime::Call runtime;
    runtime->streams.insert(*stream = reinterpret_cast<cudaStream_t>(++runtime->handles));
    return runtime->status();
}

cudaError_t cudaStreamDestroy(cudaStream_t stream, Site site) {
    return withHandle(&Runtime::streams, stream, site, [&](Runtime& runtime) {
        if (stream)
            runtime.streams.erase(stream);
        return runtime.status();
    });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream, Site site) {
    return withHandle(&Runtime::streams, stream, site, [](Runtime& runtime) { return runtime.synchronize(); });
}

cudaError_t cudaEventCreate(cudaEvent_t* event, Site /*site*/) {
    const Runtime::Call runtime;
    runtime->events[*event = reinterpret_cast<cudaEvent_t>(++runtime->handles)];
    return runtime->status();
}

cudaError_t cudaEventDestroy(cudaEvent_t event, Site site) {
    return withHandle(&Runtime::events, event, site, [&](Runtime& runtime) {
        runtime.events.erase(event);
        return runtime.status();
    });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t /*stream*/, Site site) {
    return withHandle(&Runtime::events, event, site, [&](Runtime& runtime) {
        runtime.events[event] = runtime.deviceMs;
        return runtime.status();
    });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event, Site site) {
    return withHandle(&Runtime::events, event, site, [](Runtime& runtime) { return runtime.synchronize(); });
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end, Site site) {
    const Runtime::Call runtime;
    const auto timeOf = [&](cudaEvent_t event) {
        return runtime->events.contains(event) ? runtime->events[event] : std::nullopt;
    };
    if (!timeOf(start) || !timeOf(end))
        return runtime->failCall(cudaErrorInvalidResourceHandle, site, "One of the two events has not been recorded.",
                                 "invalid-handle");
    *milliseconds = float(timeOf(end).value() - timeOf(start).value());
    return runtime->status();
}
