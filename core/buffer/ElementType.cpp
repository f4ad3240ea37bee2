#include "core/buffer/ElementType.h"

#include "core/support/Text.h"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <limits>

namespace wb {
uint32_t bytesOf(Scalar scalar) {
    return visitScalar(scalar, [](auto zero) { return uint32_t(sizeof zero); });
}

const char* nameOf(Scalar scalar) {
    constexpr std::array names{"bool",   "int8",     "uint8",    "int16", "uint16",   "int32", "uint32", "int64",
                               "uint64", "fp8_e4m3", "fp8_e5m2", "half",  "bfloat16", "float", "double"};
    return names[size_t(scalar)];
}

Exact loadScalar(Scalar scalar, const std::byte* at) {
    return visitScalar(scalar, [at](auto zero) { return Exact(loadAs<decltype(zero)>(at)); });
}

Result<> storeScalar(Scalar scalar, std::byte* at, Exact value) {
    const bool stored = visitScalar(scalar, [&]<typename T>(T converted) {
        if constexpr (std::is_integral_v<T>) {
            const Exact highest = scalar == Scalar::Bool ? 1 : std::numeric_limits<T>::max();
            if (!(value >= std::numeric_limits<T>::min() && value <= highest) || Exact(T(value)) != value)
                return false;
            converted = T(value);
        } else {
            converted = T(double(value));
            if (std::isfinite(value) && !std::isfinite(double(converted))) // E4M3 overflows to NaN
                return false;
        }
        std::memcpy(at, &converted, sizeof converted);
        return true;
    });
    if (!stored)
        return badInput("{} does not fit the type {}.",
                        value == std::trunc(value) && std::fabs(value) < 1e20L ? fmt::format("{:.0f}", value)
                                                                               : fmt::format("{:g}", value),
                        nameOf(scalar));
    return {};
}

std::string formatScalar(Scalar scalar, Exact value) {
    if (!isFloat(scalar))
        return value < 0 ? fmt::to_string(int64_t(value)) : fmt::to_string(uint64_t(value));
    if (std::isnan(value))
        return "nan";
    if (scalar == Scalar::F64)
        return fmt::to_string(double(value));
    return scalar == Scalar::F32 ? fmt::to_string(float(value)) : fmt::format("{:.5g}", double(value));
}

std::optional<Exact> parseLiteral(std::string_view text) {
    // A double holds any whole number of up to 15 digits, and tables have millions of such plain ones.
    if (const auto plain = text.size() <= 15 || contains(text, ".") ? parseNumber<double>(text) : std::nullopt)
        return *plain;
    const std::string lower = lowered(trimmed(text));
    std::string_view digits = lower;
    if (digits == "true" || digits == "false")
        return digits == "true";
    const Exact sign = digits.starts_with('-') ? -1 : 1;
    if (digits.starts_with('-') || digits.starts_with('+'))
        digits.remove_prefix(1);
    digits = digits.substr(0, digits.find_last_not_of("ul") + 1);
    const bool hexadecimal = digits.starts_with("0x");
    if (const auto whole = parseNumber<uint64_t>(digits.substr(hexadecimal ? 2 : 0), hexadecimal ? 16 : 10))
        return sign * Exact(*whole);
    if (digits.ends_with('f') && digits != "inf")
        digits.remove_suffix(1);
    const auto real = digits.starts_with('-') ? std::nullopt : parseNumber<double>(digits);
    return real ? std::optional(sign * *real) : std::nullopt;
}

bool ElementType::isUniform() const {
    for (size_t index = 0; index < fields.size(); ++index)
        if (fields[index].scalar != fields[0].scalar || fields[index].offset != index * bytesOf(fields[0].scalar))
            return false;
    return bytes == fields.size() * bytesOf(fields[0].scalar);
}
} // namespace wb
