#include "core/sim/lower/Builder.h"
#include "core/sim/ops/Calls.h"
#include "core/sim/ops/Control.h"
#include "core/support/Text.h"

namespace wb::sim {
namespace {
// call (result), callee, (arguments), prototype;
void lowerCall(Builder& builder, const Instruction& instruction) {
    const auto localOf = [&](const ptx::Operand& operand) {
        const int variable = builder.variable(operand.name);
        if (variable < 0)
            throw Unsupported();
        return builder.linkage().localIndex(variable);
    };
    Step call{.run = runCall, .role = Role::Call, .immediate = uint64_t(builder.functionIndex())};
    const size_t at = instruction[0].kind == ptx::Operand::List ? 1 : 0;
    if (at == 1 && !instruction[0].items.empty())
        call.resultVariable = localOf(instruction[0].items[0]);
    if (at + 1 < instruction.operandCount())
        for (const ptx::Operand& argument : instruction[at + 1].items)
            call.list.push_back(localOf(argument));

    const ptx::Module& module = builder.linkage().module;
    const auto callee = module.functionsByName.find(instruction[at].name);
    if (callee == module.functionsByName.end()) {
        call.inputs = {builder.read(instruction[at], types::u64)};
    } else if (!module.functions[callee->second].body.empty()) {
        call.callee = callee->second;
    } else {
        call.run = builtinFunction(callee->first);
        call.role = Role::Effect;
        if (!call.run)
            throw Unsupported{demangled(std::string(callee->first))};
    }
    builder.add(std::move(call));
}
} // namespace

bool lowerControl(Builder& builder, Instruction& instruction) {
    const std::string_view name = instruction.name();
    if (!isOneOf(name, "bra brx call ret exit trap brkpt nanosleep pmevent"))
        return false;
    instruction.take("uni");
    if (name == "bra") {
        const int target = builder.blockOfLabel(instruction[0].name);
        builder.endBlock({}, {target}, builder.newBlock());
    } else if (name == "brx" && instruction.take("idx")) {
        const Register choice = builder.read(instruction[0], types::u32);
        const std::vector<int> targets = builder.blocksOfJumpTable(instruction[1].name);
        builder.endBlock({.run = runJumpTable, .inputs = {choice}}, targets, builder.newBlock());
    } else if (name == "call") {
        lowerCall(builder, instruction);
    } else if (name == "nanosleep" || name == "pmevent") {
        instruction.takeRest();
    } else {
        const Handler run = name == "trap" || name == "brkpt"             ? runTrap
                            : name == "exit" || builder.source().isKernel ? runExit
                                                                          : runReturn;
        builder.endBlock({.run = run, .immediate = uint64_t(builder.functionIndex())}, {}, builder.newBlock());
    }
    return true;
}
} // namespace wb::sim
