// half, bfloat16, tf32 and the 8-bit floats. Arithmetic is done in double precision and rounded once.
#include "core/sim/ops/SmallFloatOps.h"

#include "core/sim/ops/Lanewise-inl.h"
#include "core/sim/ops/Modifiers.h"

#include <cmath>

namespace wb::sim {
namespace {
thread_local bool hasOverflowedHalf = false;

const FloatFormat& formatOf(const SmallFloatMode& mode) {
    static constexpr std::array formats{halfFormat, bfloat16Format, tensorFloatFormat, e4m3Format, e5m2Format};
    return formats[mode.format];
}

uint32_t flushed(uint32_t bits, const SmallFloatMode& mode) {
    const FloatFormat& format = formatOf(mode);
    const uint32_t fraction = (1U << format.fractionBits) - 1;
    const bool isSubnormal = (bits >> format.fractionBits) % (1U << format.exponentBits) == 0;
    return mode.flushes && isSubnormal ? bits & ~fraction : bits;
}

double decoded(uint32_t bits, uint64_t modifiers) {
    const auto mode = unpack<SmallFloatMode>(modifiers);
    return formatOf(mode).decode(flushed(bits, mode));
}

uint32_t encoded(double value, uint64_t modifiers) {
    const auto mode = unpack<SmallFloatMode>(modifiers);
    if (mode.saturates)
        value = value > 0 ? std::min(value, 1.0) : 0;
    if (mode.rectifies && value <= 0)
        value = 0;
    const FloatFormat& format = formatOf(mode);
    // .ftz drops what is below the least normal number at full precision, even if a subnormal would round up to it.
    if (mode.flushes &&
        std::fabs(format.decode(format.encode(2 * value))) < 2 * format.decode(1U << format.fractionBits))
        value = std::copysign(0.0, value);
    const uint32_t bits = format.encode(value, Rounding(mode.rounding), mode.staysFinite);
    if ((bits & 0x7fff) == 0x7c00 && mode.format == SmallFloatMode::Half && std::isfinite(value)) [[unlikely]]
        hasOverflowedHalf = true;
    return bits;
}

// Unlike all other instructions, a conversion from double keeps the sign and the top bits of a NaN.
uint32_t encodedFromDouble(double value, uint64_t modifiers) {
    const auto mode = unpack<SmallFloatMode>(modifiers);
    if (!std::isnan(value) || mode.saturates)
        return encoded(value, modifiers);
    const int fractionBits = formatOf(mode).fractionBits;
    const auto payload = uint32_t(std::bit_cast<uint64_t>(value) >> (52 - fractionBits)) % (1U << fractionBits);
    return formatOf(mode).encode(std::copysign(HUGE_VAL, value)) | 1U << (fractionBits - 1) | payload;
}

// Rounds to odd: an inexact sum gets its lowest bit set, so that rounding it again is as good as rounding once.
double stickySum(double a, double b) {
    const double sum = a + b;
    const double fromB = sum - a;
    const double error = (a - (sum - fromB)) + (b - fromB);
    if (!std::isfinite(sum) || error == 0 || std::bit_cast<uint64_t>(sum) % 2 == 1)
        return sum;
    return std::nextafter(sum, error > 0 ? HUGE_VAL : -HUGE_VAL);
}

double stickyDouble(uint64_t magnitude) {
    return stickySum(double(magnitude >> 32) * 0x1p32, double(uint32_t(magnitude)));
}
} // namespace

bool takeHalfOverflow() {
    return std::exchange(hasOverflowedHalf, false);
}

void addSmallFloatOps(OpTable& table) {
    const HWY_NAMESPACE::Entries add(table, "");
    add.scalar("small.decode", [](uint32_t a, uint64_t mode) {
        const double value = decoded(a, mode);
        return std::isnan(value) ? std::bit_cast<float>(0x7fffffff) : float(value);
    });
    add.scalar("small.encode.f32", [](float a, uint64_t mode) { return encoded(a, mode); });
    add.scalar("small.encode.f64", [](double a, uint64_t mode) { return encodedFromDouble(a, mode); });
    add.scalar("small.fma", [](uint32_t a, uint32_t b, uint32_t c, uint64_t mode) {
        return encoded(stickySum(decoded(a, mode) * decoded(b, mode), decoded(c, mode)), mode);
    });
    add.scalar("small.add", [](uint32_t a, uint32_t b, uint64_t mode) {
        return encoded(stickySum(decoded(a, mode), decoded(b, mode)), mode);
    });
    add.scalar("small.sub", [](uint32_t a, uint32_t b, uint64_t mode) {
        return encoded(stickySum(decoded(a, mode), -decoded(b, mode)), mode);
    });
    add.scalar("small.mul", [](uint32_t a, uint32_t b, uint64_t mode) {
        return encoded(decoded(a, mode) * decoded(b, mode), mode);
    });
    add.scalar("sticky.u64", [](uint64_t a) { return stickyDouble(a); });
    add.scalar("sticky.s64",
               [](int64_t a) { return a < 0 ? -stickyDouble(0 - uint64_t(a)) : stickyDouble(uint64_t(a)); });
}
} // namespace wb::sim
