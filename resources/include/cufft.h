// The part of cuFFT that kernels use.
#pragma once
#ifndef __clang__
#include <cuComplex.h>
#endif
typedef float cufftReal;
typedef double cufftDoubleReal;
typedef cuComplex cufftComplex;
typedef cuDoubleComplex cufftDoubleComplex;
