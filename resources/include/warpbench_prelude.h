// What nvcc makes available without any #include, and NVRTC does not.
#pragma once
#include <assert.h>
#include <limits.h>
#include <math.h>
#include <stddef.h>
#include <sys/types.h>

#define __WB_CX__ constexpr __device__

// NVRTC cannot name a managed variable. Warpbench itself keeps the host's copy in step.
#undef __managed__
#define __managed__ __device__
