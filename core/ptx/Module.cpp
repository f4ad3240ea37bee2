#include "core/ptx/Module.h"

#include <array>

namespace wb::ptx {
std::optional<Type> typeNamed(std::string_view name) {
    static constexpr auto types = std::to_array<Type>({
        {"b32", Type::Bits, 4},       {"f32", Type::Float, 4},    {"s32", Type::Signed, 4},
        {"u32", Type::Unsigned, 4},   {"b64", Type::Bits, 8},     {"f64", Type::Float, 8},
        {"s64", Type::Signed, 8},     {"u64", Type::Unsigned, 8}, {"b16", Type::Bits, 2},
        {"f16", Type::Float, 2},      {"s16", Type::Signed, 2},   {"u16", Type::Unsigned, 2},
        {"b8", Type::Bits, 1},        {"s8", Type::Signed, 1},    {"u8", Type::Unsigned, 1},
        {"pred", Type::Predicate, 4}, {"f16x2", Type::Float, 4},  {"bf16", Type::Float, 2},
        {"bf16x2", Type::Float, 4},   {"tf32", Type::Float, 4},   {"e4m3x2", Type::Float, 2},
        {"e5m2x2", Type::Float, 2},   {"s16x2", Type::Signed, 4}, {"u16x2", Type::Unsigned, 4},
        {"b128", Type::Bits, 16},
    });
    for (const Type& type : types)
        if (type.name == name)
            return type;
    return std::nullopt;
}

std::optional<Space> spaceNamed(std::string_view name) {
    if (name == "global")
        return Space::Global;
    if (name == "shared" || name == "shared::cta")
        return Space::Shared;
    if (name == "param" || name.starts_with("param::"))
        return Space::Parameter;
    if (name == "local")
        return Space::Local;
    return name == "const" ? std::optional(Space::Constant) : std::nullopt;
}
} // namespace wb::ptx
