// ptxas lets one lane make an integer atomic for its whole warp, if it can prove that all lanes have the same address.
#include "core/sim/lower/Code.h"

namespace wb::sim {
namespace {
bool differsByLane(const FixedValue& value) {
    using enum FixedValue::SpecialRegister;
    return value.kind == FixedValue::Special && (value.index == ThreadIndex || value.index == LaneId ||
                                                 (value.index >= LaneMaskEq && value.index <= LaneMaskGe));
}

// Branches are not followed, so the count of costs also looks at the addresses themselves.
std::vector<bool> findVaryingRegisters(Code& code) {
    std::vector<bool> varies(code.registers.size());
    for (const auto& [value, fixed] : code.fixedRegisters)
        varies[fixed] = differsByLane(value);
    for (bool changed = true; std::exchange(changed, false);)
        code.forEachStep([&](const Step& step) {
            const bool followsInputs =
                isPure(step) || (step.role == Role::Memory && !writes(step.access) && step.space != ptx::Space::Local);
            if (followsInputs && std::ranges::none_of(step.inputs, [&](Register input) { return bool(varies[input]); }))
                return;
            for (const Register output : step.outputs) {
                changed |= !varies[output];
                varies[output] = true;
            }
        });
    return varies;
}
} // namespace

void markMergedAtomics(Code& code) {
    std::vector<Step*> atomics;
    code.forEachStep([&](Step& step) {
        if (step.update == Step::Update::IntegerSum || step.update == Step::Update::IntegerFold)
            atomics.push_back(&step);
    });
    if (atomics.empty())
        return;
    const std::vector<bool> varies = findVaryingRegisters(code);
    for (Step* step : atomics) {
        const bool isSum = step->update == Step::Update::IntegerSum;
        const Register operand = step->inputs[1];
        const std::optional<FixedValue>& fixed = code.registers[operand].fixed;
        step->mergesInWarp =
            !varies[step->inputs[0]] && (step->accessBytes == 4 ? isSum || !step->looks : isSum && !varies[operand]);
        step->onlyCounts = isSum && step->accessBytes == 4 && !step->looks && fixed &&
                           fixed->kind == FixedValue::Literal && fixed->bits == 1;
    }
}
} // namespace wb::sim
