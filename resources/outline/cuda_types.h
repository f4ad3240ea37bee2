// The types of CUDA C++, as far as libclang needs them to outline a file.
#pragma once
#include <stdint.h>
#include <warpbench_prelude.h>

#define WARPBENCH_OUTLINE
#define __CUDACC__ 1
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __host__ __attribute__((host))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __managed__ __attribute__((device))
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __forceinline__ inline
#define __grid_constant__
#define __launch_bounds__(...)
#define __cluster_dims__(...)
#define __maxnreg__(...)
#define CUDART_CB
#define CUDARTAPI

#include "cuda_vectors.h"

#define WARPBENCH_SMALL_FLOAT(name, T) \
    struct name { \
        T bits; \
        name() = default; \
        __host__ __device__ name(float value); \
        __host__ __device__ operator float() const; \
    };
WARPBENCH_SMALL_FLOAT(__half, unsigned short)
WARPBENCH_SMALL_FLOAT(__nv_bfloat16, unsigned short)
WARPBENCH_SMALL_FLOAT(__nv_fp8_e4m3, unsigned char)
WARPBENCH_SMALL_FLOAT(__nv_fp8_e5m2, unsigned char)
struct __align__(4) __half2 { __half x, y; };
struct __align__(4) __nv_bfloat162 { __nv_bfloat16 x, y; };
typedef __half half, nv_half;
typedef __half2 half2, nv_half2;
typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;

typedef unsigned char __nv_fp8_storage_t;
typedef long clock_t;
struct cudaExtent { size_t width, height, depth; };
struct cudaPitchedPtr { void* ptr; size_t pitch, xsize, ysize; };

namespace cooperative_groups {}
namespace nvcuda::wmma {}
namespace cub {}
namespace cuda {
enum thread_scope { thread_scope_system, thread_scope_device, thread_scope_block, thread_scope_thread };
template <typename T, thread_scope = thread_scope_system> struct atomic { T value; };
}
namespace cuda::std {
WARPBENCH_USING_INTEGERS
using ::ptrdiff_t;
using ::size_t;
template <typename T> struct atomic { T value; };
template <typename T, typename U> struct pair { T first; U second; };
template <typename T> struct span { T* data; size_t size; };
template <typename T> struct __align__(2 * sizeof(T)) complex { T real, imag; };
template <typename T, size_t count> struct array { T items[count]; };
}
namespace thrust { using cuda::std::complex; using cuda::std::pair; }
namespace std {
using cuda::std::array;
using cuda::std::pair;
template <typename T> struct complex { T real, imag; };
template <typename T, T constant> struct integral_constant { static constexpr T value = constant; };
template <bool constant> using bool_constant = integral_constant<bool, constant>;
using true_type = bool_constant<true>;
using false_type = bool_constant<false>;
template <typename A, typename B> struct is_same : bool_constant<__is_same(A, B)> {};
template <typename A, typename B> constexpr bool is_same_v = __is_same(A, B);
template <bool, typename A, typename B> struct conditional { using type = A; };
template <typename A, typename B> struct conditional<false, A, B> { using type = B; };
template <bool choice, typename A, typename B> using conditional_t = typename conditional<choice, A, B>::type;
}

// Gives a kernel back, and has the types that it takes instantiated, so that they have layouts.
template <typename T> struct warpbench_completed { static constexpr size_t bytes = sizeof(T); };
template <typename T> struct warpbench_completed<T*> { static constexpr size_t bytes = sizeof(std::conditional_t<__is_class(T), T, char>); };
template <typename... T> auto warpbench_complete(void (*kernel)(T...)) {
    static_assert((warpbench_completed<T>::bytes + ... + 1) > 0);
    return kernel;
}

// Clang turns <<<...>>> into a call of one of these.
extern "C" int cudaConfigureCall(dim3 grid, dim3 block, size_t sharedBytes = 0, void* stream = 0);
extern "C" int __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t sharedBytes = 0, void* stream = 0);
