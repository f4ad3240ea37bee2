// What the kernels of PyTorch extensions use, with the same layouts, so that they run without PyTorch.
#pragma once
#include <stdint.h>

struct __half;
struct __nv_bfloat16;

#define C10_DEVICE __device__
#define C10_HOST_DEVICE __host__ __device__
#define C10_WARP_SIZE 32
#define C10_LAUNCH_BOUNDS_1(threads) __launch_bounds__(threads)
#define C10_LAUNCH_BOUNDS_2(threads, blocks) __launch_bounds__(threads, blocks)
#define CUDA_KERNEL_ASSERT(condition) assert(condition)

namespace c10 {
template <typename A, typename B> struct IfSame {};
template <typename A> struct IfSame<A, A> { using type = A; };

__device__ inline unsigned short halfBits(float value) {
    unsigned short bits = 0;
#ifndef __clang__
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
#endif
    return bits;
}
__device__ inline float halfValue(unsigned short bits) {
    float value = 0;
#ifndef __clang__
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
#endif
    return value;
}
__device__ inline unsigned short bfloatBits(float value) {
    const unsigned bits = __float_as_uint(value);
    return value != value ? 0x7fc0 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}
__device__ inline float bfloatValue(unsigned short bits) { return __uint_as_float(unsigned(bits) << 16); }

// libclang needs only the layouts, and would take long over the operators.
#ifdef __clang__
#define WARPBENCH_TORCH_OPERATOR(T, op)
#else
// Arithmetic is done in float, and rounded once. With a float or a double it stays wide; with an integer it does not.
#define WARPBENCH_TORCH_OPERATOR(T, op) \
    __device__ inline T operator op(const T& a, const T& b) { return float(a) op float(b); } \
    __device__ inline T& operator op##=(T& a, const T& b) { return a = a op b; } \
    __device__ inline float operator op(T a, float b) { return float(a) op b; } \
    __device__ inline float operator op(float a, T b) { return a op float(b); } \
    __device__ inline double operator op(T a, double b) { return double(a) op b; } \
    __device__ inline double operator op(double a, T b) { return a op double(b); } \
    __device__ inline T operator op(T a, int b) { return a op T(b); } \
    __device__ inline T operator op(int a, T b) { return T(a) op b; } \
    __device__ inline T operator op(T a, int64_t b) { return a op T(b); } \
    __device__ inline T operator op(int64_t a, T b) { return T(a) op b; }
#endif
#define WARPBENCH_TORCH_FLOAT(T, Cuda, encode, decode) \
    struct alignas(2) T { \
        unsigned short x; \
        T() = default; \
        __device__ T(float value) : x(encode(value)) {} \
        __device__ operator float() const { return decode(x); } \
        template <typename U, typename = typename IfSame<U, Cuda>::type> \
        __device__ T(const U& value) : x(*reinterpret_cast<const unsigned short*>(&value)) {} \
        template <typename U, typename = typename IfSame<U, Cuda>::type> \
        __device__ operator U() const { return *reinterpret_cast<const U*>(&x); } \
    }; \
    __device__ inline T operator-(const T& a) { return -float(a); } \
    WARPBENCH_TORCH_OPERATOR(T, +) \
    WARPBENCH_TORCH_OPERATOR(T, -) \
    WARPBENCH_TORCH_OPERATOR(T, *) \
    WARPBENCH_TORCH_OPERATOR(T, /)
WARPBENCH_TORCH_FLOAT(Half, __half, halfBits, halfValue)
WARPBENCH_TORCH_FLOAT(BFloat16, __nv_bfloat16, bfloatBits, bfloatValue)
} // namespace c10

namespace at {
using c10::BFloat16;
using c10::Half;

template <typename T> struct OpMathType { using type = T; };
template <> struct OpMathType<Half> { using type = float; };
template <> struct OpMathType<BFloat16> { using type = float; };
template <typename T> using opmath_type = typename OpMathType<T>::type;
template <typename T, bool onGpu> struct AccumulateType : OpMathType<T> {};
template <bool onGpu> struct AccumulateType<int, onGpu> { using type = int64_t; };
template <typename T, bool onGpu> using acc_type = typename AccumulateType<T, onGpu>::type;

template <typename T> struct DefaultPtrTraits { typedef T* PtrType; };
template <typename T> struct RestrictPtrTraits { typedef T* __restrict__ PtrType; };

template <typename T, size_t N, template <typename> class Traits = DefaultPtrTraits, typename Index = int64_t>
struct TensorAccessor {
    T* data_;
    const Index* sizes_;
    const Index* strides_;

    __device__ Index size(Index axis) const { return sizes_[axis]; }
    __device__ Index stride(Index axis) const { return strides_[axis]; }
    __device__ T* data() const { return data_; }
    __device__ decltype(auto) operator[](Index at) const {
        if constexpr (N == 1)
            return data_[strides_[0] * at];
        else
            return TensorAccessor<T, N - 1, Traits, Index>{data_ + strides_[0] * at, sizes_ + 1, strides_ + 1};
    }
};

template <typename T, size_t N, template <typename> class Traits = DefaultPtrTraits, typename Index = int64_t>
struct GenericPackedTensorAccessor {
    T* data_;
    Index sizes_[N];
    Index strides_[N];

    __device__ Index size(Index axis) const { return sizes_[axis]; }
    __device__ Index stride(Index axis) const { return strides_[axis]; }
    __device__ T* data() const { return data_; }
    __device__ decltype(auto) operator[](Index at) const {
        return TensorAccessor<T, N, Traits, Index>{data_, sizes_, strides_}[at];
    }
};
template <typename T, size_t N, template <typename> class Traits = DefaultPtrTraits>
using PackedTensorAccessor32 = GenericPackedTensorAccessor<T, N, Traits, int32_t>;
template <typename T, size_t N, template <typename> class Traits = DefaultPtrTraits>
using PackedTensorAccessor64 = GenericPackedTensorAccessor<T, N, Traits, int64_t>;
template <typename T, size_t N, template <typename> class Traits = DefaultPtrTraits, typename Index = int64_t>
using PackedTensorAccessor = GenericPackedTensorAccessor<T, N, Traits, Index>;
} // namespace at

namespace torch { using namespace at; }

template <typename T, typename U> __device__ T gpuAtomicAdd(T* place, U value) { return atomicAdd(place, T(value)); }
template <typename T, typename U> __device__ void gpuAtomicAddNoReturn(T* place, U value) { atomicAdd(place, T(value)); }
