#include "core/sim/checks/UndefinedValues.h"

#include "core/sim/exec/Block.h"

namespace wb::sim {
namespace {
LaneMask undefinedInputs(const Step& step, Warp& warp) {
    LaneMask lanes = 0;
    if (step.role == Role::Select) {
        for (const uint32_t lane : Lanes{warp.active})
            lanes |=
                warp.undefined(step.inputs[warp.lanes<uint32_t>(step.inputs[2])[lane] != 0 ? 0 : 1]) & laneBit(lane);
        return lanes;
    }
    for (const Register input : step.inputs)
        lanes |= warp.undefined(input);
    return lanes & warp.active;
}
} // namespace

void traceUnsetVariables(Warp& warp) {
    const Program& program = warp.block->grid.program;
    warp.undefinedLanes.resize(program.registerBytes / sizeof(LaneArray<uint32_t>));
    for (const uint32_t slot : program.unsetSlots)
        warp.undefined(slot) = allLanes;
}

const Op* runTracingUndefined(const Op* op, Warp& warp) {
    for (; op; op = op->run(*op, warp)) {
        const Step& step = *op->step;
        if (step.role == Role::Collective && !step.inner) // it knows which lane each value comes from
            continue;
        const LaneMask lanes = undefinedInputs(step, warp);
        if (lanes != 0 && !warp.undefinedSource && accumulates(step))
            warp.undefinedSource = op;
        if (lanes != 0 && warp.undefinedSource && step.accessBytes != 0 && writes(step.access) &&
            step.space != ptx::Space::Local && step.space != ptx::Space::Parameter)
            warp.report({.kind = accumulates(*warp.undefinedSource->step) ? FaultKind::UnsetVariable
                                                                          : FaultKind::UndefinedShuffle,
                         .site = {warp.undefinedSource->step->position},
                         .otherSite = {step.position}},
                        lanes);
        for (const Register output : step.outputs)
            warp.undefined(output) = (warp.undefined(output) & ~warp.active) | lanes;
    }
    return nullptr;
}
} // namespace wb::sim
