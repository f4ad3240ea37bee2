#pragma once
#include "core/sim/checks/HandOvers.h"
#include "core/sim/checks/Stamp.h"

namespace wb::sim {
/// Knows which earlier accesses are guaranteed to come before those that a block's threads make now.
class Ordering {
public:
    /// Shuffles and votes bring lanes together, but the compiler may move a plain store across them.
    enum class Meeting { Exchange, Barrier };

    Ordering(const StampLayout& layout, HandOverLog& log) : m_layout(layout), m_handOvers(log) {}

    void beginBlock(uint64_t block);
    void onBlockBarrier();
    /// A barrier for some warps only: `waiting` are those of `arrived` that waited for it, each at its own clock.
    void onPartialBarrier(uint32_t arrived, uint32_t waiting, const LaneArray<uint64_t>& arrivalClocks);
    void onWarpMeeting(Meeting meeting, uint32_t warp, LaneMask lanes, bool isWholeWarp);
    void onFence(uint32_t warp, LaneMask lanes, bool withinBlock);
    /// For an atomic or volatile access, which may send or receive a signal. Hold its stripe locks.
    void onStrongAccess(const Access& access, uint32_t warp);
    /// Starts a new moment, and returns a clock that is later than every access so far.
    uint64_t tick() { return ++m_clock; }

    Stamp stamp(uint32_t site, uint32_t warp) const {
        return m_blockBase | std::min(m_clock, m_layout.latestClock()) << m_layout.clockShift |
               Stamp(site) << StampLayout::threadBits | warp * warpSize;
    }
    /// This block's stamps below this one lie before its latest barrier.
    Stamp barrierStamp() const { return m_barrierStamp; }
    Stamp blockBase() const { return m_blockBase; }
    const StampLayout& layout() const { return m_layout; }
    const HandOvers& handOvers() const { return m_handOvers; }
    /// The rarer ways for `earlier` to come before what `thread` does now, once barriers are ruled out.
    bool isOrdered(Stamp earlier, AccessKind earlierKind, uint32_t thread) const;
    /// The same, without counting hand-overs.
    bool haveMet(Stamp earlier, AccessKind earlierKind, uint32_t thread) const;

private:
    /// Which members of a group of 32, lanes or warps, have met: a has seen what b did before the clock at [a][b].
    class Acquaintance {
    public:
        void meet(uint32_t arrived, uint32_t waiting, const LaneArray<uint64_t>& arrivalClocks);
        bool hasSeen(uint32_t member, uint32_t other, uint64_t clock) const {
            return m_clocks && clock < (*m_clocks)[member][other];
        }

    private:
        std::unique_ptr<LaneArray<LaneArray<uint64_t>>> m_clocks;
    };

    struct WarpMeetings {
        uint64_t wholeClock = 0; ///< When all its lanes last met.
        uint64_t partClock = 0;  ///< When only some did.
        Acquaintance lanes;
    };

    HandOvers::Event eventOf(uint32_t warp, LaneMask lanes) const;

    const StampLayout& m_layout;
    HandOvers m_handOvers;
    uint64_t m_block = 0;
    uint64_t m_clock = 0;
    uint64_t m_barrierClock = 0;
    Stamp m_blockBase = 0;
    Stamp m_barrierStamp = 0;
    std::array<WarpMeetings, warpSize> m_meetings; ///< Of either kind.
    std::array<WarpMeetings, warpSize> m_warpBarriers;
    uint32_t m_warpsThatMet = 0;
    Acquaintance m_warps;
    bool m_hadPartialBarrier = false;
};
} // namespace wb::sim
