// The CUDA runtime API as Warpbench implements it. A program's host half is built against this header, and the run
// worker defines its functions. Each has one more parameter than NVIDIA's, which says where it was called.
#pragma once
#include "warpbench_errors.h"

#include <stddef.h>

#define __host__
#define __device__
#define __align__(bytes) __attribute__((aligned(bytes)))
#include "../outline/cuda_vectors.h"

namespace warpbench {
struct Site {
    const char* file;
    int line;
    Site(const char* file = __builtin_FILE(), int line = __builtin_LINE()) : file(file), line(line) {}
};
} // namespace warpbench
#define WARPBENCH_SITE warpbench::Site site = {}

#define WARPBENCH_ENUMERATOR(number, name, text) name = number,
enum cudaError { WARPBENCH_ERRORS(WARPBENCH_ENUMERATOR) };
typedef cudaError cudaError_t;
typedef struct CUstream_st* cudaStream_t;
typedef struct CUevent_st* cudaEvent_t;
typedef void (*cudaHostFn_t)(void*);
typedef void (*cudaStreamCallback_t)(cudaStream_t, cudaError_t, void*);

enum cudaMemcpyKind { cudaMemcpyHostToHost, cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost, cudaMemcpyDeviceToDevice, cudaMemcpyDefault };
enum cudaMemoryType { cudaMemoryTypeUnregistered, cudaMemoryTypeHost, cudaMemoryTypeDevice, cudaMemoryTypeManaged };
enum cudaFuncAttribute { cudaFuncAttributeMaxDynamicSharedMemorySize = 8, cudaFuncAttributePreferredSharedMemoryCarveout };
enum cudaFuncCache { cudaFuncCachePreferNone, cudaFuncCachePreferShared, cudaFuncCachePreferL1, cudaFuncCachePreferEqual };
enum cudaLimit { cudaLimitStackSize, cudaLimitPrintfFifoSize, cudaLimitMallocHeapSize };
enum cudaMemoryAdvise { cudaMemAdviseSetReadMostly = 1, cudaMemAdviseUnsetReadMostly, cudaMemAdviseSetPreferredLocation, cudaMemAdviseUnsetPreferredLocation, cudaMemAdviseSetAccessedBy };
enum cudaMemLocationType { cudaMemLocationTypeDevice = 1, cudaMemLocationTypeHost };
enum cudaDeviceAttr {
    cudaDevAttrMaxThreadsPerBlock = 1, cudaDevAttrMaxBlockDimX, cudaDevAttrMaxBlockDimY, cudaDevAttrMaxBlockDimZ,
    cudaDevAttrMaxGridDimX, cudaDevAttrMaxGridDimY, cudaDevAttrMaxGridDimZ, cudaDevAttrMaxSharedMemoryPerBlock,
    cudaDevAttrTotalConstantMemory, cudaDevAttrWarpSize, cudaDevAttrMaxPitch, cudaDevAttrMaxRegistersPerBlock,
    cudaDevAttrClockRate, cudaDevAttrTextureAlignment, cudaDevAttrGpuOverlap, cudaDevAttrMultiProcessorCount,
    cudaDevAttrKernelExecTimeout, cudaDevAttrIntegrated, cudaDevAttrCanMapHostMemory, cudaDevAttrComputeMode,
    cudaDevAttrMaxTexture1DWidth, cudaDevAttrMaxTexture2DWidth, cudaDevAttrMaxTexture2DHeight,
    cudaDevAttrMaxTexture3DWidth, cudaDevAttrMaxTexture3DHeight, cudaDevAttrMaxTexture3DDepth,
    cudaDevAttrTccDriver = 35, cudaDevAttrPciDomainId = 50, cudaDevAttrComputePreemptionSupported = 90,
    cudaDevAttrConcurrentKernels = 31, cudaDevAttrEccEnabled, cudaDevAttrPciBusId, cudaDevAttrPciDeviceId,
    cudaDevAttrMemoryClockRate = 36, cudaDevAttrGlobalMemoryBusWidth, cudaDevAttrL2CacheSize,
    cudaDevAttrMaxThreadsPerMultiProcessor, cudaDevAttrAsyncEngineCount, cudaDevAttrUnifiedAddressing,
    cudaDevAttrComputeCapabilityMajor = 75, cudaDevAttrComputeCapabilityMinor,
    cudaDevAttrMaxSharedMemoryPerMultiprocessor = 81, cudaDevAttrMaxRegistersPerMultiprocessor, cudaDevAttrManagedMemory,
    cudaDevAttrConcurrentManagedAccess = 89, cudaDevAttrCooperativeLaunch = 95, cudaDevAttrMaxSharedMemoryPerBlockOptin = 97,
    cudaDevAttrMaxBlocksPerMultiprocessor = 106, cudaDevAttrMemoryPoolsSupported = 115,
};
enum {
    cudaHostAllocDefault = 0, cudaHostAllocPortable = 1, cudaHostAllocMapped = 2, cudaHostAllocWriteCombined = 4,
    cudaHostRegisterDefault = 0, cudaHostRegisterPortable = 1, cudaHostRegisterMapped = 2,
    cudaMemAttachGlobal = 1, cudaMemAttachHost = 2, cudaStreamDefault = 0, cudaStreamNonBlocking = 1,
    cudaEventDefault = 0, cudaEventBlockingSync = 1, cudaEventDisableTiming = 2, cudaCpuDeviceId = -1,
    cudaDeviceScheduleAuto = 0, cudaDeviceScheduleSpin = 1, cudaDeviceScheduleYield = 2, cudaDeviceScheduleBlockingSync = 4, cudaDeviceMapHost = 8,
};
#define cudaStreamLegacy ((cudaStream_t)1)
#define cudaStreamPerThread ((cudaStream_t)2)
#define CUDART_CB
#define CUDARTAPI

struct cudaDeviceProp {
    char name[256];
    size_t totalGlobalMem, sharedMemPerBlock, sharedMemPerBlockOptin, sharedMemPerMultiprocessor, totalConstMem, memPitch, textureAlignment;
    int regsPerBlock, regsPerMultiprocessor, warpSize, maxThreadsPerBlock, maxThreadsDim[3], maxGridSize[3], major, minor;
    int multiProcessorCount, maxThreadsPerMultiProcessor, maxBlocksPerMultiProcessor, clockRate, memoryClockRate, memoryBusWidth, l2CacheSize;
    int deviceOverlap, asyncEngineCount, concurrentKernels, kernelExecTimeoutEnabled, integrated, canMapHostMemory, computeMode;
    int ECCEnabled, pciBusID, pciDeviceID, unifiedAddressing, managedMemory, concurrentManagedAccess, cooperativeLaunch;
    int maxTexture1D, maxTexture2D[2], maxTexture3D[3], tccDriver, pciDomainID, computePreemptionSupported;
};
struct cudaFuncAttributes {
    size_t sharedSizeBytes, constSizeBytes, localSizeBytes;
    int maxThreadsPerBlock, numRegs, ptxVersion, binaryVersion, maxDynamicSharedSizeBytes;
};
struct cudaPointerAttributes { cudaMemoryType type; int device; void *devicePointer, *hostPointer; };
struct cudaMemLocation { cudaMemLocationType type; int id; };
struct cudaExtent { size_t width, height, depth; };
struct cudaPos { size_t x, y, z; };
struct cudaPitchedPtr { void* ptr; size_t pitch, xsize, ysize; };
struct cudaMemcpy3DParms { void* srcArray; cudaPos srcPos; cudaPitchedPtr srcPtr; void* dstArray; cudaPos dstPos; cudaPitchedPtr dstPtr; cudaExtent extent; cudaMemcpyKind kind; };

const char* cudaGetErrorName(cudaError_t error);
const char* cudaGetErrorString(cudaError_t error);
cudaError_t cudaGetLastError();
cudaError_t cudaPeekAtLastError();

cudaError_t cudaGetDeviceCount(int* count);
cudaError_t cudaGetDevice(int* device);
cudaError_t cudaSetDevice(int device, WARPBENCH_SITE);
cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device, WARPBENCH_SITE);
cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device, WARPBENCH_SITE);
cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value, WARPBENCH_SITE);
cudaError_t cudaDriverGetVersion(int* version);
cudaError_t cudaRuntimeGetVersion(int* version);
cudaError_t cudaMemGetInfo(size_t* free, size_t* total);
cudaError_t cudaDeviceSynchronize(WARPBENCH_SITE);
cudaError_t cudaDeviceReset(WARPBENCH_SITE);
cudaError_t cudaThreadSynchronize(WARPBENCH_SITE);
cudaError_t cudaThreadExit(WARPBENCH_SITE);

cudaError_t cudaMalloc(void** pointer, size_t bytes, WARPBENCH_SITE);
cudaError_t cudaMallocManaged(void** pointer, size_t bytes, unsigned flags = cudaMemAttachGlobal, WARPBENCH_SITE);
cudaError_t cudaHostAlloc(void** pointer, size_t bytes, unsigned flags, WARPBENCH_SITE);
cudaError_t cudaMallocPitch(void** pointer, size_t* pitch, size_t widthBytes, size_t height, WARPBENCH_SITE);
cudaError_t cudaHostGetDevicePointer(void** device, void* host, unsigned flags, WARPBENCH_SITE);
cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer);
cudaError_t cudaFree(void* pointer, WARPBENCH_SITE);
cudaError_t cudaFreeHost(void* pointer, WARPBENCH_SITE);

cudaError_t cudaStreamCreate(cudaStream_t* stream, WARPBENCH_SITE);
cudaError_t cudaStreamDestroy(cudaStream_t stream, WARPBENCH_SITE);
cudaError_t cudaStreamSynchronize(cudaStream_t stream, WARPBENCH_SITE);
cudaError_t cudaEventCreate(cudaEvent_t* event, WARPBENCH_SITE);
cudaError_t cudaEventDestroy(cudaEvent_t event, WARPBENCH_SITE);
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream = 0, WARPBENCH_SITE);
cudaError_t cudaEventSynchronize(cudaEvent_t event, WARPBENCH_SITE);
cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end, WARPBENCH_SITE);

// What the many forms of a call come down to. cuda_runtime.h has those forms.
namespace warpbench {
/// One side of a copy or a fill: rows `pitch` bytes apart, in slices `slicePitch` apart.
struct Rows {
    const void* start;
    size_t pitch = 0;
    size_t slicePitch = 0;
};
cudaError_t copy(const char* call, Rows to, Rows from, cudaExtent extent, cudaMemcpyKind kind, bool waits, Site site);
cudaError_t fill(const char* call, Rows to, int value, cudaExtent extent, Site site);
cudaError_t findSymbol(const char* call, const void* shadow, void** address, size_t* bytes, Site site);
/// Does nothing but report an earlier fault, as every call must.
cudaError_t status();

/// A kernel's body is replaced by a call of this, and its <<<...>>> by a call of launch() that follows.
void takeArguments(const void* const* values, const size_t* sizes, size_t count, const void* insideKernel);
void launch(Site site, dim3 grid, dim3 block, size_t sharedBytes = 0, cudaStream_t stream = 0);
cudaError_t launchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments, size_t sharedBytes, cudaStream_t stream, Site site);
cudaError_t describeKernel(cudaFuncAttributes* attributes, const void* kernel, Site site);
cudaError_t setKernelAttribute(const void* kernel, cudaFuncAttribute attribute, int value, Site site);
cudaError_t residentBlocks(int* blocks, const void* kernel, int threads, size_t sharedBytes, Site site);
cudaError_t bestBlockSize(int* leastGrid, int* threads, const void* kernel, size_t sharedBytes, int limit, Site site);
} // namespace warpbench
