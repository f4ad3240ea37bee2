#pragma once
#include "core/sim/exec/Block.h"

namespace wb::sim {
/// What a branch does besides moving lanes. It is the immediate of a branch or jump.
enum class Edge : uint8_t {
    Forward,
    Loop,        ///< Goes back, so it keeps an eye on the clock.
    PollingLoop, ///< Goes back in a loop that may wait for another thread, so it lets others run.
    PastBarrier, ///< Skips a barrier, or leaves a loop that has one, and joins the code after it.
};

const Op* refuel(const Op& op, Warp& warp);
const Op* followPollingEdge(const Op& op, Warp& warp, LaneMask taken);

/// Sends `taken` to the branch's target, and the other active lanes to the next operation.
template <Edge edge>
[[gnu::always_inline]] inline const Op* branch(const Op& op, Warp& warp, LaneMask taken) {
    if (taken == 0)
        return warp.goTo(&op + 1);
    if constexpr (edge == Edge::Loop || edge == Edge::PollingLoop)
        if (--warp.fuel < 0 && !refuel(op, warp))
            return nullptr;
    if constexpr (edge == Edge::PollingLoop)
        return followPollingEdge(op, warp, taken);
    if constexpr (edge == Edge::PastBarrier)
        join(warp.skips, {&op, taken});
    if (taken == warp.active)
        return warp.goTo(&op + op.jump);
    const bool takenGoFirst = edge == Edge::Loop;
    warp.makeReady(takenGoFirst ? Group{&op + 1, warp.active & ~taken} : Group{&op + op.jump, taken});
    warp.active = takenGoFirst ? taken : warp.active & ~taken;
    return warp.goTo(takenGoFirst ? &op + op.jump : &op + 1);
}

Handler jumpHandler(Edge edge);
/// Input: an index into Step::list.
const Op* runJumpTable(const Op& op, Warp& warp);
const Op* runExit(const Op& op, Warp& warp);
const Op* runTrap(const Op& op, Warp& warp);
const Op* runUnsupported(const Op& op, Warp& warp);
/// The immediate says whether the fence holds only within the block.
const Op* runFence(const Op& op, Warp& warp);
const Op* runActiveMask(const Op& op, Warp& warp);
/// A 64-bit output. The clock advances with each reading, so that runs repeat and timed waits end.
const Op* runClock(const Op& op, Warp& warp);
/// Runs Step::inner under the Rounding in the immediate.
const Op* runWithRounding(const Op& op, Warp& warp);
} // namespace wb::sim
