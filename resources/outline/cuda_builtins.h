// CUDA's built-in names. The editor's completion, signature help and hover text come from here, and so do spelling
// suggestions. NVRTC never sees this file.
#pragma once
#include "cuda_types.h"

/// This thread's position within its block, from 0 to blockDim - 1 on each axis.
extern const __device__ uint3 threadIdx;
/// This block's position within the grid, from 0 to gridDim - 1 on each axis.
extern const __device__ uint3 blockIdx;
/// The number of threads in a block, on each axis.
extern const __device__ dim3 blockDim;
/// The number of blocks in the grid, on each axis.
extern const __device__ dim3 gridDim;
/// The number of threads in a warp: 32.
extern const __device__ int warpSize;

/// Waits until every thread of the block is here, and makes their earlier writes visible to each other.
__device__ void __syncthreads();
/// A __syncthreads that returns how many threads gave a non-zero predicate.
__device__ int __syncthreads_count(int predicate);
/// A __syncthreads that returns whether all threads gave a non-zero predicate.
__device__ int __syncthreads_and(int predicate);
/// A __syncthreads that returns whether any thread gave a non-zero predicate.
__device__ int __syncthreads_or(int predicate);
/// Waits for the lanes in the mask, and makes their earlier writes visible to each other.
__device__ void __syncwarp(unsigned mask = 0xffffffff);
/// Makes this thread's earlier writes visible to the whole GPU before its later ones. It waits for nobody.
__device__ void __threadfence();
/// Makes this thread's earlier writes visible to its block before its later ones. It waits for nobody.
__device__ void __threadfence_block();
/// Makes this thread's earlier writes visible to the host and other GPUs before its later ones.
__device__ void __threadfence_system();

/// Returns the value that the lane sourceLane holds. Every lane in the mask must call it.
template <typename T> __device__ T __shfl_sync(unsigned mask, T value, int sourceLane, int width = 32);
/// Returns the value of the lane that is delta lower. The lowest lanes keep their own.
template <typename T> __device__ T __shfl_up_sync(unsigned mask, T value, unsigned delta, int width = 32);
/// Returns the value of the lane that is delta higher. The highest lanes keep their own.
template <typename T> __device__ T __shfl_down_sync(unsigned mask, T value, unsigned delta, int width = 32);
/// Returns the value of the lane whose number is this lane's XOR laneMask.
template <typename T> __device__ T __shfl_xor_sync(unsigned mask, T value, int laneMask, int width = 32);
/// Returns a bit for each lane in the mask whose predicate is non-zero.
__device__ unsigned __ballot_sync(unsigned mask, int predicate);
/// Whether the predicate is non-zero in all lanes of the mask.
__device__ int __all_sync(unsigned mask, int predicate);
/// Whether the predicate is non-zero in any lane of the mask.
__device__ int __any_sync(unsigned mask, int predicate);
/// The lanes that happen to run together at this point. It is no promise that they stay together.
__device__ unsigned __activemask();
/// Returns the lanes of the mask that hold the same value as this one. Needs sm_70.
template <typename T> __device__ unsigned __match_any_sync(unsigned mask, T value);
/// Returns the mask if all its lanes hold the same value, else 0. Needs sm_70.
template <typename T> __device__ unsigned __match_all_sync(unsigned mask, T value, int* allEqual);
/// The sum of an integer over the lanes of the mask. Needs sm_80.
__device__ int __reduce_add_sync(unsigned mask, int value);
/// The least integer among the lanes of the mask. Needs sm_80.
__device__ int __reduce_min_sync(unsigned mask, int value);
/// The greatest integer among the lanes of the mask. Needs sm_80.
__device__ int __reduce_max_sync(unsigned mask, int value);

/// Adds value to *address in one indivisible step, and returns the old value.
template <typename T, typename U> __device__ T atomicAdd(T* address, U value);
/// Subtracts value from the 32-bit integer *address in one indivisible step, and returns the old value.
template <typename T, typename U> __device__ T atomicSub(T* address, U value);
/// Stores value in *address in one indivisible step, and returns the old value.
template <typename T, typename U> __device__ T atomicExch(T* address, U value);
/// Keeps the lesser of the integer *address and value, and returns the old value.
template <typename T, typename U> __device__ T atomicMin(T* address, U value);
/// Keeps the greater of the integer *address and value, and returns the old value.
template <typename T, typename U> __device__ T atomicMax(T* address, U value);
/// ANDs value into *address in one indivisible step, and returns the old value.
template <typename T, typename U> __device__ T atomicAnd(T* address, U value);
/// ORs value into *address in one indivisible step, and returns the old value.
template <typename T, typename U> __device__ T atomicOr(T* address, U value);
/// XORs value into *address in one indivisible step, and returns the old value.
template <typename T, typename U> __device__ T atomicXor(T* address, U value);
/// Stores value if *address equals expected. Returns the old value either way.
template <typename T, typename U, typename V> __device__ T atomicCAS(T* address, U expected, V value);
/// Counts *address up, and back to 0 once it has reached limit. Returns the old value.
__device__ unsigned atomicInc(unsigned* address, unsigned limit);
/// Counts *address down, and back to limit once it has reached 0. Returns the old value.
__device__ unsigned atomicDec(unsigned* address, unsigned limit);

/// Reads through the read-only cache.
template <typename T> __device__ T __ldg(const T* address);
/// The number of bits that are set.
__device__ int __popc(unsigned x);
/// The number of zero bits above the highest set bit.
__device__ int __clz(int x);
/// The position of the lowest set bit, counted from 1; 0 if there is none.
__device__ int __ffs(int x);
/// The bits in reverse order.
__device__ unsigned __brev(unsigned x);
/// Picks four of the eight bytes of x and y, by the four lowest nibbles of selector.
__device__ unsigned __byte_perm(unsigned x, unsigned y, unsigned selector);
/// The upper 32 bits of the product.
__device__ unsigned __umulhi(unsigned x, unsigned y);
/// The dot product of four signed bytes, plus c.
__device__ int __dp4a(int a, int b, int c);
/// The same bits, seen as an int.
__device__ int __float_as_int(float x);
/// The same bits, seen as an unsigned.
__device__ unsigned __float_as_uint(float x);
/// The same bits, seen as a float.
__device__ float __int_as_float(int x);
/// Rounds to the nearest int, ties to even.
__device__ int __float2int_rn(float x);
/// Rounds to half precision. Needs cuda_fp16.h.
__host__ __device__ __half __float2half(float x);
/// Widens from half precision. Needs cuda_fp16.h.
__host__ __device__ float __half2float(__half x);

/// The lesser of two numbers.
template <typename T, typename U> __host__ __device__ auto min(T a, U b) -> decltype(a + b);
/// The greater of two numbers.
template <typename T, typename U> __host__ __device__ auto max(T a, U b) -> decltype(a + b);
/// The lesser of two floats. A NaN loses.
__host__ __device__ float fminf(float a, float b);
/// The greater of two floats. A NaN loses.
__host__ __device__ float fmaxf(float a, float b);
/// The absolute value.
__host__ __device__ float fabsf(float x);
/// a * b + c, rounded once.
__host__ __device__ float fmaf(float a, float b, float c);
/// The square root, correctly rounded.
__host__ __device__ float sqrtf(float x);
/// 1 / sqrt(x), within 2 ulp.
__host__ __device__ float rsqrtf(float x);
/// e to the power of x, within 2 ulp.
__host__ __device__ float expf(float x);
/// The natural logarithm, within 1 ulp.
__host__ __device__ float logf(float x);
/// The logarithm to base 2, within 1 ulp.
__host__ __device__ float log2f(float x);
/// x to the power of y. For a square, x * x is much faster.
__host__ __device__ float powf(float x, float y);
/// The sine of an angle in radians, within 2 ulp.
__host__ __device__ float sinf(float x);
/// The cosine of an angle in radians, within 2 ulp.
__host__ __device__ float cosf(float x);
/// The hyperbolic tangent, within 2 ulp.
__host__ __device__ float tanhf(float x);
/// The angle of the point (x, y), from -pi to pi.
__host__ __device__ float atan2f(float y, float x);
/// Rounds down.
__host__ __device__ float floorf(float x);
/// Rounds up.
__host__ __device__ float ceilf(float x);
/// The remainder of x / y, with the sign of x.
__host__ __device__ float fmodf(float x, float y);
/// A fast, less exact expf.
__device__ float __expf(float x);
/// A fast, less exact logf.
__device__ float __logf(float x);
/// A fast sinf, good between -pi and pi.
__device__ float __sinf(float x);
/// A fast cosf, good between -pi and pi.
__device__ float __cosf(float x);
/// A fast, less exact x / y.
__device__ float __fdividef(float x, float y);
/// Clamps to the range from 0 to 1.
__device__ float __saturatef(float x);

/// Prints to the Output pane. Threads print in no particular order.
__host__ __device__ int printf(const char* format, ...);
/// This multiprocessor's cycle counter.
__device__ long long clock64();
/// Lets the thread rest for about this many nanoseconds. Needs sm_70.
__device__ void __nanosleep(unsigned nanoseconds);
/// Ends the kernel with an error.
__device__ void __trap();
