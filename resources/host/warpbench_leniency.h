// Comes before every program: calls that CUDA has removed, and that Warpbench's runtime still has.
#pragma once
#include <driver_types.h>

extern "C" cudaError_t cudaThreadSynchronize(void);
extern "C" cudaError_t cudaThreadExit(void);
