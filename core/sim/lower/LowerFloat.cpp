#include "core/sim/lower/FloatSteps.h"
#include "core/support/Text.h"

namespace wb::sim {
namespace {
/// An f32 or f64 operation, with the modifiers that only min and max have.
class Operation {
public:
    explicit Operation(Instruction& instruction)
        : m_keepsNan(instruction.take("NaN")), m_xorsSigns(instruction.take("xorsign") && instruction.take("abs")),
          m_name(std::string(instruction.name()) + instruction.takeRest()) {}

    /// `signs` have the inputs' sign bits on top: widening a NaN loses its sign.
    Register apply(Builder& builder, const FloatSteps& steps, const ptx::Type& type,
                   const std::vector<Register>& inputs, const std::vector<Register>& signs) const {
        if ((m_keepsNan || m_xorsSigns) && inputs.size() != 2)
            throw Unsupported();
        const auto magnitude = [&](Register value) { return builder.op("abs", type, {value}); };
        Register result =
            steps.rounded(m_name, type, m_xorsSigns ? std::vector{magnitude(inputs[0]), magnitude(inputs[1])} : inputs);
        if (m_xorsSigns)
            result =
                builder.op("canonical", type, {builder.op("copysign", type, {builder.op("xor.b32", signs), result})});
        if (m_keepsNan)
            result =
                builder.op("selp.b32", {builder.literal(0x7fffffff), result, builder.op("setp.nan", type, inputs)});
        return result;
    }

private:
    bool m_keepsNan;
    bool m_xorsSigns;
    std::string m_name;
};

void lowerSmall(Builder& builder, Instruction& instruction, const ptx::Type& type) {
    const FloatSteps steps(builder, instruction);
    const bool roundsOnce = isOneOf(instruction.name(), "add sub mul fma");
    const std::optional<Operation> operation = roundsOnce ? std::nullopt : std::optional(Operation(instruction));
    std::vector<Register> results;
    for (uint32_t part = 0; part < FloatSteps::partsOf(type); ++part) {
        std::vector<Register> inputs;
        std::vector<Register> signs;
        for (size_t index = 1; index < instruction.operandCount(); ++index) {
            const Register bits = steps.part(instruction[index], type, part);
            inputs.push_back(roundsOnce ? bits : steps.widened(instruction[index], type, part));
            signs.push_back(builder.op("shl.b32", {bits, builder.literal(16)}));
        }
        if (roundsOnce)
            inputs.push_back(steps.smallMode(type));
        results.push_back(operation ? steps.narrowed(operation->apply(builder, steps, types::f32, inputs, signs), type)
                                    : builder.op("small." + std::string(instruction.name()), inputs));
    }
    builder.write(instruction[0], steps.packed(results, type), type);
}

Step::Contractible contractibleAs(std::string_view name) {
    using enum Step::Contractible;
    return name == "mul" ? Multiply : name == "add" ? Add : name == "sub" ? Subtract : name == "neg" ? Negate : No;
}
} // namespace

void lowerFloat(Builder& builder, Instruction& instruction, const ptx::Type& type) {
    if (instruction.name() == "mov")
        return lowerInteger(builder, instruction, type);
    if (instruction.name() == "selp") {
        const Register chosen = builder.op(type.bytes == 8 ? "selp.b64" : "selp.b32",
                                           {builder.read(instruction[1], type), builder.read(instruction[2], type),
                                            builder.read(instruction[3], types::predicate)});
        return builder.write(instruction[0], chosen, type);
    }
    if (FloatSteps::isSmall(type))
        return lowerSmall(builder, instruction, type);
    const FloatSteps steps(builder, instruction);
    std::vector<Register> inputs;
    for (size_t index = 1; index < instruction.operandCount(); ++index)
        inputs.push_back(steps.flushed(builder.read(instruction[index], type), type));
    const Register result = Operation(instruction).apply(builder, steps, type, inputs, inputs);
    if (steps.isPlain() && !steps.hasRounding())
        builder.lastStep().contractible = contractibleAs(instruction.name());
    builder.write(instruction[0], steps.finished(result, type), type);
}
} // namespace wb::sim
