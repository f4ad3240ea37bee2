// The runtime's calls that choose the device, set its limits or only tune its speed.
#include "core/simulated/Attributes.h"

extern "C" cudaError_t cudaProfilerStart();
extern "C" cudaError_t cudaProfilerStop();

using namespace wb;
using namespace wb::program;
using namespace wb::simulated;

namespace {
constexpr int greatestPriority = -5;

size_t& valueOf(cudaLimit limit) {
    static std::map<cudaLimit, size_t> limits{{cudaLimitStackSize, 1024},
                                              {cudaLimitPrintfFifoSize, 8 << 20},
                                              {cudaLimitMallocHeapSize, 8 << 20},
                                              {cudaLimitDevRuntimePendingLaunchCount, 2048},
                                              {cudaLimitMaxL2FetchGranularity, 64}};
    return limits[limit];
}
unsigned deviceFlags = cudaDeviceMapHost;

template <typename T, typename Value>
cudaError_t answer(T* target, Value value) {
    if (target)
        *target = T(value);
    return Call()->status();
}
} // namespace

const char* cudaGetErrorName(cudaError_t error) {
    return nameOf(error);
}

const char* cudaGetErrorString(cudaError_t error) {
    const auto nvidias = WB_NVIDIAS(cudaGetErrorString);
    return nvidias ? nvidias(error) : "an error";
}

cudaError_t cudaGetDeviceCount(int* count) {
    *count = 1;
    return cudaSuccess;
}

cudaError_t cudaGetDevice(int* device) {
    *device = 0;
    return cudaSuccess;
}

cudaError_t cudaChooseDevice(int* device, const cudaDeviceProp* /*wanted*/) {
    return answer(device, 0);
}
cudaError_t cudaInitDevice(int device, unsigned /*deviceFlags*/, unsigned /*flags*/) {
    return checkOrdinal(Call(), device);
}
cudaError_t cudaRuntimeGetVersion(int* version) {
    return answer(version, Runtime::instance().request.program.cudaVersion);
}
cudaError_t cudaDriverGetVersion(int* version) {
    return cudaRuntimeGetVersion(version);
}
cudaError_t cudaGetDeviceFlags(unsigned* flags) {
    return answer(flags, deviceFlags);
}
cudaError_t cudaSetDeviceFlags(unsigned flags) {
    return answer(&deviceFlags, flags | cudaDeviceMapHost);
}
cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache* config) {
    return answer(config, cudaFuncCachePreferNone);
}

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
    answer(least, 0);
    return answer(greatest, greatestPriority);
}

cudaError_t cudaDeviceGetPCIBusId(char* text, int length, int device) {
    std::snprintf(text, size_t(length), "0000:00:00.0");
    return checkOrdinal(Call(), device);
}

cudaError_t cudaDeviceCanAccessPeer(int* can, int device, int peer) {
    *can = 0;
    return checkOrdinal(Call(), device != 0 ? device : peer);
}

cudaError_t cudaDeviceGetLimit(size_t* value, cudaLimit limit) {
    const Call call;
    return answer(value, valueOf(limit));
}

cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value) {
    const Call call;
    if (limit == cudaLimitMallocHeapSize) // the others are generous here already
        call->simulator->setHeapBytes(value);
    return answer(&valueOf(limit), value);
}

// These change nothing that the simulator models.
cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache /*config*/) {
    return Call()->status();
}
cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig /*config*/) {
    return Call()->status();
}
cudaError_t cudaFuncSetCacheConfig(const void* /*kernel*/, cudaFuncCache /*config*/) {
    return Call()->status();
}
cudaError_t cudaFuncSetSharedMemConfig(const void* /*kernel*/, cudaSharedMemConfig /*config*/) {
    return Call()->status();
}
cudaError_t cudaCtxResetPersistingL2Cache() {
    return Call()->status();
}
cudaError_t cudaProfilerStart() {
    return Call()->status();
}
cudaError_t cudaProfilerStop() {
    return Call()->status();
}
cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* /*mode*/) {
    return Call()->status();
}
cudaError_t cudaStreamSetAttribute(cudaStream_t /*stream*/, cudaStreamAttrID /*which*/,
                                   const cudaStreamAttrValue* /*value*/) {
    return Call()->status();
}
cudaError_t cudaStreamAttachMemAsync(cudaStream_t /*stream*/, void* /*memory*/, size_t /*bytes*/, unsigned /*flags*/) {
    return Call()->status();
}
cudaError_t cudaMemAdvise(const void* /*memory*/, size_t /*bytes*/, cudaMemoryAdvise /*advice*/,
                          cudaMemLocation /*location*/) {
    return Call()->status();
}
cudaError_t cudaMemPrefetchAsync(const void* /*memory*/, size_t /*bytes*/, cudaMemLocation /*location*/,
                                 unsigned /*flags*/, cudaStream_t /*stream*/) {
    return Call()->status();
}
