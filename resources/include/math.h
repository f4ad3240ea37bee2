// NVRTC has the functions built in. It lacks the constants and the names in std.
#pragma once
#define M_E 2.718281828459045
#define M_LOG2E 1.4426950408889634
#define M_LOG10E 0.4342944819032518
#define M_LN2 0.6931471805599453
#define M_LN10 2.302585092994046
#define M_PI 3.141592653589793
#define M_PI_2 1.5707963267948966
#define M_PI_4 0.7853981633974483
#define M_1_PI 0.3183098861837907
#define M_2_PI 0.6366197723675814
#define M_2_SQRTPI 1.1283791670955126
#define M_SQRT2 1.4142135623730951
#define M_SQRT1_2 0.7071067811865476
#if defined(__clang__) || __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1203
#define INFINITY (__builtin_bit_cast(float, 0x7f800000))
#define NAN (__builtin_bit_cast(float, 0x7fc00000))
#else
#pragma nv_diag_suppress 39 // the division by zero is meant
#define INFINITY (1.0f / 0.0f)
#define NAN (0.0f / 0.0f)
#endif
#define HUGE_VALF INFINITY
#define HUGE_VAL ((double)INFINITY)
#define MAXFLOAT 3.40282346638528859812e+38F
#define RAND_MAX 2147483647

#ifndef __clang__
// As in C++: with an integer among the arguments, or a float and a double, the work is done in double.
namespace __wb {
template <typename T, typename = void> struct Promoted {};
template <typename T> struct Promoted<T, decltype(void(T(1) % 1), void(static_cast<T>(0.5)))> { using type = double; };
template <> struct Promoted<float> { using type = float; };
template <> struct Promoted<double> { using type = double; };
template <typename T, bool isClass = __is_class(T)> struct Builtin : Promoted<T> {};
template <typename T> struct Builtin<T, true> {};
template <typename A, typename B = A>
using Common = decltype(typename Builtin<A>::type() + typename Builtin<B>::type());
__device__ inline float power(float base, float exponent) { return powf(base, exponent); }
__device__ inline double power(double base, double exponent) { return pow(base, exponent); }
} // namespace __wb

#define WARPBENCH_PROMOTE_1(name) \
    template <typename T> __device__ inline __wb::Common<T> name(T x) { return name(double(x)); }
#define WARPBENCH_PROMOTE_2(name) \
    template <typename A, typename B> __device__ inline __wb::Common<A, B> name(A x, B y) { return name(double(x), double(y)); }
WARPBENCH_PROMOTE_1(sqrt) WARPBENCH_PROMOTE_1(cbrt) WARPBENCH_PROMOTE_1(exp) WARPBENCH_PROMOTE_1(exp2)
WARPBENCH_PROMOTE_1(log) WARPBENCH_PROMOTE_1(log2) WARPBENCH_PROMOTE_1(log10) WARPBENCH_PROMOTE_1(fabs)
WARPBENCH_PROMOTE_1(sin) WARPBENCH_PROMOTE_1(cos) WARPBENCH_PROMOTE_1(tan) WARPBENCH_PROMOTE_1(tanh)
WARPBENCH_PROMOTE_1(asin) WARPBENCH_PROMOTE_1(acos) WARPBENCH_PROMOTE_1(atan) WARPBENCH_PROMOTE_1(erf)
WARPBENCH_PROMOTE_1(ceil) WARPBENCH_PROMOTE_1(floor) WARPBENCH_PROMOTE_1(round) WARPBENCH_PROMOTE_1(trunc)
WARPBENCH_PROMOTE_1(tgamma) WARPBENCH_PROMOTE_1(lgamma)
WARPBENCH_PROMOTE_2(atan2) WARPBENCH_PROMOTE_2(hypot) WARPBENCH_PROMOTE_2(fmod) WARPBENCH_PROMOTE_2(copysign)
WARPBENCH_PROMOTE_2(fmin) WARPBENCH_PROMOTE_2(fmax) WARPBENCH_PROMOTE_2(fdim) WARPBENCH_PROMOTE_2(remainder)

// NVRTC has a pow(float, int) that works in float, and no overload can displace it. So the name is another's.
#define pow __wb_pow
__device__ inline float pow(float base, float exponent) { return __wb::power(base, exponent); }
__device__ inline double pow(double base, double exponent) { return __wb::power(base, exponent); }
WARPBENCH_PROMOTE_2(pow)
#endif

namespace std {
#ifndef __clang__
using ::abs;
using ::acos;
using ::acosh;
using ::asin;
using ::asinh;
using ::atan;
using ::atan2;
using ::atanh;
using ::cbrt;
using ::ceil;
using ::copysign;
using ::cos;
using ::cosh;
using ::erf;
using ::erfc;
using ::exp;
using ::exp2;
using ::expm1;
using ::fabs;
using ::fdim;
using ::floor;
using ::fma;
using ::fmax;
using ::fmin;
using ::fmod;
using ::frexp;
using ::hypot;
using ::ilogb;
using ::ldexp;
using ::lgamma;
using ::llrint;
using ::llround;
using ::log;
using ::log10;
using ::log1p;
using ::log2;
using ::logb;
using ::lrint;
using ::lround;
using ::modf;
using ::nearbyint;
using ::nextafter;
using ::pow;
using ::remainder;
using ::remquo;
using ::rint;
using ::round;
using ::scalbn;
using ::sin;
using ::sinh;
using ::sqrt;
using ::tan;
using ::tanh;
using ::tgamma;
using ::trunc;
using ::isfinite;
using ::isinf;
using ::isnan;
using ::signbit;
using ::labs;
using ::llabs;
using ::ceilf;
using ::cosf;
using ::expf;
using ::fabsf;
using ::floorf;
using ::fmaxf;
using ::fminf;
using ::fmodf;
using ::logf;
using ::powf;
using ::sinf;
using ::sqrtf;
using ::tanf;
using ::tanhf;
using ::printf;
using ::malloc;
using ::free;
using ::memcpy;
using ::memset;
#endif
} // namespace std
