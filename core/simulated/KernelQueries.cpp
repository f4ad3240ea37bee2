// The runtime's calls that ask about a kernel.
#include "core/program/Launcher.h"

using namespace wb;
using namespace wb::program;

namespace {
template <typename Action>
cudaError_t withKernel(const Call& call, const void* stub, Action action) {
    const Kernel* kernel = kernelFor(call, stub);
    if (!kernel)
        return cudaErrorInvalidDeviceFunction;
    action(*kernel);
    return call->status();
}

cudaError_t residentBlocks(const Call& call, int* blocks, const void* stub, int threads, size_t sharedBytes) {
    return withKernel(call, stub, [&](const Kernel& kernel) {
        const KernelResources& resources = kernel.compiled.resources;
        const Geometry geometry{.block = {uint32_t(threads)}, .sharedBytes = sharedBytes};
        const bool fits =
            sharedBytes <= uint64_t(allowedSharedBytes(kernel)) && !checkLaunch(geometry, resources, call->device);
        *blocks = fits ? occupancyOf(needsOf(geometry, resources), call->device).blocksPerSm : 0;
    });
}
} // namespace

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* stub) {
    const Call call;
    return withKernel(call, stub, [&](const Kernel& kernel) {
        const KernelResources& resources = kernel.compiled.resources;
        const int architecture =
            call->modules.architecture() != 0 ? call->modules.architecture() : call->device.architecture;
        *attributes = {.sharedSizeBytes = size_t(resources.sharedBytes),
                       .localSizeBytes = size_t(resources.stackBytes),
                       .maxThreadsPerBlock =
                           resources.maxThreads > 0 ? resources.maxThreads : mostThreadsFor(resources.registers),
                       .numRegs = resources.registers,
                       .ptxVersion = architecture,
                       .binaryVersion = architecture,
                       .maxDynamicSharedSizeBytes = allowedSharedBytes(kernel),
                       .preferredShmemCarveout = cudaSharedmemCarveoutDefault};
    });
}

cudaError_t cudaFuncGetName(const char** name, const void* stub) {
    return withKernel(Call(), stub, [&](const Kernel& kernel) { *name = kernel.symbol.c_str(); });
}

cudaError_t cudaGetKernel(cudaKernel_t* kernel, const void* stub) {
    return __cudaGetKernel(kernel, stub);
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* stub, int threads,
                                                          size_t sharedBytes) {
    return residentBlocks(Call(), blocks, stub, threads, sharedBytes);
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void* stub, int threads,
                                                                   size_t sharedBytes, unsigned /*flags*/) {
    return residentBlocks(Call(), blocks, stub, threads, sharedBytes);
}

cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t* sharedBytes, const void* stub, int blocks,
                                                      int /*threads*/) {
    const Call call;
    return withKernel(call, stub, [&](const Kernel& kernel) {
        const DeviceLimits& limits = call->device.limits;
        const int share = limits.sharedBytesPerSm / std::max(blocks, 1) - limits.reservedSharedBytes -
                          kernel.compiled.resources.sharedBytes;
        *sharedBytes = size_t(std::clamp(share, 0, allowedSharedBytes(kernel)));
    });
}
