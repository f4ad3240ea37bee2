// CUDA's plain data types, with their real sizes and alignments. The outline and the host half both use them.
#pragma once

#define WARPBENCH_VECTORS(name, T) \
    struct name##1 { T x; }; \
    struct __align__(2 * sizeof(T)) name##2 { T x, y; }; \
    struct name##3 { T x, y, z; }; \
    struct __align__(sizeof(T) > 4 ? 16 : 4 * sizeof(T)) name##4 { T x, y, z, w; }; \
    __host__ __device__ inline name##2 make_##name##2(T x, T y) { return {x, y}; } \
    __host__ __device__ inline name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; } \
    __host__ __device__ inline name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
WARPBENCH_VECTORS(char, signed char)
WARPBENCH_VECTORS(uchar, unsigned char)
WARPBENCH_VECTORS(short, short)
WARPBENCH_VECTORS(ushort, unsigned short)
WARPBENCH_VECTORS(int, int)
WARPBENCH_VECTORS(uint, unsigned)
WARPBENCH_VECTORS(long, long)
WARPBENCH_VECTORS(ulong, unsigned long)
WARPBENCH_VECTORS(longlong, long long)
WARPBENCH_VECTORS(ulonglong, unsigned long long)
WARPBENCH_VECTORS(float, float)
WARPBENCH_VECTORS(double, double)
#define WARPBENCH_WIDE_VECTORS(name, T) \
    struct __align__(16) name##4_16a { T x, y, z, w; }; \
    struct __align__(32) name##4_32a { T x, y, z, w; };
WARPBENCH_WIDE_VECTORS(long, long)
WARPBENCH_WIDE_VECTORS(ulong, unsigned long)
WARPBENCH_WIDE_VECTORS(longlong, long long)
WARPBENCH_WIDE_VECTORS(ulonglong, unsigned long long)
WARPBENCH_WIDE_VECTORS(double, double)

struct dim3 {
    unsigned x, y, z;
    __host__ __device__ constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
    __host__ __device__ constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
};

typedef float2 cuFloatComplex, cuComplex, cufftComplex;
typedef double2 cuDoubleComplex, cufftDoubleComplex;
typedef unsigned long long cudaTextureObject_t, cudaSurfaceObject_t;

typedef struct curandStateXORWOW { unsigned long long words[6]; } curandState, curandState_t, curandStateXORWOW_t;
typedef struct curandStatePhilox4_32_10 { uint4 words[4]; } curandStatePhilox4_32_10_t;
typedef struct curandStateMRG32k3a { unsigned long long words[6]; } curandStateMRG32k3a_t;
typedef struct curandStateSobol32 { unsigned words[35]; } curandStateSobol32_t;
typedef struct curandStateScrambledSobol32 { unsigned words[35]; } curandStateScrambledSobol32_t;
typedef struct curandStateSobol64 { unsigned long long words[67]; } curandStateSobol64_t;
typedef struct curandStateScrambledSobol64 { unsigned long long words[67]; } curandStateScrambledSobol64_t;
