#pragma once
#include "core/sim/lower/Builder.h"
#include "core/sim/ops/SmallFloatOps.h"

namespace wb::sim {
/// The rounding and clamping modifiers of a floating-point instruction, and the steps that carry them out.
class FloatSteps {
public:
    FloatSteps(Builder& builder, Instruction& instruction);

    bool hasRounding() const { return m_hasRounding; }
    bool isPlain() const { return !m_mode.flushes && !m_mode.saturates; }
    /// A lanewise operation under the instruction's rounding mode.
    Register rounded(std::string_view name, const ptx::Type& type, std::vector<Register> inputs) const;
    /// Applies .ftz to an f32 or f64.
    Register flushed(Register value, const ptx::Type& type) const;
    /// Applies .ftz and .sat to an f32 or f64 result.
    Register finished(Register value, const ptx::Type& type) const;

    /// Whether it is none of f32 and f64.
    static bool isSmall(const ptx::Type& type) {
        return type.kind == ptx::Type::Float && type.name != "f32" && type.name != "f64";
    }
    static uint32_t partsOf(const ptx::Type& type) { return type.name.ends_with("x2") ? 2 : 1; }
    /// One value of a possibly packed operand, in the low bits.
    Register part(const ptx::Operand& operand, const ptx::Type& type, uint32_t index) const;
    Register packed(const std::vector<Register>& parts, const ptx::Type& type) const;
    /// The last input of the "small." operations.
    Register smallMode(const ptx::Type& type) const;
    /// One value of an operand of any float type, as an f32 or f64 with .ftz applied.
    Register widened(const ptx::Operand& operand, const ptx::Type& type, uint32_t index) const;
    /// Rounds an f32 or f64 to one value of a small type.
    Register narrowed(Register value, const ptx::Type& type) const;
    /// For conversions, where .ftz speaks of f32 only.
    void keepSmallSubnormals() { m_flushesSmall = false; }

private:
    Builder& m_builder;
    SmallFloatMode m_mode;
    bool m_hasRounding = false;
    bool m_flushesSmall = true;
};
} // namespace wb::sim
