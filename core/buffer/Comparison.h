#pragma once
#include "core/buffer/Buffer.h"

namespace wb {
/// Two values agree if |actual - expected| <= absolute + relative * |expected|, or if both are NaN.
struct Tolerance {
    double relative = 0;
    double absolute = 0;
};

struct Comparison {
    uint64_t differing = 0; ///< Elements. One that was never written differs from any that was.
    uint64_t worstElement = 0;
    size_t worstField = 0;
    double worstDifference = 0;
};

Result<> checkComparable(const Buffer& actual, const Buffer& expected);
Result<Comparison> compare(const Buffer& actual, const Buffer& expected, const Tolerance& tolerance);
/// "3 of 700 elements differ. The worst is out[12]: 0.5 instead of 0.25."
std::string describe(const Comparison& comparison, const Buffer& actual, const Buffer& expected);
} // namespace wb
