// What host code does with half precision: store it, and convert it.
#pragma once

struct __half {
    _Float16 value;
    __half() = default;
    template <typename T, typename = decltype(_Float16(T()))> __half(T number) : value(_Float16(number)) {}
    operator float() const { return value; }
};
struct __align__(4) __half2 { __half x, y; };
typedef __half half, nv_half;
typedef __half2 half2, nv_half2;

inline __half __float2half(float x) { return x; }
inline __half __float2half_rn(float x) { return x; }
inline __half __double2half(double x) { return x; }
inline float __half2float(__half x) { return x; }
inline __half2 __floats2half2_rn(float x, float y) { return {x, y}; }
inline __half2 __float2half2_rn(float x) { return {x, x}; }
inline __half2 make_half2(__half x, __half y) { return {x, y}; }
inline float2 __half22float2(__half2 pair) { return {pair.x, pair.y}; }
