#include "core/sim/lower/Code.h"
#include "core/support/Text.h"

#include <set>

namespace wb::sim {
bool accumulates(const Step& step) {
    const std::string_view stem = step.operation.substr(0, step.operation.find('.'));
    const bool multipliesMatrices = step.role == Role::Collective && step.inner && step.accessBytes == 0;
    return multipliesMatrices || (!step.isInLibrary && isOneOf(stem, "add sub mul mad fma min max")) ||
           isOneOf(step.operation, "small.add small.sub small.mul small.fma");
}

// Only a loop's own edges go backwards, so a register that is read before any step writes it has no value at first.
// The compiler leaves many such for the parts of vectors and for values that are never used. Those are only copied.
std::vector<Register> unsetAccumulators(const Code& code, const FunctionCode& function) {
    std::vector<bool> isSeen(code.registers.size());
    std::map<Register, std::set<Register>> unsetBehind;
    std::set<Register> found;
    for (const BasicBlock& block : function.blocks)
        for (const Step& step : block.steps) {
            for (const Register input : step.inputs) {
                if (!isSeen[input] && !code.registers[input].fixed && input != function.frame)
                    unsetBehind[input] = {input};
                isSeen[input] = true;
                const auto unset = unsetBehind.find(input);
                if (unset != unsetBehind.end() && accumulates(step))
                    found.insert(unset->second.begin(), unset->second.end());
                else if (unset != unsetBehind.end() && (step.role == Role::Copy || step.role == Role::Alias))
                    unsetBehind[step.outputs[0]].insert(unset->second.begin(), unset->second.end());
            }
            for (const Register output : step.outputs)
                isSeen[output] = true;
        }
    return {found.begin(), found.end()};
}
} // namespace wb::sim
