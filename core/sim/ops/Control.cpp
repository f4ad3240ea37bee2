#include "core/sim/ops/Control.h"

#include <cfenv>

namespace wb::sim {
namespace {
template <Edge edge>
const Op* runJump(const Op& op, Warp& warp) {
    return branch<edge>(op, warp, warp.active);
}
} // namespace

const Op* refuel(const Op& op, Warp& warp) {
    constexpr int32_t roundsPerLook = 2048;
    Block& block = *warp.block;
    block.ranLong = true;
    if (!block.faults.empty())
        block.grid.onFault();
    if (block.grid.shouldContinue()) {
        warp.fuel = roundsPerLook;
        return &op;
    }
    if (block.grid.hasTimedOut())
        warp.report({.kind = FaultKind::Timeout, .site = {op.step->position}}, warp.active);
    warp.sleeping.push_back({&op, warp.active});
    return nullptr;
}

// A round that changed memory is worth another at once: so a compare-and-swap loop keeps its lanes together.
const Op* followPollingEdge(const Op& op, Warp& warp, LaneMask taken) {
    constexpr uint32_t mostRoundsInTurn = 64;
    if (const LaneMask leaving = warp.active & ~taken)
        warp.makeReady({&op + 1, leaving});
    warp.active = taken;
    if (std::exchange(warp.changedMemory, false) && ++warp.pollRounds % mostRoundsInTurn != 0)
        return warp.goTo(&op + op.jump);
    warp.sleeping.push_back({&op + op.jump, taken});
    return nullptr;
}

Handler jumpHandler(Edge edge) {
    constexpr std::array handlers{runJump<Edge::Forward>, runJump<Edge::Loop>, runJump<Edge::PollingLoop>,
                                  runJump<Edge::PastBarrier>};
    return handlers[size_t(edge)];
}

const Op* runJumpTable(const Op& op, Warp& warp) {
    const std::vector<int>& targets = op.step->list;
    for (const uint32_t lane : Lanes{warp.active}) {
        const size_t choice = std::min<size_t>(warp.lanes<uint32_t>(op.slots[0])[lane], targets.size() - 1);
        warp.makeReady({&warp.block->grid.program.ops[targets[choice]], laneBit(lane)});
    }
    return nullptr;
}

const Op* runExit(const Op& /*op*/, Warp& warp) {
    return warp.exit();
}

const Op* runTrap(const Op& op, Warp& warp) {
    warp.report({.kind = FaultKind::Trap, .site = {op.step->position}}, warp.active);
    return warp.exit();
}

const Op* runUnsupported(const Op& op, Warp& warp) {
    warp.report({.kind = FaultKind::Unsupported, .site = {op.step->position}, .text = op.step->text}, warp.active);
    warp.block->grid.abort();
    warp.sleeping.push_back({&op, warp.active});
    return nullptr;
}

const Op* runFence(const Op& op, Warp& warp) {
    std::atomic_thread_fence(std::memory_order_seq_cst);
    if (warp.block->grid.options.checks && op.step->releases)
        warp.block->ordering.onFence(warp.index, warp.active, op.immediate != 0);
    return &op + 1;
}

const Op* runActiveMask(const Op& op, Warp& warp) {
    for (const uint32_t lane : Lanes{warp.active})
        warp.lanes<uint32_t>(op.slots[0])[lane] = warp.active;
    return &op + 1;
}

const Op* runClock(const Op& op, Warp& warp) {
    warp.clock += 1000;
    for (const uint32_t lane : Lanes{warp.active})
        warp.lanes<uint64_t>(op.slots[0])[lane] = warp.clock;
    return &op + 1;
}

const Op* runWithRounding(const Op& op, Warp& warp) {
    constexpr std::array modes{FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
    std::fesetround(modes[op.immediate]);
    const Op* next = op.step->inner(op, warp);
    std::fesetround(FE_TONEAREST);
    return next;
}
} // namespace wb::sim
