#include "core/sim/lower/FloatSteps.h"

#include "core/sim/ops/Control.h"
#include "core/sim/ops/Modifiers.h"

namespace wb::sim {
FloatSteps::FloatSteps(Builder& builder, Instruction& instruction) : m_builder(builder) {
    const std::string_view rounding = instruction.takeOneOf("rn rz rm rp rna");
    m_hasRounding = !rounding.empty();
    m_mode.rounding = uint8_t(rounding == "rz"    ? Rounding::Zero
                              : rounding == "rm"  ? Rounding::Down
                              : rounding == "rp"  ? Rounding::Up
                              : rounding == "rna" ? Rounding::NearestAway
                                                  : Rounding::Nearest);
    m_mode.flushes = instruction.take("ftz");
    m_mode.saturates = instruction.take("sat");
    m_mode.rectifies = instruction.take("relu");
    m_mode.staysFinite = instruction.take("satfinite");
}

Register FloatSteps::rounded(std::string_view name, const ptx::Type& type, std::vector<Register> inputs) const {
    const Register result = m_builder.op(name, type, std::move(inputs));
    if (Rounding(m_mode.rounding) == Rounding::NearestAway)
        throw Unsupported();
    if (Rounding(m_mode.rounding) != Rounding::Nearest) {
        Step& step = m_builder.lastStep();
        step.inner = std::exchange(step.run, runWithRounding);
        step.immediate = m_mode.rounding;
    }
    return result;
}

Register FloatSteps::flushed(Register value, const ptx::Type& type) const {
    return m_mode.flushes ? m_builder.op("flush", type, {value}) : value;
}

Register FloatSteps::finished(Register value, const ptx::Type& type) const {
    value = flushed(value, type);
    return m_mode.saturates ? m_builder.op("saturate", type, {value}) : value;
}

Register FloatSteps::part(const ptx::Operand& operand, const ptx::Type& type, uint32_t index) const {
    const Register whole = m_builder.read(operand, type);
    return index == 0 ? whole : m_builder.op("shr.u32", {whole, m_builder.literal(uint64_t(type.bytes) * 4)});
}

Register FloatSteps::packed(const std::vector<Register>& parts, const ptx::Type& type) const {
    return parts.size() == 1 ? parts[0] : m_builder.op(type.bytes == 4 ? "join.b16" : "join.b8", parts);
}

Register FloatSteps::smallMode(const ptx::Type& type) const {
    SmallFloatMode mode = m_mode;
    mode.flushes &= m_flushesSmall;
    mode.format = type.name.starts_with("f16")    ? SmallFloatMode::Half
                  : type.name.starts_with("bf16") ? SmallFloatMode::Bfloat16
                  : type.name == "tf32"           ? SmallFloatMode::TensorFloat
                  : type.name.starts_with("e4m3") ? SmallFloatMode::E4m3
                                                  : SmallFloatMode::E5m2;
    return m_builder.literal(pack(mode), 8);
}

Register FloatSteps::widened(const ptx::Operand& operand, const ptx::Type& type, uint32_t index) const {
    const Register value = part(operand, type, index);
    if (type.name.starts_with("bf16")) // it is the upper half of a float
        return flushed(m_builder.op("shl.b32", {value, m_builder.literal(16)}), types::f32);
    return isSmall(type)     ? m_builder.op("small.decode", {value, smallMode(type)})
           : type.bytes == 4 ? flushed(value, type)
                             : value;
}

Register FloatSteps::narrowed(Register value, const ptx::Type& type) const {
    const Register bits = m_builder.op("small.encode", m_builder.laneBytes(value) == 8 ? types::f64 : types::f32,
                                       {value, smallMode(type)});
    return type.name == "tf32" ? m_builder.op("shl.b32", {bits, m_builder.literal(13)}) : bits;
}
} // namespace wb::sim
