// The runtime's calls that ask about a kernel, or set its attributes.
#include "core/program/Runtime.h"

using namespace wb;
using namespace wb::program;

namespace {
int mostThreadsOf(const KernelResources& resources) {
    return resources.maxThreads > 0 ? resources.maxThreads : mostThreadsFor(resources.registers);
}

int blocksPerSm(const Runtime& runtime, const ProgramKernel& kernel, int threads, size_t sharedBytes) {
    return occupancyOf(needsOf({{}, {uint32_t(threads)}, sharedBytes}, kernel.compiled.resources),
                       runtime.request.device)
        .blocksPerSm;
}
} // namespace

cudaError_t warpbench::describeKernel(cudaFuncAttributes* attributes, const void* address, Site site) {
    return withKernel(address, site, [&](Runtime& runtime, const ProgramKernel& kernel) {
        const KernelResources& resources = kernel.compiled.resources;
        const int architecture = runtime.request.device.architecture;
        const int allowed =
            runtime.allowedSharedBytes.try_emplace(&kernel, int(hardware::defaultSharedBytes) - resources.sharedBytes)
                .first->second;
        *attributes = {size_t(resources.sharedBytes),
                       0,
                       size_t(resources.stackBytes),
                       mostThreadsOf(resources),
                       resources.registers,
                       architecture,
                       architecture,
                       allowed};
        return runtime.status();
    });
}

cudaError_t warpbench::setKernelAttribute(const void* address, cudaFuncAttribute attribute, int value, Site site) {
    return withKernel(address, site, [&](Runtime& runtime, const ProgramKernel& kernel) {
        const int most = runtime.request.device.limits.sharedBytesPerBlock - kernel.compiled.resources.sharedBytes;
        if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize)
            return runtime.status();
        if (value < 0 || value > most)
            return runtime.failCall(
                cudaErrorInvalidValue, site,
                fmt::format("This kernel can have at most {} bytes of dynamic shared memory, not {}.", most, value));
        runtime.allowedSharedBytes[&kernel] = value;
        return runtime.status();
    });
}

cudaError_t warpbench::residentBlocks(int* blocks, const void* address, int threads, size_t sharedBytes, Site site) {
    return withKernel(address, site, [&](Runtime& runtime, const ProgramKernel& kernel) {
        *blocks = blocksPerSm(runtime, kernel, threads, sharedBytes);
        return runtime.status();
    });
}

cudaError_t warpbench::bestBlockSize(int* leastGrid, int* threads, const void* address, size_t sharedBytes, int limit,
                                     Site site) {
    return withKernel(address, site, [&](Runtime& runtime, const ProgramKernel& kernel) {
        int bestBlocks = *threads = 0;
        const int most = std::min(mostThreadsOf(kernel.compiled.resources), limit > 0 ? limit : INT32_MAX);
        for (int size = most; size > 0; size = (size - 1) / int(warpSize) * int(warpSize))
            if (const int blocks = blocksPerSm(runtime, kernel, size, sharedBytes);
                blocks * size > bestBlocks * *threads) {
                bestBlocks = blocks;
                *threads = size;
            }
        *leastGrid = bestBlocks * runtime.request.device.smCount;
        return runtime.status();
    });
}
