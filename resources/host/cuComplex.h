#pragma once

#define WARPBENCH_COMPLEX(Complex, Real, f) \
    inline Complex make_##Complex(Real real, Real imaginary) { return {real, imaginary}; } \
    inline Real cuCreal##f(Complex z) { return z.x; } \
    inline Real cuCimag##f(Complex z) { return z.y; } \
    inline Real cuCabs##f(Complex z) { return hypot##f(z.x, z.y); } \
    inline Complex cuConj##f(Complex z) { return {z.x, -z.y}; } \
    inline Complex cuCadd##f(Complex a, Complex b) { return {a.x + b.x, a.y + b.y}; } \
    inline Complex cuCsub##f(Complex a, Complex b) { return {a.x - b.x, a.y - b.y}; } \
    inline Complex cuCmul##f(Complex a, Complex b) { return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x}; }
WARPBENCH_COMPLEX(cuFloatComplex, float, f)
WARPBENCH_COMPLEX(cuDoubleComplex, double, )
inline cuComplex make_cuComplex(float real, float imaginary) { return {real, imaginary}; }
