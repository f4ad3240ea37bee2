// Comes before the host half of every program, as nvcc's own header does.
#pragma once
#include "warpbench_runtime.h"

#include <assert.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define __CUDACC__ 1
#define __NVCC__ 1
#define __global__ __attribute__((noinline))
#define __shared__
#define __constant__
#define __managed__
#define __forceinline__ inline
#define __grid_constant__
#define __launch_bounds__(...)
#define __cluster_dims__(...)
#define __maxnreg__(...)

namespace cooperative_groups {}
namespace nvcuda::wmma {}
namespace cub {}

// nvcc gives these to host code too. As templates they yield to a program's own, and to those of std for equal types.
template <typename A, typename B> auto min(A a, B b) -> decltype(a + b) { return b < a ? b : a; }
template <typename A, typename B> auto max(A a, B b) -> decltype(a + b) { return a < b ? b : a; }
template <typename T = float> T rsqrtf(float x) { return 1 / sqrtf(x); }
template <typename T> T rsqrt(T x) { return 1 / sqrt(x); }

namespace warpbench {
template <typename... T> __attribute__((noinline)) void stub(const T&... values) {
    const void* addresses[] = {__builtin_addressof(values)..., 0};
    const size_t sizes[] = {sizeof values..., 0};
    takeArguments(addresses, sizes, sizeof...(values), __builtin_return_address(0));
}

inline Rows rowsOf(cudaPitchedPtr pitched, cudaPos at = {}) {
    return {(char*)pitched.ptr + (at.z * pitched.ysize + at.y) * pitched.pitch + at.x, pitched.pitch, pitched.pitch * pitched.ysize};
}

inline cudaError_t copySymbol(const char* call, const void* shadow, size_t offset, const void* other, size_t bytes, cudaMemcpyKind kind, bool isTarget, bool waits, Site site) {
    void* address = 0;
    size_t size = 0;
    if (const cudaError_t error = findSymbol(call, shadow, &address, &size, site))
        return error;
    const Rows symbol{(char*)address + offset};
    return copy(call, isTarget ? symbol : Rows{other}, isTarget ? Rows{other} : symbol, {bytes, 1, 1}, kind, waits, site);
}
} // namespace warpbench

inline cudaExtent make_cudaExtent(size_t width, size_t height, size_t depth) { return {width, height, depth}; }
inline cudaPos make_cudaPos(size_t x, size_t y, size_t z) { return {x, y, z}; }
inline cudaPitchedPtr make_cudaPitchedPtr(void* start, size_t pitch, size_t width, size_t height) { return {start, pitch, width, height}; }

template <typename T> cudaError_t cudaMalloc(T** pointer, size_t bytes, WARPBENCH_SITE) { return cudaMalloc((void**)pointer, bytes, site); }
template <typename T> cudaError_t cudaMallocAsync(T** pointer, size_t bytes, cudaStream_t, WARPBENCH_SITE) { return cudaMalloc((void**)pointer, bytes, site); }
template <typename T> cudaError_t cudaMallocManaged(T** pointer, size_t bytes, unsigned flags = cudaMemAttachGlobal, WARPBENCH_SITE) { return cudaMallocManaged((void**)pointer, bytes, flags, site); }
template <typename T> cudaError_t cudaHostAlloc(T** pointer, size_t bytes, unsigned flags, WARPBENCH_SITE) { return cudaHostAlloc((void**)pointer, bytes, flags, site); }
template <typename T> cudaError_t cudaMallocHost(T** pointer, size_t bytes, unsigned flags = 0, WARPBENCH_SITE) { return cudaHostAlloc((void**)pointer, bytes, flags, site); }
template <typename T> cudaError_t cudaMallocPitch(T** pointer, size_t* pitch, size_t widthBytes, size_t height, WARPBENCH_SITE) { return cudaMallocPitch((void**)pointer, pitch, widthBytes, height, site); }
template <typename T> cudaError_t cudaHostGetDevicePointer(T** device, void* host, unsigned flags, WARPBENCH_SITE) { return cudaHostGetDevicePointer((void**)device, host, flags, site); }
inline cudaError_t cudaMalloc3D(cudaPitchedPtr* pitched, cudaExtent extent, WARPBENCH_SITE) {
    *pitched = {0, 0, extent.width, extent.height};
    return cudaMallocPitch(&pitched->ptr, &pitched->pitch, extent.width, extent.height * extent.depth, site);
}
inline cudaError_t cudaFreeAsync(void* pointer, cudaStream_t, WARPBENCH_SITE) { return cudaFree(pointer, site); }

// Every call has finished when it returns, which is one of the orders that streams allow.
#define WARPBENCH_COPIES(Async, waits, ...) \
    inline cudaError_t cudaMemcpy##Async(void* to, const void* from, size_t bytes, cudaMemcpyKind kind, __VA_ARGS__) { \
        return warpbench::copy("cudaMemcpy" #Async, {to}, {from}, {bytes, 1, 1}, kind, waits, site); } \
    inline cudaError_t cudaMemcpy2D##Async(void* to, size_t toPitch, const void* from, size_t fromPitch, size_t widthBytes, size_t height, cudaMemcpyKind kind, __VA_ARGS__) { \
        return warpbench::copy("cudaMemcpy2D" #Async, {to, toPitch}, {from, fromPitch}, {widthBytes, height, 1}, kind, waits, site); } \
    inline cudaError_t cudaMemcpy3D##Async(const cudaMemcpy3DParms* copy, __VA_ARGS__) { \
        return warpbench::copy("cudaMemcpy3D" #Async, warpbench::rowsOf(copy->dstPtr, copy->dstPos), warpbench::rowsOf(copy->srcPtr, copy->srcPos), copy->extent, copy->kind, waits, site); } \
    inline cudaError_t cudaMemset##Async(void* to, int value, size_t bytes, __VA_ARGS__) { \
        return warpbench::fill("cudaMemset" #Async, {to}, value, {bytes, 1, 1}, site); } \
    inline cudaError_t cudaMemset2D##Async(void* to, size_t pitch, int value, size_t widthBytes, size_t height, __VA_ARGS__) { \
        return warpbench::fill("cudaMemset2D" #Async, {to, pitch}, value, {widthBytes, height, 1}, site); } \
    inline cudaError_t cudaMemset3D##Async(cudaPitchedPtr to, int value, cudaExtent extent, __VA_ARGS__) { \
        return warpbench::fill("cudaMemset3D" #Async, warpbench::rowsOf(to), value, extent, site); } \
    template <typename T> cudaError_t cudaMemcpyToSymbol##Async(const T& symbol, const void* from, size_t bytes, size_t offset = 0, cudaMemcpyKind kind = cudaMemcpyHostToDevice, __VA_ARGS__) { \
        return warpbench::copySymbol("cudaMemcpyToSymbol" #Async, (const void*)&symbol, offset, from, bytes, kind, true, waits, site); } \
    template <typename T> cudaError_t cudaMemcpyFromSymbol##Async(void* to, const T& symbol, size_t bytes, size_t offset = 0, cudaMemcpyKind kind = cudaMemcpyDeviceToHost, __VA_ARGS__) { \
        return warpbench::copySymbol("cudaMemcpyFromSymbol" #Async, (const void*)&symbol, offset, to, bytes, kind, false, waits, site); }
WARPBENCH_COPIES(, true, WARPBENCH_SITE)
WARPBENCH_COPIES(Async, false, cudaStream_t = 0, WARPBENCH_SITE)

template <typename T> cudaError_t cudaGetSymbolAddress(void** address, const T& symbol, WARPBENCH_SITE) {
    size_t bytes;
    return warpbench::findSymbol("cudaGetSymbolAddress", (const void*)&symbol, address, &bytes, site);
}
template <typename T> cudaError_t cudaGetSymbolSize(size_t* bytes, const T& symbol, WARPBENCH_SITE) {
    void* address;
    return warpbench::findSymbol("cudaGetSymbolSize", (const void*)&symbol, &address, bytes, site);
}

inline cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned, WARPBENCH_SITE) { return cudaStreamCreate(stream, site); }
inline cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned, int, WARPBENCH_SITE) { return cudaStreamCreate(stream, site); }
inline cudaError_t cudaStreamQuery(cudaStream_t stream, WARPBENCH_SITE) { return cudaStreamSynchronize(stream, site); }
inline cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned, WARPBENCH_SITE) { return cudaEventCreate(event, site); }
inline cudaError_t cudaEventQuery(cudaEvent_t event, WARPBENCH_SITE) { return cudaEventSynchronize(event, site); }
inline cudaError_t cudaLaunchHostFunc(cudaStream_t, cudaHostFn_t function, void* data) { return function(data), warpbench::status(); }
inline cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t function, void* data, unsigned) { return function(stream, warpbench::status(), data), warpbench::status(); }
inline cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) { return *least = *greatest = 0, warpbench::status(); }

// These only tune speed or order, so there is nothing to do.
#define WARPBENCH_HINT(name) template <typename... T> cudaError_t name(T...) { return warpbench::status(); }
WARPBENCH_HINT(cudaSetDeviceFlags) WARPBENCH_HINT(cudaStreamWaitEvent) WARPBENCH_HINT(cudaMemPrefetchAsync) WARPBENCH_HINT(cudaMemAdvise)
WARPBENCH_HINT(cudaFuncSetCacheConfig) WARPBENCH_HINT(cudaDeviceSetCacheConfig) WARPBENCH_HINT(cudaProfilerStart) WARPBENCH_HINT(cudaProfilerStop)
WARPBENCH_HINT(cudaHostRegister) WARPBENCH_HINT(cudaHostUnregister) WARPBENCH_HINT(cudaStreamAttachMemAsync)
WARPBENCH_HINT(nvtxRangePush) WARPBENCH_HINT(nvtxRangePushA) WARPBENCH_HINT(nvtxRangePop)

template <typename T> cudaError_t cudaLaunchKernel(T* kernel, dim3 grid, dim3 block, void** arguments, size_t sharedBytes = 0, cudaStream_t stream = 0, WARPBENCH_SITE) {
    return warpbench::launchKernel((const void*)kernel, grid, block, arguments, sharedBytes, stream, site);
}
template <typename T> cudaError_t cudaLaunchCooperativeKernel(T* kernel, dim3 grid, dim3 block, void** arguments, size_t sharedBytes = 0, cudaStream_t stream = 0, WARPBENCH_SITE) {
    return warpbench::launchKernel((const void*)kernel, grid, block, arguments, sharedBytes, stream, site);
}
template <typename T> cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, T* kernel, WARPBENCH_SITE) { return warpbench::describeKernel(attributes, (const void*)kernel, site); }
template <typename T> cudaError_t cudaFuncSetAttribute(T* kernel, cudaFuncAttribute attribute, int value, WARPBENCH_SITE) { return warpbench::setKernelAttribute((const void*)kernel, attribute, value, site); }
template <typename T> cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, T kernel, int threads, size_t sharedBytes, WARPBENCH_SITE) {
    return warpbench::residentBlocks(blocks, (const void*)kernel, threads, sharedBytes, site);
}
template <typename T> cudaError_t cudaOccupancyMaxPotentialBlockSize(int* leastGrid, int* threads, T kernel, size_t sharedBytes = 0, int limit = 0, WARPBENCH_SITE) {
    return warpbench::bestBlockSize(leastGrid, threads, (const void*)kernel, sharedBytes, limit, site);
}
