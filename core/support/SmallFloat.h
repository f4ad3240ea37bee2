#pragma once
#include <cstdint>

namespace wb {
enum class Rounding : uint32_t { Nearest, Zero, Down, Up, NearestAway };

/// A binary floating-point format narrower than float.
struct FloatFormat {
    int exponentBits = 0;
    int fractionBits = 0;
    bool hasInfinity = true; ///< Without it, the top exponent holds numbers, and only all ones is NaN.

    double decode(uint32_t bits) const;
    /// NaN becomes all ones but the sign, as on the GPU. `saturate` turns overflow into the largest finite value.
    uint32_t encode(double value, Rounding rounding = Rounding::Nearest, bool saturate = false) const;
};

inline constexpr FloatFormat halfFormat{5, 10};
inline constexpr FloatFormat bfloat16Format{8, 7};
inline constexpr FloatFormat tensorFloatFormat{8, 10};
inline constexpr FloatFormat e5m2Format{5, 2};
inline constexpr FloatFormat e4m3Format{4, 3, false};
} // namespace wb
