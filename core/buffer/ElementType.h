#pragma once
#include "core/support/Result.h"
#include "core/support/SmallFloat.h"

#include <cstddef>
#include <cstring>
#include <optional>
#include <string_view>
#include <vector>

namespace wb {
enum class Scalar { Bool, I8, U8, I16, U16, I32, U32, I64, U64, E4M3, E5M2, F16, BF16, F32, F64 };

/// Holds every value of every Scalar exactly, 64-bit integers included.
using Exact = long double;

template <const FloatFormat& format, typename Bits>
struct NarrowFloat {
    Bits bits = 0;

    NarrowFloat() = default;
    explicit NarrowFloat(double value) : bits(Bits(format.encode(value))) {}
    operator double() const { return format.decode(bits); }
};

/// Calls `visitor` with a zero of the scalar's C++ type. A bool is visited as the byte that stores it.
template <typename Visitor>
decltype(auto) visitScalar(Scalar scalar, Visitor&& visitor) {
    switch (scalar) {
    case Scalar::I8: return visitor(int8_t());
    case Scalar::I16: return visitor(int16_t());
    case Scalar::U16: return visitor(uint16_t());
    case Scalar::I32: return visitor(int32_t());
    case Scalar::U32: return visitor(uint32_t());
    case Scalar::I64: return visitor(int64_t());
    case Scalar::U64: return visitor(uint64_t());
    case Scalar::E4M3: return visitor(NarrowFloat<e4m3Format, uint8_t>());
    case Scalar::E5M2: return visitor(NarrowFloat<e5m2Format, uint8_t>());
    case Scalar::F16: return visitor(NarrowFloat<halfFormat, uint16_t>());
    case Scalar::BF16: return visitor(NarrowFloat<bfloat16Format, uint16_t>());
    case Scalar::F32: return visitor(float());
    case Scalar::F64: return visitor(double());
    default: return visitor(uint8_t());
    }
}

template <typename T>
T loadAs(const std::byte* at) {
    T value;
    std::memcpy(&value, at, sizeof value);
    return value;
}

uint32_t bytesOf(Scalar scalar);
const char* nameOf(Scalar scalar);
inline bool isFloat(Scalar scalar) {
    return scalar >= Scalar::E4M3;
}

Exact loadScalar(Scalar scalar, const std::byte* at);
/// Rounds to the nearest float. Fails on overflow, and on a fraction for an integer.
Result<> storeScalar(Scalar scalar, std::byte* at, Exact value);
/// The shortest text that reads back as the same value.
std::string formatScalar(Scalar scalar, Exact value);
/// A decimal or hexadecimal literal, with or without a C suffix; also nan, inf, true and false.
std::optional<Exact> parseLiteral(std::string_view text);

struct Field {
    std::string name; ///< "x", "inner.weights[2]"; empty for a plain scalar.
    Scalar scalar = Scalar::F32;
    uint32_t offset = 0;

    bool operator==(const Field&) const = default;
};

/// What one element of a buffer holds. Vectors and structs are flattened into their scalar fields.
struct ElementType {
    std::string name = "float";
    uint32_t bytes = 4;
    std::vector<Field> fields{Field{}};

    static ElementType of(Scalar scalar) { return {nameOf(scalar), bytesOf(scalar), {{"", scalar, 0}}}; }
    /// Whether the fields are of one type with no padding, so that the element is a small array.
    bool isUniform() const;
    bool operator==(const ElementType&) const = default;
};
} // namespace wb
