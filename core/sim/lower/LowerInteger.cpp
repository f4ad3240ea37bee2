#include "core/sim/lower/Builder.h"
#include "core/sim/ops/OpTable.h"
#include "core/support/Text.h"

#include <fmt/core.h>

namespace wb::sim {
namespace {
// Narrow integers are computed in 32 bits.
ptx::Type computedAs(const ptx::Type& type) {
    const bool isNarrow = type.bytes < 4 || type.name.ends_with("x2");
    return !isNarrow ? type : type.kind == ptx::Type::Signed ? types::s32 : types::u32;
}

void lowerMove(Builder& builder, const Instruction& instruction, const ptx::Type& type) {
    const auto targets = instruction.list(0);
    const auto sources = instruction.list(1);
    if (targets.empty() || !std::has_single_bit(sources.size()) ||
        type.bytes < std::max(targets.size(), sources.size()))
        throw Unsupported();
    std::vector<Register> parts;
    parts.reserve(sources.size());
    uint32_t bytes = type.bytes / uint32_t(sources.size());
    for (const ptx::Operand& source : sources)
        parts.push_back(builder.read(source, sources.size() == 1 ? type : types::u32));
    for (; parts.size() > 1; bytes *= 2) {
        for (size_t pair = 0; pair < parts.size() / 2; ++pair)
            parts[pair] = builder.op(fmt::format("join.b{}", bytes * 8), {parts[2 * pair], parts[2 * pair + 1]});
        parts.resize(parts.size() / 2);
    }
    if (targets.size() == 1)
        return builder.write(targets[0], parts[0], type);
    std::vector<Register> pieces;
    for (size_t index = 0; index < targets.size(); ++index) {
        const size_t bit = index * type.bytes * 8 / targets.size();
        const Register word = type.bytes == 8 ? builder.op(bit < 32 ? "low" : "high", {parts[0]}) : parts[0];
        pieces.push_back(builder.op("shr.u32", {word, builder.literal(bit % 32)}));
    }
    for (size_t index = 0; index < targets.size(); ++index)
        builder.write(targets[index], pieces[index], types::u32);
}

// As in the hardware, a subtraction adds the complement, and its carry means "no borrow".
void lowerWithCarry(Builder& builder, Instruction& instruction, const ptx::Type& type, bool setsCarry) {
    const std::string_view stem = instruction.name().substr(0, 3);
    Register a = builder.read(instruction[1], type);
    Register b = builder.read(instruction[2], type);
    if (stem == "mad") {
        a = builder.op(instruction.takeOneOf("lo hi") == "hi" ? "mul.hi" : "mul.lo", type, {a, b});
        b = builder.read(instruction[3], type);
    } else if (stem == "sub") {
        b = builder.op("not", type, {b});
    }
    const Register carryIn = instruction.name().size() == 4 ? builder.carry() : builder.literal(stem == "sub");
    const Register sum = builder.op("sum", type, {a, b, carryIn});
    if (setsCarry)
        builder.copy(builder.carry(), builder.op("carry", type, {a, b, carryIn}));
    builder.write(instruction[0], sum, type);
}

void lowerProduct(Builder& builder, Instruction& instruction, const ptx::Type& type) {
    const bool adds = instruction.name().starts_with("mad");
    const std::string part(instruction.takeOneOf("lo hi wide"));
    const ptx::Type computed = computedAs(type);
    const ptx::Type result = part == "wide" && type.bytes == 4 ? types::u64 : computed;
    std::vector inputs{builder.readExtended(instruction[1], type), builder.readExtended(instruction[2], type)};
    const std::string variant = (instruction.name().ends_with("24") ? "24." : ".") + (type.bytes < 4 ? "lo" : part);
    if (adds && (variant == ".lo" || variant == ".wide") && (part != "hi")) {
        inputs.push_back(builder.read(instruction[3], result));
        return builder.write(instruction[0], builder.op("mad" + variant, computed, inputs), result);
    }
    Register value = builder.op("mul" + variant, computed, inputs);
    if (type.bytes < 4 && part == "hi")
        value = builder.op("shr.u32", {value, builder.literal(16)});
    if (adds)
        value = builder.op(instruction.take("sat") ? "add.sat" : "add", computed,
                           {value, builder.read(instruction[3], result)});
    builder.write(instruction[0], value, result);
}

void lowerPairs(Builder& builder, Instruction& instruction, const ptx::Type& type, bool rectifies) {
    const ptx::Type half{type.name.substr(0, 3), type.kind, 2};
    std::vector<Register> halves;
    for (const uint32_t shift : {0U, 16U}) {
        const auto part = [&](size_t index) {
            return builder.extended(
                builder.op("shr.u32", {builder.read(instruction[index], type), builder.literal(shift)}), half);
        };
        const Register value = builder.op(instruction.name(), computedAs(type), {part(1), part(2)});
        halves.push_back(rectifies ? builder.op("max.s32", {value, builder.literal(0)}) : value);
    }
    builder.write(instruction[0], builder.op("join.b16", halves), types::u32);
}

void lowerByTable(Builder& builder, Instruction& instruction, const ptx::Type& type, bool rectifies) {
    std::string name(instruction.name());
    const bool hasTwoTypes = name == "dp4a" || name == "dp2a";
    const std::string second = hasTwoTypes ? "." + std::string(instruction.takeType().name) : "";
    name.append(instruction.takeRest()).append(".").append(computedAs(type).name).append(second);
    const auto operation = opTable().find(name);
    if (operation == opTable().end() || operation->second.inputs.size() + 1 != instruction.operandCount())
        throw Unsupported();
    const bool looksAtHighBits = !isOneOf(instruction.name(), "add sub neg and or xor not shl selp");
    std::vector<Register> inputs;
    for (const LaneType lane : operation->second.inputs) {
        const ptx::Operand& operand = instruction[inputs.size() + 1];
        const bool isPredicate =
            type.kind == ptx::Type::Predicate || (instruction.name() == "selp" && inputs.size() == 2);
        const bool isShiftCount = instruction.name().starts_with("sh") && inputs.size() == 1;
        const Register value = builder.read(operand, isPredicate              ? types::predicate
                                                     : lane == LaneType::Wide ? types::u64
                                                                              : types::u32);
        inputs.push_back(looksAtHighBits && !isShiftCount ? builder.extended(value, type) : value);
    }
    const Register value = builder.op(name, inputs);
    builder.write(instruction[0], rectifies ? builder.op("max.s32", {value, builder.literal(0)}) : value, type);
}
} // namespace

void lowerInteger(Builder& builder, Instruction& instruction, const ptx::Type& type) {
    const std::string_view name = instruction.name();
    const bool setsCarry = instruction.take("cc");
    const bool rectifies = instruction.take("relu");
    if (name == "mov")
        lowerMove(builder, instruction, type);
    else if (setsCarry || isOneOf(name, "addc subc madc"))
        lowerWithCarry(builder, instruction, type, setsCarry);
    else if (isOneOf(name, "mul mad mul24 mad24"))
        lowerProduct(builder, instruction, type);
    else if (type.name.ends_with("x2"))
        lowerPairs(builder, instruction, type, rectifies);
    else
        lowerByTable(builder, instruction, type, rectifies);
}
} // namespace wb::sim
