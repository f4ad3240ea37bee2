// The calls of the driver API that only ask about the device.
#include "core/simulated/Attributes.h"

#include <cuda.h>

using namespace wb;
using namespace wb::program;
using namespace wb::simulated;

namespace {
template <typename T, typename Value>
CUresult answerAbout(CUdevice device, T* target, Value value) {
    *target = T(value);
    return device == 0 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}
int theContext = 0;
} // namespace

CUresult cuInit(unsigned /*flags*/) {
    return CUDA_SUCCESS;
}
CUresult cuDriverGetVersion(int* version) {
    return answerAbout(0, version, Call()->request.program.cudaVersion);
}
CUresult cuDeviceGetCount(int* count) {
    return answerAbout(0, count, 1);
}
CUresult cuDeviceGet(CUdevice* device, int ordinal) {
    return answerAbout(ordinal, device, 0);
}
CUresult cuDeviceTotalMem(size_t* bytes, CUdevice device) {
    return answerAbout(device, bytes, memoryBytes);
}
CUresult cuCtxGetDevice(CUdevice* device) {
    return answerAbout(0, device, 0);
}
CUresult cuCtxGetCurrent(CUcontext* context) {
    return answerAbout(0, context, &theContext);
}
CUresult cuDeviceCanAccessPeer(int* can, CUdevice device, CUdevice /*peer*/) {
    return answerAbout(device, can, 0);
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
    return answerAbout(device, value, attributeOf(Call()->device, cudaDeviceAttr(attribute)));
}

CUresult cuDeviceGetName(char* name, int length, CUdevice device) {
    int written = 0;
    return answerAbout(device, &written, std::snprintf(name, size_t(length), "%s", Call()->device.name.c_str()));
}

CUresult cuMemGetInfo(size_t* free, size_t* total) {
    *total = memoryBytes;
    return answerAbout(0, free, freeBytes(*Call()));
}

// The driver's codes are the runtime's.
CUresult cuGetErrorString(CUresult error, const char** text) {
    return answerAbout(0, text, cudaGetErrorString(cudaError_t(error)));
}
CUresult cuGetErrorName(CUresult error, const char** text) {
    return answerAbout(0, text, error == CUDA_SUCCESS ? "CUDA_SUCCESS" : cudaGetErrorName(cudaError_t(error)));
}
