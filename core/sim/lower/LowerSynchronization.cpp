#include "core/sim/lower/Builder.h"
#include "core/sim/ops/Collectives.h"
#include "core/sim/ops/Control.h"

namespace wb::sim {
namespace {
void addCollective(Builder& builder, Collective kind, const std::vector<ptx::Operand>& targets,
                   std::vector<Register> inputs) {
    Step step{.run = runCollective, .role = Role::Collective, .inputs = std::move(inputs), .immediate = uint64_t(kind)};
    if (targets.size() > 2)
        throw Unsupported();
    for (size_t index = 0; index < targets.size(); ++index)
        step.outputs.push_back(builder.fresh(4));
    const std::vector<Register> results = builder.add(std::move(step)).outputs;
    for (size_t index = 0; index < targets.size(); ++index)
        builder.write(targets[index], results[index], types::u32);
}

/// The enumerator that is as many after `first` as the instruction's modifier is in `choices`.
Collective chosen(Instruction& instruction, Collective first, std::initializer_list<std::string_view> choices) {
    const auto* found =
        std::ranges::find_if(choices, [&](std::string_view choice) { return instruction.take(choice); });
    if (found == choices.end() || !instruction.take("sync"))
        throw Unsupported();
    return Collective(int(first) + (found - choices.begin()));
}

void lowerBarrier(Builder& builder, Instruction& instruction) {
    if (instruction.take("warp") && instruction.take("sync"))
        return addCollective(builder, Collective::SyncWarp, {}, {builder.read(instruction[0], types::u32)});
    instruction.take("cta");
    BarrierMode mode{.isAligned = instruction.take("aligned") || instruction.name() == "bar"};
    const std::string_view action = instruction.takeOneOf("sync arrive red");
    mode.waits = action != "arrive";
    const bool reduces = action == "red";
    if (reduces) {
        mode.reduction = instruction.take("popc")                   ? BarrierMode::Count
                         : instruction.takeOneOf("and or") == "and" ? BarrierMode::And
                                                                    : BarrierMode::Or;
        instruction.takeType();
    }
    const size_t at = reduces ? 1 : 0;
    const bool hasCount = instruction.operandCount() > (reduces ? 3 : 1);
    Step step{.run = runBarrier, .role = Role::Barrier, .immediate = pack(mode)};
    step.inputs = {builder.read(instruction[at], types::u32),
                   hasCount ? builder.read(instruction[at + 1], types::u32) : builder.literal(0)};
    if (reduces) {
        step.inputs.push_back(builder.read(instruction[instruction.operandCount() - 1], types::predicate));
        step.outputs = {builder.fresh(4)};
    }
    const std::vector<Register> results = builder.add(std::move(step)).outputs;
    if (reduces)
        builder.write(instruction[0], results[0], types::u32);
}

Collective reductionOf(Instruction& instruction, const ptx::Type& type) {
    const Collective kind =
        chosen(instruction, Collective::ReduceAdd, {"add", "min", "max", "", "", "and", "or", "xor"});
    if (type.kind == ptx::Type::Float)
        throw Unsupported();
    if (type.kind == ptx::Type::Unsigned && kind != Collective::ReduceAdd)
        return kind == Collective::ReduceMinSigned ? Collective::ReduceMinUnsigned : Collective::ReduceMaxUnsigned;
    return kind;
}
} // namespace

bool lowerSynchronization(Builder& builder, Instruction& instruction) {
    const std::string_view name = instruction.name();
    const auto word = [&](size_t index) { return builder.read(instruction[index], types::u32); };
    if (name == "bar" || name == "barrier") {
        lowerBarrier(builder, instruction);
    } else if (name == "shfl") {
        instruction.takeType();
        addCollective(builder, chosen(instruction, Collective::ShuffleUp, {"up", "down", "bfly", "idx"}),
                      instruction.list(0), {word(4), word(1), word(2), word(3)});
    } else if (name == "vote") {
        instruction.takeType();
        addCollective(builder, chosen(instruction, Collective::VoteAll, {"all", "any", "uni", "ballot"}),
                      instruction.list(0), {word(2), builder.read(instruction[1], types::predicate)});
    } else if (name == "match") {
        const ptx::Type type = instruction.takeType();
        const Register high =
            type.bytes == 8 ? builder.op("high", {builder.read(instruction[1], type)}) : builder.literal(0);
        addCollective(builder, chosen(instruction, Collective::MatchAny, {"any", "all"}), instruction.list(0),
                      {word(2), word(1), high});
    } else if (name == "redux") {
        addCollective(builder, reductionOf(instruction, instruction.takeType()), instruction.list(0),
                      {word(2), word(1)});
    } else if (name == "elect" && instruction.take("sync")) {
        addCollective(builder, Collective::Elect, instruction.list(0), {word(1)});
    } else if (name == "activemask") {
        const Register mask = builder.fresh(4);
        builder.add({.run = runActiveMask, .role = Role::Effect, .outputs = {mask}});
        builder.write(instruction[0], mask, instruction.takeType());
    } else {
        return false;
    }
    return true;
}
} // namespace wb::sim
