#include "core/support/SmallFloat.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace wb {
namespace {
constexpr int doubleFractionBits = 52;
constexpr int doubleBias = 1023;

bool roundsAway(Rounding rounding, bool negative, uint64_t kept, uint64_t dropped, uint64_t half) {
    switch (rounding) {
    case Rounding::Nearest: return dropped > half || (dropped == half && (kept & 1) != 0);
    case Rounding::NearestAway: return dropped >= half;
    case Rounding::Down: return dropped != 0 && negative;
    case Rounding::Up: return dropped != 0 && !negative;
    default: return false;
    }
}
} // namespace

double FloatFormat::decode(uint32_t bits) const {
    const uint32_t topExponent = (1U << exponentBits) - 1;
    const uint32_t fractionMask = (1U << fractionBits) - 1;
    const uint32_t exponent = (bits >> fractionBits) & topExponent;
    const uint32_t fraction = bits & fractionMask;
    const double sign = (bits >> (exponentBits + fractionBits) & 1) != 0 ? -1 : 1;
    if (exponent == topExponent && (hasInfinity || fraction == fractionMask))
        return fraction == 0 ? sign * HUGE_VAL : std::numeric_limits<double>::quiet_NaN();
    const int scale = int(std::max(exponent, 1U)) - int(topExponent / 2) - fractionBits;
    const uint32_t significand = exponent == 0 ? fraction : fraction | (1U << fractionBits);
    return sign * significand * std::bit_cast<double>(uint64_t(scale + doubleBias) << doubleFractionBits);
}

uint32_t FloatFormat::encode(double value, Rounding rounding, bool saturate) const {
    const uint32_t signBit = 1U << (exponentBits + fractionBits);
    if (std::isnan(value))
        return signBit - 1;
    const bool negative = std::signbit(value);
    const uint32_t sign = negative ? signBit : 0;
    const uint32_t beyond = hasInfinity ? signBit - (1U << fractionBits) : signBit - 1;
    if (value == 0)
        return sign;
    if (std::isinf(value))
        return sign | (saturate ? beyond - 1 : beyond);

    const auto bits = std::bit_cast<uint64_t>(std::fabs(value));
    const int exponent = int(bits >> doubleFractionBits) - doubleBias + (1 << (exponentBits - 1)) - 1;
    const uint64_t leadingOne = uint64_t(1) << doubleFractionBits;
    const uint64_t significand = leadingOne | (bits & (leadingOne - 1));
    const int shift = std::min(doubleFractionBits - fractionBits + std::max(1 - exponent, 0), 62);
    const uint64_t half = uint64_t(1) << (shift - 1);
    // The leading one of a normal number carries into the exponent, and so does a fraction that rounds up.
    uint64_t magnitude = (uint64_t(std::max(exponent - 1, 0)) << fractionBits) + (significand >> shift);
    magnitude += roundsAway(rounding, negative, magnitude, significand & (2 * half - 1), half);
    if (magnitude >= beyond)
        magnitude = !saturate && roundsAway(rounding, negative, 0, 2, 1) ? beyond : beyond - 1;
    return sign | uint32_t(magnitude);
}
} // namespace wb
