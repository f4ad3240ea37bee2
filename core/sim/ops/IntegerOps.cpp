#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/sim/ops/IntegerOps.cpp"
#include <hwy/foreach_target.h>

#include "core/sim/ops/Lanewise-inl.h"

HWY_BEFORE_NAMESPACE();
namespace wb::sim::HWY_NAMESPACE {
template <typename T>
using Doubled = std::conditional_t<sizeof(T) == 8, std::conditional_t<std::is_signed_v<T>, __int128_t, __uint128_t>,
                                   std::conditional_t<std::is_signed_v<T>, int64_t, uint64_t>>;

// Doubles divide 32-bit integers exactly, and they have vector instructions. Division by zero gives all ones.
template <typename T>
HWY_INLINE T quotient(T a, T b) {
    using Unsigned = std::make_unsigned_t<T>;
    const bool isMinusOne = std::is_signed_v<T> && b == T(-1);
    const T divisor = b == 0 || isMinusOne ? 1 : b;
    const T exact = sizeof(T) == 4 ? T(double(a) / double(divisor)) : a / divisor;
    return b == 0 ? T(-1) : isMinusOne ? T(0 - Unsigned(a)) : exact;
}

// Unsigned arithmetic wraps as the hardware does, whatever the sign of the PTX type.
template <typename T>
void addSignless(const Entries& add) {
    constexpr uint32_t bits = sizeof(T) * 8;
    add.vector("mov", [](T a) { return a; });
    add.vector("add", [](T a, T b) { return a + b; });
    add.vector("sub", [](T a, T b) { return a - b; });
    add.vector("mul.lo", [](T a, T b) { return a * b; });
    add.vector("mad.lo", [](T a, T b, T c) { return a * b + c; });
    add.vector("neg", [](T a) { return 0 - a; });
    add.vector("abs", [](T a) { return std::make_signed_t<T>(a) < 0 ? 0 - a : a; });
    add.vector("and", [](T a, T b) { return a & b; });
    add.vector("or", [](T a, T b) { return a | b; });
    add.vector("xor", [](T a, T b) { return a ^ b; });
    add.vector("not", [](T a) { return ~a; });
    add.vector("cnot", [](T a) { return T(a == 0); });
    add.vector("shl", [](T a, uint32_t by) { return T(by) < bits ? a << (T(by) % bits) : 0; });
    add.vector("selp", [](T a, T b, bool first) { return first ? a : b; });
    add.vector("setp.eq", [](T a, T b) { return a == b; });
    add.vector("setp.ne", [](T a, T b) { return a != b; });
}

template <typename T>
void addSigned(const Entries& add) {
    using Unsigned = std::make_unsigned_t<T>;
    constexpr uint32_t bits = sizeof(T) * 8;
    constexpr auto high = [](T a, T b) { return T(Doubled<T>(a) * b >> bits); };
    constexpr auto divide = [](T a, T b) { return quotient(a, b); };
    constexpr auto remainder = [](T a, T b) {
        return b == 0 ? T(-1) : T(Unsigned(a) - Unsigned(quotient(a, b)) * Unsigned(b));
    };
    if constexpr (sizeof(T) == 4) {
        add.vector("mul.hi", high);
        add.vector("div", divide);
        add.vector("rem", remainder);
        add.vector("mul.wide", [](T a, T b) { return Doubled<T>(a) * b; });
        add.vector("mad.wide", [](T a, T b, uint64_t c) { return uint64_t(Doubled<T>(a) * b) + c; });
        add.vector("widen", [](T a) { return Doubled<T>(a); });
    } else {
        add.scalar("mul.hi", high);
        add.scalar("div", divide);
        add.scalar("rem", remainder);
    }
    add.vector("min", [](T a, T b) { return a < b ? a : b; });
    add.vector("max", [](T a, T b) { return a < b ? b : a; });
    add.vector("shr", [](T a, uint32_t by) {
        const T shifted = a >> (Unsigned(by) < bits ? Unsigned(by) : bits - 1);
        return std::is_signed_v<T> || Unsigned(by) < bits ? shifted : 0;
    });
    add.vector("setp.lt setp.lo", [](T a, T b) { return a < b; });
    add.vector("setp.le setp.ls", [](T a, T b) { return a <= b; });
    add.vector("setp.gt setp.hi", [](T a, T b) { return a > b; });
    add.vector("setp.ge setp.hs", [](T a, T b) { return a >= b; });
}

void addIntegers(OpTable& table) {
    addSignless<uint32_t>({table, "b32 s32 u32 pred"});
    addSignless<uint64_t>({table, "b64 s64 u64"});
    addSigned<int32_t>({table, "s32"});
    addSigned<uint32_t>({table, "u32 b32"});
    addSigned<int64_t>({table, "s64"});
    addSigned<uint64_t>({table, "u64 b64"});

    const Entries add(table, "");
    add.vector("extend.s8", [](int8_t a) { return a; });
    add.vector("extend.u8 extend.b8", [](uint8_t a) { return a; });
    add.vector("extend.s16", [](int16_t a) { return a; });
    add.vector("extend.u16 extend.b16", [](uint16_t a) { return a; });
    add.vector("low", [](uint64_t a) { return uint32_t(a); });
    add.vector("high", [](uint64_t a) { return uint32_t(a >> 32); });
    add.vector("join.b32", [](uint32_t low, uint32_t high) { return uint64_t(high) << 32 | low; });
    add.vector("join.b16", [](uint32_t low, uint32_t high) { return high << 16 | (low & 0xffff); });
    add.vector("join.b8", [](uint32_t low, uint32_t high) { return (high & 0xff) << 8 | (low & 0xff); });
    add.vector("shf.l.wrap.b32",
               [](uint32_t low, uint32_t high, uint32_t by) { return high << (by % 32) | low >> 1 >> (31 - by % 32); });
    add.vector("shf.r.wrap.b32",
               [](uint32_t low, uint32_t high, uint32_t by) { return low >> (by % 32) | high << 1 << (31 - by % 32); });
}
} // namespace wb::sim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wb::sim {
HWY_EXPORT(addIntegers);

void addIntegerOps(OpTable& table) {
    HWY_DYNAMIC_DISPATCH(addIntegers)(table);
}
} // namespace wb::sim
#endif
