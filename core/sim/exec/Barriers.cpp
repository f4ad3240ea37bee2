// The block-wide barriers of a Block: bar.sync, bar.arrive and bar.red.
#include "core/sim/exec/Block.h"
#include "core/sim/inquiry/Observer.h"
#include "core/sim/ops/Collectives.h"

#include <cstring>

namespace wb::sim {
namespace {
BarrierMode modeOf(const Op& op) {
    return unpack<BarrierMode>(op.immediate);
}

// Every thread of the block must reach the very same __syncthreads. Barriers with a thread count, and the unaligned
// kind that cooperative groups use, may be met from different places.
bool needsOnePlace(const Block::Barrier& barrier, const Op& op) {
    return barrier.expectedWarps == 0 && modeOf(op).isAligned;
}

void storeReduction(Block& block, uint32_t waiting) {
    uint32_t threads = 0;
    uint32_t agreeing = 0;
    for (const uint32_t warp : Lanes{waiting})
        for (const Group& group : block.warps[warp].parked)
            for (const uint32_t lane : Lanes{modeOf(*group.at).reduction != BarrierMode::None ? group.lanes : 0}) {
                ++threads;
                agreeing += block.warps[warp].lanes<uint32_t>(group.at->step->inputs[2])[lane] != 0;
            }
    for (const uint32_t warp : Lanes{waiting})
        for (const Group& group : block.warps[warp].parked) {
            const auto reduction = modeOf(*group.at).reduction;
            const bool holds = reduction == BarrierMode::And ? agreeing == threads : agreeing > 0;
            for (const uint32_t lane : Lanes{reduction != BarrierMode::None ? group.lanes : 0})
                block.warps[warp].lanes<uint32_t>(group.at->slots[0])[lane] = reduction == BarrierMode::Count ? agreeing
                                                                              : holds                         ? ~0U
                                                                                                              : 0;
        }
}
} // namespace

void Block::arrive(Warp& warp) {
    const Group first = warp.parked.front();
    const BarrierMode mode = modeOf(*first.at);
    const uint32_t* operands = first.at->slots.data() + (mode.reduction != BarrierMode::None ? 1 : 0);
    const uint32_t id = warp.lanes<uint32_t>(operands[0])[firstLane(first.lanes)] % m_barriers.size();
    Barrier& barrier = m_barriers[id];
    if (barrier.arrived == 0) {
        barrier.expectedWarps = warp.lanes<uint32_t>(operands[1])[firstLane(first.lanes)] / warpSize;
        barrier.first = first.at;
        barrier.firstThread = {index, warp.index * warpSize + firstLane(first.lanes)};
        m_barriersInUse |= laneBit(id);
    }
    if (first.at != barrier.first || warp.parked.size() > 1)
        checkSameBarrier(barrier, warp);
    if (!warp.skips.empty()) {
        for (Group& skip : warp.skips)
            skip.lanes &= ~warp.live;
        std::erase_if(warp.skips, [](const Group& skip) { return skip.lanes == 0; });
        m_anySkipped |= !warp.skips.empty();
    }
    if (barrier.expectedWarps != 0)
        barrier.arrivalClocks[warp.index] = ordering.tick();
    barrier.arrived |= laneBit(warp.index);
    if (mode.waits) {
        barrier.waiting |= laneBit(warp.index);
        warp.isAtBarrier = true;
    } else {
        resumeParked(warp);
    }
    releaseIfComplete(barrier);
}

void Block::releaseIfComplete(Barrier& barrier) {
    const bool isComplete = barrier.expectedWarps == 0
                                ? (m_liveWarps & ~barrier.arrived) == 0
                                : uint32_t(std::popcount(barrier.arrived)) >= barrier.expectedWarps;
    if (isComplete && barrier.arrived != 0)
        release(barrier);
}

void Block::release(Barrier& barrier) {
    if (grid.observer)
        grid.observer->onBarrier(*this, barrier.waiting);
    if (m_anySkipped)
        checkNoneSkipped(barrier);
    if (modeOf(*barrier.first).reduction != BarrierMode::None)
        storeReduction(*this, barrier.waiting);
    if (barrier.expectedWarps == 0 || size_t(std::popcount(barrier.waiting)) == warps.size())
        ordering.onBlockBarrier();
    else
        ordering.onPartialBarrier(barrier.arrived, barrier.waiting, barrier.arrivalClocks);
    for (const Allocation& array : shared)
        if (WrittenMap* map = array.written.get(); map && !map->isFull)
            map->isFull = !std::memchr(map->granules.data(), 0, array.bytes >> map->granuleShift);
    for (const uint32_t waiter : Lanes{barrier.waiting}) {
        warps[waiter].isAtBarrier = false;
        resumeParked(warps[waiter]);
    }
    m_runnableWarps |= barrier.waiting;
    barrier.arrived = barrier.waiting = 0;
    progressed = true;
}

void Block::checkSameBarrier(const Barrier& barrier, const Warp& warp) {
    for (const Group& group : warp.parked)
        if (group.at->step->position != barrier.first->step->position && needsOnePlace(barrier, *group.at) &&
            needsOnePlace(barrier, *barrier.first))
            warp.report({.kind = FaultKind::BarrierMismatch,
                         .site = {group.at->step->position},
                         .otherSite = {barrier.first->step->position},
                         .other = barrier.firstThread},
                        group.lanes);
}

void Block::checkNoneSkipped(const Barrier& barrier) {
    const auto skips = [&](const Op& branch) {
        const Op* first = branch.step->leftLoop >= 0 ? &grid.program.ops[size_t(branch.step->leftLoop)] : &branch;
        return first <= barrier.first && barrier.first < &branch + branch.jump;
    };
    for (const Warp& warp : warps)
        for (const Group& skip : warp.skips)
            if (barrier.expectedWarps == 0 && skips(*skip.at))
                warp.report({.kind = FaultKind::BarrierSkipped,
                             .site = {barrier.first->step->position},
                             .otherSite = {skip.at->step->position},
                             .other = barrier.firstThread},
                            skip.lanes);
}

void Block::reportDeadlock() {
    for (const uint32_t warp : Lanes{m_liveWarps})
        for (const Group& group : warps[warp].parked)
            warps[warp].report({.kind = FaultKind::BarrierDeadlock, .site = {group.at->step->position}}, group.lanes);
    grid.abort();
}
} // namespace wb::sim
