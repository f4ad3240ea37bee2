#include "core/sim/checks/Ordering.h"

namespace wb::sim {
void Ordering::Acquaintance::meet(uint32_t arrived, uint32_t waiting, const LaneArray<uint64_t>& arrivalClocks) {
    if (!m_clocks)
        m_clocks = std::make_unique<LaneArray<LaneArray<uint64_t>>>();
    LaneArray<uint64_t> seen{};
    for (const uint32_t member : Lanes{arrived}) {
        std::ranges::transform(seen, (*m_clocks)[member], seen.begin(), std::ranges::max);
        seen[member] = std::max(seen[member], arrivalClocks[member]);
    }
    for (const uint32_t member : Lanes{waiting})
        (*m_clocks)[member] = seen;
}

void Ordering::beginBlock(uint64_t block) {
    m_block = block;
    m_blockBase = block << m_layout.blockShift;
    m_clock = 0;
    for (const uint32_t warp : Lanes{std::exchange(m_warpsThatMet, 0)}) {
        m_meetings[warp] = {};
        m_warpBarriers[warp] = {};
    }
    m_warps = {};
    m_handOvers.beginBlock(block);
    onBlockBarrier();
}

void Ordering::onBlockBarrier() {
    m_barrierClock = tick();
    m_barrierStamp = m_blockBase | std::min(m_clock, m_layout.latestClock()) << m_layout.clockShift;
    m_hadPartialBarrier = false;
    if (m_handOvers.canSend())
        m_handOvers.onBlockBarrier();
}

void Ordering::onPartialBarrier(uint32_t arrived, uint32_t waiting, const LaneArray<uint64_t>& arrivalClocks) {
    m_warps.meet(arrived, waiting, arrivalClocks);
    m_handOvers.onPartialBarrier(waiting);
    m_hadPartialBarrier = true;
}

void Ordering::onWarpMeeting(Meeting meeting, uint32_t warp, LaneMask lanes, bool isWholeWarp) {
    tick();
    const auto note = [&](WarpMeetings& meetings) {
        (isWholeWarp ? meetings.wholeClock : meetings.partClock) = m_clock;
        if (isWholeWarp)
            return;
        LaneArray<uint64_t> now;
        now.fill(m_clock);
        meetings.lanes.meet(lanes, lanes, now);
    };
    note(m_meetings[warp]);
    if (meeting == Meeting::Barrier)
        note(m_warpBarriers[warp]);
    m_warpsThatMet |= laneBit(warp);
    if (m_handOvers.canSend())
        m_handOvers.onWarpMeeting(warp, isWholeWarp ? allLanes : lanes);
}

// After a partial meeting, the event is taken to follow the next larger group.
HandOvers::Event Ordering::eventOf(uint32_t warp, LaneMask lanes) const {
    const WarpMeetings& meetings = m_meetings[warp];
    return {.warp = warp,
            .lanes = lanes,
            .laneClock = m_clock,
            .warpClock = meetings.partClock > m_barrierClock ? std::max(meetings.partClock, meetings.wholeClock)
                                                             : meetings.wholeClock,
            .blockClock = m_hadPartialBarrier ? m_clock : m_barrierClock};
}

void Ordering::onFence(uint32_t warp, LaneMask lanes, bool withinBlock) {
    tick();
    HandOvers::Event fence = eventOf(warp, lanes);
    fence.withinBlock = withinBlock;
    m_handOvers.onFence(fence);
}

// Lanes that update one word take turns, so each receives what the others send.
void Ordering::onStrongAccess(const Access& access, uint32_t warp) {
    if (access.allocation.laneStride != 0)
        return;
    if (writes(access.kind) && m_handOvers.canSend())
        m_handOvers.onSignal(access, eventOf(warp, access.lanes));
    if (access.op.step->looks && !access.op.step->isRelaxed)
        m_handOvers.onLook(access, warp);
}

bool Ordering::isOrdered(Stamp earlier, AccessKind earlierKind, uint32_t thread) const {
    return haveMet(earlier, earlierKind, thread) ||
           m_handOvers.covers(thread, m_layout.threadOf(earlier), m_layout.clockOf(earlier));
}

bool Ordering::haveMet(Stamp earlier, AccessKind earlierKind, uint32_t thread) const {
    const ThreadId other = m_layout.threadOf(earlier);
    const uint64_t clock = m_layout.clockOf(earlier);
    if (clock == m_layout.latestClock()) // the clock ran out of bits, so there is no telling
        return true;
    if (other.block == m_block) {
        const uint32_t warp = thread / warpSize;
        const uint32_t otherWarp = other.thread / warpSize;
        const bool isPlainStore = writes(earlierKind) && !isStrong(earlierKind);
        const WarpMeetings& meetings = (isPlainStore ? m_warpBarriers : m_meetings)[warp];
        if (otherWarp == warp &&
            (clock < meetings.wholeClock || meetings.lanes.hasSeen(thread % warpSize, other.thread % warpSize, clock)))
            return true;
        if (m_warps.hasSeen(warp, otherWarp, clock))
            return true;
    }
    return false;
}
} // namespace wb::sim
