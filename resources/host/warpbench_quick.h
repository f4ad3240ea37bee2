// Comes before the host half of a program on the quick route, in place of what nvcc adds.
#pragma once
#include <channel_descriptor.h>
#include <cuda_runtime_api.h>
#include <driver_functions.h>
#include <library_types.h>
#include <utility>
#include <vector_functions.h>

// cuda_runtime.h keeps its templates for symbols and occupancy for nvcc. We want those, but not its device functions.
#include <crt/host_config.h>
#define __CUDACC__
#define __COMMON_FUNCTIONS_H__
#define __DEVICE_FUNCTIONS_H__
#define __DEVICE_LAUNCH_PARAMETERS_H__
#include <cuda_runtime.h>
#undef __DEVICE_LAUNCH_PARAMETERS_H__
#undef __DEVICE_FUNCTIONS_H__
#undef __COMMON_FUNCTIONS_H__
#undef __CUDACC__

#include "warpbench_leniency.h"

#include <assert.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

namespace cooperative_groups {}
namespace nvcuda::wmma {}
namespace cub {}

// nvcc gives these to host code too. As templates they yield to a program's own, and to those of std for equal types.
template <typename A, typename B> auto min(A a, B b) -> decltype(a + b) { return b < a || a != a ? b : a; }
template <typename A, typename B> auto max(A a, B b) -> decltype(a + b) { return a < b || a != a ? b : a; }

extern "C" unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block = 1, size_t sharedBytes = 0, cudaStream_t stream = 0);
extern "C" void warpbenchRegister();
extern "C" void warpbenchLaunch(const void* insideStub, void** arguments);

namespace warpbench {
__attribute__((constructor(101))) static void registerDeviceCode() { warpbenchRegister(); }

template <typename... T> __attribute__((noinline)) void stub(const T&... values) {
    void* addresses[] = {(void*)__builtin_addressof(values)..., 0};
    warpbenchLaunch(__builtin_return_address(0), addresses);
}
} // namespace warpbench
