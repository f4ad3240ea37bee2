#include "core/sim/lower/Lowering.h"

#include "core/sim/lower/Builder.h"
#include "core/sim/ops/Control.h"
#include "core/support/Text.h"

#include <set>

namespace wb::sim {
namespace {
class CallGraph {
public:
    explicit CallGraph(const ptx::Module& module) : m_callees(module.functions.size()) {
        const auto defined = [&](std::string_view name) {
            const auto found = module.functionsByName.find(name);
            const bool hasBody = found != module.functionsByName.end() && !module.functions[found->second].body.empty();
            return hasBody && !module.functions[found->second].isKernel ? found->second : -1;
        };
        std::set<int> addressTaken;
        std::set<size_t> callsIndirectly;
        for (const ptx::Variable& variable : module.variables)
            for (const ptx::Relocation& relocation : variable.relocations)
                addressTaken.insert(defined(relocation.symbol));
        for (size_t caller = 0; caller < module.functions.size(); ++caller)
            for (const ptx::Statement& statement : module.functions[caller].body) {
                const bool isCall = statement.opcode.starts_with("call");
                for (const ptx::Operand& operand : statement.operands)
                    if (isCall && operand.name.starts_with('%'))
                        callsIndirectly.insert(caller);
                    else if (!operand.name.empty() && !operand.name.starts_with('%'))
                        (isCall ? m_callees[caller] : addressTaken).insert(defined(operand.name));
            }
        for (const size_t caller : callsIndirectly)
            m_callees[caller].insert(addressTaken.begin(), addressTaken.end());
        for (std::set<int>& callees : m_callees)
            callees.erase(-1);
    }

    /// What `caller` can reach through calls, callees first. That includes itself only if it is recursive.
    std::vector<int> reachableFrom(int caller) const {
        std::vector<int> order;
        std::set<int> seen;
        visit(caller, seen, order);
        return order;
    }

private:
    void visit(int caller, std::set<int>& seen, std::vector<int>& order) const {
        for (const int callee : m_callees[caller])
            if (seen.insert(callee).second) {
                visit(callee, seen, order);
                order.push_back(callee);
            }
    }

    std::vector<std::set<int>> m_callees;
};

void lowerInstruction(Builder& builder, const ptx::Statement& statement) {
    const size_t before = builder.stepCount();
    try {
        Instruction instruction(statement);
        if (!statement.understood)
            throw Unsupported();
        constexpr std::array families{lowerControl,         lowerMemory, lowerComparison, lowerConversion,
                                      lowerSynchronization, lowerMatrix, lowerVideo,      lowerTexture};
        if (std::ranges::none_of(families, [&](auto lower) { return lower(builder, instruction); })) {
            const ptx::Type type = instruction.takeType();
            (type.kind == ptx::Type::Float ? lowerFloat : lowerInteger)(builder, instruction, type);
        }
        if (!instruction.isUsedUp())
            throw Unsupported();
    } catch (const Unsupported& unsupported) {
        builder.dropStepsFrom(std::min(before, builder.stepCount()));
        builder.add({.run = runUnsupported,
                     .role = Role::Effect,
                     .text = unsupported.what.empty() ? std::string(statement.opcode) : unsupported.what});
    }
}

// A guard becomes a branch around its instruction, so that no handler needs to know about guards.
void lowerGuarded(Builder& builder, const ptx::Statement& statement, const ptx::Operand& guard) {
    const bool isKnown = builder.isPredicate(guard.name);
    const Register condition = isKnown ? builder.read({.name = guard.name}, types::predicate) : builder.literal(0);
    const int guarded = builder.newBlock();
    const int after = builder.newBlock();
    builder.endBlock({.inputs = {condition}}, guard.negated ? std::vector{after, guarded} : std::vector{guarded, after},
                     guarded);
    lowerInstruction(builder, statement);
    builder.endBlock({}, {after}, after);
}

FunctionCode lowerFunction(Linkage& linkage, int index, bool isRecursive) {
    const ptx::Function& source = linkage.module.functions[index];
    FunctionCode function{.index = index};
    DeviceFunction& device = linkage.code.program.functions[index];
    device.isRecursive = isRecursive;
    if (isRecursive)
        function.frame = linkage.code.fresh(8);
    for (const int parameter : source.isKernel ? std::vector<int>() : source.parameters)
        device.parameters.push_back(linkage.localIndex(parameter));
    if (!source.results.empty())
        device.result = linkage.localIndex(source.results[0]);
    for (const ptx::Scope& scope : source.scopes)
        for (const auto& [name, variable] : scope.variables)
            if (linkage.module.variables[variable].space == ptx::Space::Local)
                device.arrays.push_back(linkage.localIndex(variable));

    Builder builder(linkage, function);
    for (const ptx::Statement& statement : source.body) {
        builder.setStatement(statement);
        if (source.usesClusters && &statement == source.body.data())
            builder.add({.run = runUnsupported, .role = Role::Effect, .text = "__cluster_dims__"});
        if (statement.opcode.empty()) {
            const int labelled = builder.blockOfLabel(statement.label);
            builder.endBlock({}, {labelled}, labelled);
        } else if (statement.guard) {
            lowerGuarded(builder, statement, *statement.guard);
        } else {
            lowerInstruction(builder, statement);
        }
    }
    builder.endBlock({.run = runExit}, {}, 0);
    layOut(function);
    return function;
}
} // namespace

Program lowerKernel(const ptx::Module& module, int kernel, const std::vector<uint64_t>& globalAddresses,
                    std::span<const std::string> userFiles) {
    Code code;
    code.program.kernel = kernel;
    code.program.functions.resize(module.functions.size());
    code.program.sharedArrays[0] = {"the dynamic shared memory", ptx::Space::Shared, 0, 0, true};
    for (const int parameter : module.functions[kernel].parameters)
        code.program.parameterBytes.push_back(module.variables[parameter].bytes);

    Linkage linkage{module, globalAddresses, code, {}, {}, {}};
    for (const auto& [number, path] : module.files)
        if (std::ranges::count(userFiles, path) > 0)
            linkage.userFiles.insert(number);
    const CallGraph calls(module);
    for (const int callee : calls.reachableFrom(kernel))
        code.functions.push_back(
            lowerFunction(linkage, callee, std::ranges::count(calls.reachableFrom(callee), callee) > 0));
    code.functions.push_back(lowerFunction(linkage, kernel, false));
    simplify(code);
    classifyAccesses(code);
    traceAddresses(code);
    markJoinedLoads(code);
    markMergedAtomics(code);
    return emit(std::move(code));
}
} // namespace wb::sim
