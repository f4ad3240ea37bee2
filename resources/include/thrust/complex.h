// The real header needs the host's streams. libcu++ has the same type and functions.
#pragma once
#ifndef WARPBENCH_OUTLINE
#include <cuda/std/complex>
namespace thrust {
using ::cuda::std::abs, ::cuda::std::arg, ::cuda::std::complex, ::cuda::std::conj, ::cuda::std::norm, ::cuda::std::polar;
using ::cuda::std::cos, ::cuda::std::exp, ::cuda::std::log, ::cuda::std::pow, ::cuda::std::sin, ::cuda::std::sqrt;
} // namespace thrust
#endif
