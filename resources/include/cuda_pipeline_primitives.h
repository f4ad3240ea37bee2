// The real header declares its own uint64_t, which would clash with ours.
#pragma once
#include <stdint.h>
#define uint64_t nvidia_uint64_t
#define uintptr_t nvidia_uintptr_t
#include_next <cuda_pipeline_primitives.h>
#undef uint64_t
#undef uintptr_t
