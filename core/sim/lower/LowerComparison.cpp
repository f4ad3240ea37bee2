#include "core/sim/lower/FloatSteps.h"

namespace wb::sim {
namespace {
Register compare(Builder& builder, const FloatSteps& steps, std::string_view relation, const ptx::Type& type,
                 const std::array<ptx::Operand, 2>& operands, uint32_t part) {
    const std::string name = "setp." + std::string(relation);
    if (type.kind == ptx::Type::Float)
        return builder.op(name, type.name == "f64" ? type : types::f32,
                          {steps.widened(operands[0], type, part), steps.widened(operands[1], type, part)});
    const ptx::Type computed = type.bytes >= 4 ? type : type.kind == ptx::Type::Signed ? types::s32 : types::u32;
    return builder.op(name, computed,
                      {builder.readExtended(operands[0], type), builder.readExtended(operands[1], type)});
}

// What set writes for true: 1.0 in a float, all ones in an integer.
uint32_t truthIn(const ptx::Type& type) {
    if (type.kind != ptx::Type::Float)
        return ~0U;
    return type.name == "f32" ? 0x3f800000 : type.name.starts_with("bf16") ? 0x3f80 : 0x3c00;
}

void lowerSelectBySign(Builder& builder, Instruction& instruction, const FloatSteps& steps) {
    const ptx::Type type = instruction.takeType();
    const Register isFirst =
        compare(builder, steps, "ge", instruction.takeType(), {instruction[3], {.kind = ptx::Operand::Integer}}, 0);
    builder.write(instruction[0],
                  builder.op(type.bytes == 8 ? "selp.b64" : "selp.b32",
                             {builder.read(instruction[1], type), builder.read(instruction[2], type), isFirst}),
                  type);
}
} // namespace

bool lowerComparison(Builder& builder, Instruction& instruction) {
    const std::string_view name = instruction.name();
    if (name != "setp" && name != "set" && name != "slct")
        return false;
    const FloatSteps steps(builder, instruction);
    if (name == "slct") {
        lowerSelectBySign(builder, instruction, steps);
        return true;
    }
    const ptx::Type resultType = name == "set" ? instruction.takeType() : types::predicate;
    const ptx::Type type = instruction.takeType();
    const std::string_view relation =
        instruction.takeOneOf("eq ne lt le gt ge lo ls hi hs equ neu ltu leu gtu geu num nan");
    const std::string_view junction = instruction.takeOneOf("and or xor");
    const auto targets = instruction.list(0);

    std::vector<Register> results;
    for (uint32_t part = 0; part < FloatSteps::partsOf(type); ++part)
        results.push_back(compare(builder, steps, relation, type, {instruction[1], instruction[2]}, part));
    if (results.size() < targets.size())
        results.push_back(builder.op("not.pred", {results[0]}));
    for (Register& result : results) {
        if (!junction.empty())
            result = builder.op(junction, types::predicate, {result, builder.read(instruction[3], types::predicate)});
        if (name == "set")
            result = builder.op("and.b32", {result, builder.literal(truthIn(resultType))});
    }
    if (name == "set")
        results = {steps.packed(results, type)};
    for (size_t index = 0; index < std::min(targets.size(), results.size()); ++index)
        builder.write(targets[index], results[index], resultType);
    return true;
}
} // namespace wb::sim
