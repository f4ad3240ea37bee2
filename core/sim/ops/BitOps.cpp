// The less common integer instructions: bit fields, byte permutes, dot products, 24-bit products and carries.
#include "core/sim/ops/Lanewise-inl.h"

namespace wb::sim {
namespace {
using HWY_NAMESPACE::Entries;

template <typename T>
constexpr uint32_t widthOf = sizeof(T) * 8;

template <typename T>
T lowBits(uint32_t count) {
    return count >= widthOf<T> ? ~T(0) : (T(1) << count) - 1;
}

template <typename T>
T reversed(T a) {
    T result = 0;
    for (uint32_t bit = 0; bit < widthOf<T>; ++bit, a >>= 1)
        result = result << 1 | (a & 1);
    return result;
}

// Positions and lengths have 8 bits in the 32-bit forms. ptxas builds the 64-bit forms from shifts, which take all 32.
template <typename T>
uint32_t fieldOperand(uint32_t value) {
    return sizeof(T) == 4 ? value & 0xff : std::min(value, 0xffU);
}

template <typename T, bool isSigned>
T extracted(T a, uint32_t position, uint32_t length) {
    position = fieldOperand<T>(position);
    length = fieldOperand<T>(length);
    const T field = position < widthOf<T> ? lowBits<T>(std::min(length, widthOf<T> - position)) : 0;
    const bool isNegative = isSigned && length > 0 && (a >> std::min(position + length - 1, widthOf<T> - 1) & 1) != 0;
    return (a >> (position % widthOf<T>)&field) | (isNegative ? ~field : 0);
}

template <typename T, bool isSigned>
uint32_t topBit(T a, bool asShift) {
    const T magnitude = isSigned && a >> (widthOf<T> - 1) != 0 ? ~a : a;
    const auto zeros = uint32_t(std::countl_zero(magnitude));
    return magnitude == 0 ? ~0U : asShift ? zeros : widthOf<T> - 1 - zeros;
}

template <typename T, bool isSigned>
void addFields(const Entries& add) {
    using Value = std::conditional_t<isSigned, std::make_signed_t<T>, T>;
    add.scalar("bfe",
               [](T a, uint32_t position, uint32_t length) { return extracted<T, isSigned>(a, position, length); });
    add.scalar("bfind", [](T a) { return topBit<T, isSigned>(a, false); });
    add.scalar("bfind.shiftamt", [](T a) { return topBit<T, isSigned>(a, true); });
    add.scalar("sad", [](T a, T b, T c) { return c + (Value(a) < Value(b) ? b - a : a - b); });
}

template <typename T>
void addBits(const Entries& add) {
    add.scalar("popc", [](T a) { return std::popcount(a); });
    add.scalar("clz", [](T a) { return std::countl_zero(a); });
    add.scalar("brev", [](T a) { return reversed(a); });
    add.scalar("bfi", [](T field, T base, uint32_t position, uint32_t length) {
        position = fieldOperand<T>(position);
        const T mask = position < widthOf<T> ? lowBits<T>(fieldOperand<T>(length)) << position : 0;
        return (base & ~mask) | (field << (position % widthOf<T>)&mask);
    });
    add.scalar("sum", [](T a, T b, uint32_t carry) { return a + b + carry; });
    add.scalar("carry", [](T a, T b, uint32_t carry) { return uint32_t((__uint128_t(a) + b + carry) >> widthOf<T>); });
}

uint32_t permuted(uint32_t a, uint32_t b, uint32_t selectors) {
    const uint64_t bytes = uint64_t(b) << 32 | a;
    uint32_t result = 0;
    for (uint32_t byte = 0; byte < 4; ++byte, selectors >>= 4) {
        const uint32_t picked = bytes >> (selectors % 8 * 8) & 0xff;
        result |= ((selectors & 8) != 0 ? picked / 128 * 0xff : picked) << (8 * byte);
    }
    return result;
}

// Each named mode of prmt is four ready-made selectors.
template <uint64_t selectors>
void addPermuteMode(const Entries& add, std::string_view name) {
    add.scalar(name,
               [](uint32_t a, uint32_t b, uint32_t c) { return permuted(a, b, uint32_t(selectors >> (c % 4 * 16))); });
}

// The `offset`th set bit of `mask`, counting from `base` upwards, or downwards if it is negative.
uint32_t nthSet(uint32_t mask, uint32_t base, int32_t offset) {
    if (offset == 0)
        return base < 32 && (mask >> base & 1) != 0 ? base : ~0U;
    int64_t left = std::abs(int64_t(offset));
    for (uint32_t bit = base; bit<32; bit += offset> 0 ? 1 : ~0U)
        if ((mask >> bit & 1) != 0 && --left == 0)
            return bit;
    return ~0U;
}

template <typename A, typename B>
uint32_t dotProduct(uint32_t a, uint32_t b, uint32_t sum) {
    for (uint32_t part = 0; part < 4 / sizeof(A); ++part)
        sum += uint32_t(A(a >> (part * widthOf<A>)) * B(b >> (part * 8)));
    return sum;
}

template <typename Byte, typename Short, typename B>
void addDotProducts(const Entries& add) {
    add.scalar("dp4a", [](uint32_t a, uint32_t b, uint32_t c) { return dotProduct<Byte, B>(a, b, c); });
    add.scalar("dp2a.lo", [](uint32_t a, uint32_t b, uint32_t c) { return dotProduct<Short, B>(a, b, c); });
    add.scalar("dp2a.hi", [](uint32_t a, uint32_t b, uint32_t c) { return dotProduct<Short, B>(a, b >> 16, c); });
}

template <bool isSigned>
int64_t product24(uint32_t a, uint32_t b) {
    return int64_t(int32_t(extracted<uint32_t, isSigned>(a, 0, 24))) * int32_t(extracted<uint32_t, isSigned>(b, 0, 24));
}

template <bool isSigned>
void addNarrowed(const Entries& add) {
    add.scalar("mul24.lo", [](uint32_t a, uint32_t b) { return uint32_t(product24<isSigned>(a, b)); });
    add.scalar("mul24.hi", [](uint32_t a, uint32_t b) { return uint32_t(product24<isSigned>(a, b) >> 16); });
    add.scalar("szext.wrap", [](uint32_t a, uint32_t bits) { return extracted<uint32_t, isSigned>(a, 0, bits % 32); });
    add.scalar("szext.clamp",
               [](uint32_t a, uint32_t bits) { return extracted<uint32_t, isSigned>(a, 0, std::min(bits, 32U)); });
}

int32_t saturated(int64_t value) {
    return int32_t(std::clamp<int64_t>(value, INT32_MIN, INT32_MAX));
}
} // namespace

void addBitOps(OpTable& table) {
    addFields<uint32_t, false>({table, "u32"});
    addFields<uint32_t, true>({table, "s32"});
    addFields<uint64_t, false>({table, "u64"});
    addFields<uint64_t, true>({table, "s64"});
    addBits<uint32_t>({table, "b32 u32 s32"});
    addBits<uint64_t>({table, "b64 u64 s64"});
    addNarrowed<false>({table, "u32"});
    addNarrowed<true>({table, "s32"});
    addDotProducts<uint8_t, uint16_t, uint8_t>({table, "u32.u32"});
    addDotProducts<uint8_t, uint16_t, int8_t>({table, "u32.s32"});
    addDotProducts<int8_t, int16_t, uint8_t>({table, "s32.u32"});
    addDotProducts<int8_t, int16_t, int8_t>({table, "s32.s32"});

    const Entries add(table, "b32");
    add.scalar("prmt", [](uint32_t a, uint32_t b, uint32_t c) { return permuted(a, b, c); });
    addPermuteMode<0x6543'5432'4321'3210>(add, "prmt.f4e");
    addPermuteMode<0x0123'7012'6701'5670>(add, "prmt.b4e");
    addPermuteMode<0x3333'2222'1111'0000>(add, "prmt.rc8");
    addPermuteMode<0x3333'3222'3211'3210>(add, "prmt.ecl");
    addPermuteMode<0x3210'2210'1110'0000>(add, "prmt.ecr");
    addPermuteMode<0x3232'1010'3232'1010>(add, "prmt.rc16");
    add.scalar("fns", [](uint32_t mask, uint32_t base, int32_t offset) { return nthSet(mask, base, offset); });
    add.scalar("shf.l.clamp", [](uint32_t low, uint32_t high, uint32_t by) {
        return uint32_t((uint64_t(high) << 32 | low) << std::min(by, 32U) >> 32);
    });
    add.scalar("shf.r.clamp", [](uint32_t low, uint32_t high, uint32_t by) {
        return uint32_t((uint64_t(high) << 32 | low) >> std::min(by, 32U));
    });
    add.scalar("bmsk.wrap",
               [](uint32_t position, uint32_t length) { return lowBits<uint32_t>(length % 32) << (position % 32); });
    add.scalar("bmsk.clamp", [](uint32_t position, uint32_t length) {
        return position < 32 ? lowBits<uint32_t>(length) << position : 0;
    });
    add.vector("lop3", [](uint32_t a, uint32_t b, uint32_t c, uint32_t truthTable) {
        uint32_t result = 0;
        for (uint32_t row = 0; row < 8; ++row)
            result |= (0 - (truthTable >> row & 1)) & ((row & 4) != 0 ? a : ~a) & ((row & 2) != 0 ? b : ~b) &
                      ((row & 1) != 0 ? c : ~c);
        return result;
    });

    const Entries addSigned(table, "s32");
    addSigned.scalar("add.sat", [](int32_t a, int32_t b) { return saturated(int64_t(a) + b); });
    addSigned.scalar("sub.sat", [](int32_t a, int32_t b) { return saturated(int64_t(a) - b); });
}
} // namespace wb::sim
