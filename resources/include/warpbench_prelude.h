// What nvcc makes available without any #include, and NVRTC does not.
#pragma once
#include <algorithm>
#include <assert.h>
#include <limits.h>
#include <math.h>
#include <stddef.h>
#include <sys/types.h>

#ifndef __clang__
#define __linux__ 1
#define __unix__ 1
#define __x86_64__ 1
#endif
#define __NVCC__ 1
// The user's __GNUC__ is renamed to this, since libcu++ must not see that name.
#define __wbUC__ 12
#define CUDA_VERSION (__CUDACC_VER_MAJOR__ * 1000 + __CUDACC_VER_MINOR__ * 10)
#ifndef CUDART_VERSION
#define CUDART_VERSION CUDA_VERSION
#endif

typedef unsigned long long CUdeviceptr, CUtexObject, CUsurfObject;

#define __WB_CX__ constexpr __device__

// NVRTC cannot name a managed variable. Warpbench itself keeps the host's copy in step.
#undef __managed__
#define __managed__ __device__
