#pragma once
#include "core/sim/checks/Fault.h"

#include <atomic>
#include <shared_mutex>
#include <unordered_map>

namespace wb::sim {
/// Who accessed a granule, when and where, packed from high to low as block, clock, site, thread. 0 is nobody.
using Stamp = uint64_t;

struct StampLayout {
    static constexpr int threadBits = 10;
    static constexpr Stamp threadMask = (1 << threadBits) - 1;
    int clockShift = 0;
    int blockShift = 0;

    int usedThreadBits = 0;
    int usedBlockBits = 0;
    bool clockTicks = false; ///< Without barriers, fences and warp operations, it stays at 1.

    StampLayout(uint64_t blocks, uint64_t threadsPerBlock, size_t sites, bool clockTicks)
        : clockShift(threadBits + int(std::bit_width(sites))),
          blockShift(std::max(64 - int(std::bit_width(blocks)), clockShift + 1)),
          usedThreadBits(int(std::bit_width((threadsPerBlock - 1) | 1))),
          usedBlockBits(int(std::bit_width(blocks - 1))), clockTicks(clockTicks) {}

    uint64_t latestClock() const { return (uint64_t(1) << (blockShift - clockShift)) - 1; }
    ThreadId threadOf(Stamp stamp) const { return {stamp >> blockShift, uint32_t(stamp & threadMask)}; }
    uint64_t clockOf(Stamp stamp) const { return stamp >> clockShift & latestClock(); }
    uint32_t siteOf(Stamp stamp) const { return uint32_t((stamp & ((Stamp(1) << clockShift) - 1)) >> threadBits); }
};

/// The fences of a launch. A fence publishes what came before it, and a later atomic read by any thread acquires it.
/// Which address carried the signal is not tracked: this can miss a race, but it never invents one.
class FenceLog {
public:
    struct Fence {
        uint32_t warp = 0;
        LaneMask lanes = 0;
        uint64_t laneClock = 0;  ///< Covers earlier accesses by those lanes,
        uint64_t warpClock = 0;  ///< by their whole warp,
        uint64_t blockClock = 0; ///< and by their whole block.
        bool withinBlock = false;
        uint64_t time = 0;
    };

    void add(uint64_t block, Fence fence);
    uint64_t now() const { return m_now; }
    /// Whether a fence no later than `time` covers an access, for a reader in `readerBlock`.
    bool covers(ThreadId thread, uint64_t clock, uint64_t time, uint64_t readerBlock) const;

private:
    mutable std::shared_mutex m_mutex;
    std::unordered_map<uint64_t, std::vector<Fence>> m_fences;
    std::atomic<uint64_t> m_now = 0;
};

/// Knows which earlier accesses are guaranteed to come before those that a block's threads make now.
class Ordering {
public:
    Ordering(const StampLayout& layout, FenceLog& fences) : m_layout(layout), m_fences(fences) {}

    void beginBlock(uint64_t block);
    void onBlockBarrier();
    /// A barrier for some warps only: `waiting` are those of `arrived` that waited for it, each at its own clock.
    void onPartialBarrier(uint32_t arrived, uint32_t waiting, const LaneArray<uint64_t>& arrivalClocks);
    void onWarpSync(uint32_t warp, LaneMask lanes, bool isWholeWarp);
    void onFence(uint32_t warp, LaneMask lanes, bool withinBlock);
    void onAcquire(uint32_t warp, LaneMask lanes);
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
    /// The rarer ways for `earlier` to come before what `thread` does now, once barriers are ruled out.
    bool isOrdered(Stamp earlier, uint32_t thread) const;

private:
    using Matrix = LaneArray<LaneArray<uint64_t>>; ///< [a][b]: a has seen what b did before this clock.

    const StampLayout& m_layout;
    FenceLog& m_fences;
    uint64_t m_block = 0;
    uint64_t m_clock = 0;
    uint64_t m_barrierClock = 0;
    Stamp m_blockBase = 0;
    Stamp m_barrierStamp = 0;
    LaneArray<uint64_t> m_warpClocks{};
    std::array<std::unique_ptr<Matrix>, warpSize> m_seenByLane;
    std::unique_ptr<Matrix> m_seenByWarp;
    uint32_t m_partlySyncedWarps = 0;
    bool m_hadPartialBarrier = false;
    bool m_hadBlockFence = false;
    std::vector<uint64_t> m_acquiredByThread; ///< Fence times; empty until a thread acquires.
    uint64_t m_acquiredByAny = 0;
    uint64_t m_acquiredByAll = 0;
};
} // namespace wb::sim
