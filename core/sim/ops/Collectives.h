#pragma once
#include "core/sim/exec/Program.h"
#include "core/sim/ops/Modifiers.h"

namespace wb::sim {
/// Inputs: the member mask, then the instruction's own. The immediate is the kind.
enum class Collective : uint8_t {
    SyncWarp,
    ShuffleUp,
    ShuffleDown,
    ShuffleButterfly,
    ShuffleIndex,
    VoteAll,
    VoteAny,
    VoteUniform,
    Ballot,
    MatchAny,
    MatchAll,
    ReduceAdd,
    ReduceMinSigned,
    ReduceMaxSigned,
    ReduceMinUnsigned,
    ReduceMaxUnsigned,
    ReduceAnd,
    ReduceOr,
    ReduceXor,
    Elect,
};
const Op* runCollective(const Op& op, Warp& warp);

/// For instructions that need the whole warp in one place. Step::inner does the work.
const Op* runWholeWarp(const Op& op, Warp& warp);

/// Inputs: the barrier's number, its thread count or 0, and for a reduction the predicate.
struct BarrierMode {
    enum Reduction : uint8_t { None, Count, And, Or };
    bool isAligned = true;
    bool waits = true;
    Reduction reduction = None;
};
const Op* runBarrier(const Op& op, Warp& warp);

/// Completes what the parked lanes wait for, once no lane of the warp can run. Returns whether any became ready.
bool settleParked(Warp& warp);
/// Makes every parked group ready, after its operation.
void resumeParked(Warp& warp);
} // namespace wb::sim
