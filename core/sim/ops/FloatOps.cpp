#include <bit>
#include <cmath>
#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/sim/ops/FloatOps.cpp"
#include <hwy/foreach_target.h>

#include "core/sim/ops/Lanewise-inl.h"

HWY_BEFORE_NAMESPACE();
namespace wb::sim::HWY_NAMESPACE {
template <typename T>
using BitsOf = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;

// Single-precision instructions give one NaN only. Double precision passes a NaN on, as the host does.
template <typename T>
HWY_INLINE T canonical(T value) {
    if constexpr (sizeof(T) == 4)
        return std::isnan(value) ? std::bit_cast<float>(0x7fffffff) : value;
    return value;
}

// A NaN loses to a number, and -0 is less than +0.
template <bool isMax, typename T>
HWY_INLINE T extreme(T a, T b) {
    const auto bitsA = std::bit_cast<BitsOf<T>>(a);
    const auto bitsB = std::bit_cast<BitsOf<T>>(b);
    const T tie = std::bit_cast<T>(isMax ? bitsA & bitsB : bitsA | bitsB);
    const T ordered = (isMax ? b > a : b < a) ? b : a;
    return canonical(a == b ? tie : std::isnan(a) ? b : ordered);
}

// Saturates. NaN gives 0 from float to 32 bits, and else only the top bit.
template <typename Integer, typename T>
HWY_INLINE Integer truncated(T a) {
    using Limits = std::numeric_limits<Integer>;
    constexpr T beyond = 2 * T(Integer(1) << (Limits::digits - 1));
    constexpr auto forNan =
        Integer(sizeof(T) == 4 && sizeof(Integer) == 4 ? 0 : uint64_t(1) << (sizeof(Integer) * 8 - 1));
    const T notBelow = a > T(Limits::min()) ? a : T(Limits::min());
    const auto inRange = Integer(notBelow < beyond ? notBelow : 0);
    return std::isnan(a) ? forNan : a >= beyond ? Limits::max() : inRange;
}

// A Taylor series in double precision: unlike the library's exp2, it vectorizes.
HWY_INLINE float powerOfTwo(float exponent) {
    const float notBelow = exponent > -160 ? exponent : -160;
    const double x = notBelow < 130 ? notBelow : 130;
    constexpr double rounder = 0x1.8p52;
    const double shifted = x + rounder;
    const double r = (x - (shifted - rounder)) * 0.6931471805599453;
    const double series =
        1 + r * (1 + r * (1. / 2 +
                          r * (1. / 6 +
                               r * (1. / 24 + r * (1. / 120 + r * (1. / 720 + r * (1. / 5040 + r * (1. / 40320))))))));
    const auto scale = std::bit_cast<double>((std::bit_cast<uint64_t>(shifted) + 1023) << 52);
    return canonical(exponent == exponent ? float(series * scale) : exponent);
}

template <typename T>
void addArithmetic(const Entries& add) {
    add.vector("add", [](T a, T b) { return canonical(a + b); });
    add.vector("sub", [](T a, T b) { return canonical(a - b); });
    add.vector("mul", [](T a, T b) { return canonical(a * b); });
    add.vector("fma mad", [](T a, T b, T c) { return canonical(std::fma(a, b, c)); });
    add.vector("fma.subtract", [](T a, T b, T c) { return canonical(std::fma(a, b, -c)); });
    add.vector("fma.negated", [](T a, T b, T c) { return canonical(std::fma(-a, b, c)); });
    add.vector("fma.negated.subtract", [](T a, T b, T c) { return canonical(std::fma(-a, b, -c)); });
    add.vector("div div.full", [](T a, T b) { return canonical(a / b); });
    add.vector("rcp rcp.approx", [](T a) { return canonical(1 / a); });
    add.vector("sqrt sqrt.approx", [](T a) { return canonical(std::sqrt(a)); });
    add.vector("rsqrt.approx", [](T a) { return canonical(1 / std::sqrt(a)); });
    add.vector("neg", [](T a) { return canonical(-a); });
    add.vector("abs", [](T a) { return canonical(std::fabs(a)); });
    add.vector("copysign", [](T sign, T magnitude) { return std::copysign(magnitude, sign); });
    add.vector("min", [](T a, T b) { return extreme<false>(a, b); });
    add.vector("max", [](T a, T b) { return extreme<true>(a, b); });
    add.vector("saturate", [](T a) { return a > 1 ? 1 : a > 0 ? a : 0; });
    add.vector("flush", [](T a) { return std::fabs(a) < std::numeric_limits<T>::min() ? std::copysign(T(0), a) : a; });
    add.vector("round.rni", [](T a) { return canonical(std::nearbyint(a)); });
    add.vector("round.rzi", [](T a) { return canonical(std::trunc(a)); });
    add.vector("round.rmi", [](T a) { return canonical(std::floor(a)); });
    add.vector("round.rpi", [](T a) { return canonical(std::ceil(a)); });
    add.vector("to.s32", [](T a) { return truncated<int32_t>(a); });
    add.vector("to.u32", [](T a) { return truncated<uint32_t>(a); });
    add.scalar("to.s64", [](T a) { return truncated<int64_t>(a); });
    add.scalar("to.u64", [](T a) { return truncated<uint64_t>(a); });
    add.vector("from.s32", [](int32_t a) { return T(a); });
    // A conversion in two halves would turn 0 into -0 when rounding down.
    add.vector("from.u32", [](uint32_t a) { return std::fabs(T(a)); });
    add.scalar("from.s64", [](int64_t a) { return T(a); });
    add.scalar("from.u64", [](uint64_t a) {
        const volatile auto exact = static_cast<long double>(a); // or Clang merges the two conversions
        return T(exact);
    });
}

template <typename T>
void addComparisons(const Entries& add) {
    add.vector("setp.eq", [](T a, T b) { return a == b; });
    add.vector("setp.ne", [](T a, T b) { return a < b || a > b; });
    add.vector("setp.lt", [](T a, T b) { return a < b; });
    add.vector("setp.le", [](T a, T b) { return a <= b; });
    add.vector("setp.gt", [](T a, T b) { return a > b; });
    add.vector("setp.ge", [](T a, T b) { return a >= b; });
    add.vector("setp.equ", [](T a, T b) { return !(a < b || a > b); });
    add.vector("setp.neu", [](T a, T b) { return a != b; });
    add.vector("setp.ltu", [](T a, T b) { return !(a >= b); });
    add.vector("setp.leu", [](T a, T b) { return !(a > b); });
    add.vector("setp.gtu", [](T a, T b) { return !(a <= b); });
    add.vector("setp.geu", [](T a, T b) { return !(a < b); });
    add.vector("setp.num", [](T a, T b) { return !std::isunordered(a, b); });
    add.vector("setp.nan", [](T a, T b) { return std::isunordered(a, b); });
    add.scalar("testp.finite", [](T a) { return std::isfinite(a); });
    add.scalar("testp.infinite", [](T a) { return std::isinf(a); });
    add.scalar("testp.number", [](T a) { return !std::isnan(a); });
    add.scalar("testp.notanumber", [](T a) { return std::isnan(a); });
    add.scalar("testp.normal", [](T a) { return std::isnormal(a) || a == 0; });
    add.scalar("testp.subnormal", [](T a) { return std::fpclassify(a) == FP_SUBNORMAL; });
}

void addFloats(OpTable& table) {
    const Entries add(table, "f32");
    addArithmetic<float>(add);
    addComparisons<float>(add);
    addArithmetic<double>({table, "f64"});
    addComparisons<double>({table, "f64"});
    add.vector("from.f64", [](double a) { return float(a); });
    add.vector("to.f64", [](float a) { return double(a); });
    add.vector("canonical", [](float a) { return canonical(a); });
    add.vector("div.approx",
               [](float a, float b) { return canonical(std::fabs(b) > 0x1p126F ? a * std::copysign(0.F, b) : a / b); });
    add.vector("ex2.approx", [](float a) { return powerOfTwo(a); });
    add.scalar("lg2.approx", [](float a) { return canonical(std::log2(a)); });
    add.scalar("sin.approx", [](float a) { return canonical(std::sin(a)); });
    add.scalar("cos.approx", [](float a) { return canonical(std::cos(a)); });
    add.scalar("tanh.approx", [](float a) { return canonical(std::tanh(a)); });
}
} // namespace wb::sim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wb::sim {
HWY_EXPORT(addFloats);

void addFloatOps(OpTable& table) {
    HWY_DYNAMIC_DISPATCH(addFloats)(table);
}
} // namespace wb::sim
#endif
