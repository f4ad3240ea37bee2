#include "core/sim/checks/Ordering.h"

#include <algorithm>

namespace wb::sim {
void FenceLog::add(uint64_t block, Fence fence) {
    const std::unique_lock lock(m_mutex);
    fence.time = ++m_now;
    m_fences[block].push_back(fence);
}

bool FenceLog::covers(ThreadId thread, uint64_t clock, uint64_t time, uint64_t readerBlock) const {
    const std::shared_lock lock(m_mutex);
    const auto fences = m_fences.find(thread.block);
    if (fences == m_fences.end())
        return false;
    auto fence = std::ranges::upper_bound(fences->second, clock, {}, &Fence::laneClock);
    for (; fence != fences->second.end() && fence->time <= time; ++fence) {
        const bool byWarp = fence->warp == thread.thread / warpSize &&
                            (clock < fence->warpClock || (fence->lanes & laneBit(thread.thread % warpSize)) != 0);
        if ((byWarp || clock < fence->blockClock) && (!fence->withinBlock || thread.block == readerBlock))
            return true;
    }
    return false;
}

void Ordering::beginBlock(uint64_t block) {
    m_block = block;
    m_blockBase = block << m_layout.blockShift;
    m_clock = 0;
    m_warpClocks = {};
    m_seenByLane = {};
    m_seenByWarp.reset();
    m_acquiredByThread.clear();
    m_acquiredByAny = 0;
    m_hadBlockFence = false;
    onBlockBarrier();
}

void Ordering::onBlockBarrier() {
    m_barrierClock = tick();
    m_barrierStamp = m_blockBase | std::min(m_clock, m_layout.latestClock()) << m_layout.clockShift;
    m_acquiredByAll = m_acquiredByAny;
    m_partlySyncedWarps = 0;
    m_hadPartialBarrier = false;
}

void Ordering::onPartialBarrier(uint32_t arrived, uint32_t waiting, const LaneArray<uint64_t>& arrivalClocks) {
    if (!m_seenByWarp)
        m_seenByWarp = std::make_unique<Matrix>();
    LaneArray<uint64_t> seen{};
    for (const uint32_t warp : Lanes{arrived}) {
        std::ranges::transform(seen, (*m_seenByWarp)[warp], seen.begin(), std::ranges::max);
        seen[warp] = std::max(seen[warp], arrivalClocks[warp]);
    }
    for (const uint32_t warp : Lanes{waiting}) {
        (*m_seenByWarp)[warp] = seen;
        if (!m_acquiredByThread.empty())
            std::fill_n(&m_acquiredByThread[size_t(warp) * warpSize], warpSize, m_acquiredByAny);
    }
    m_hadPartialBarrier = true;
}

void Ordering::onWarpSync(uint32_t warp, LaneMask lanes, bool isWholeWarp) {
    tick();
    if (m_acquiredByAny > m_acquiredByAll) {
        uint64_t* acquired = &m_acquiredByThread[size_t(warp) * warpSize];
        uint64_t latest = 0;
        for (const uint32_t lane : Lanes{lanes})
            latest = std::max(latest, acquired[lane]);
        for (const uint32_t lane : Lanes{lanes})
            acquired[lane] = latest;
    }
    if (isWholeWarp) {
        m_warpClocks[warp] = m_clock;
        m_partlySyncedWarps &= ~laneBit(warp);
        return;
    }
    if (!m_seenByLane[warp])
        m_seenByLane[warp] = std::make_unique<Matrix>();
    Matrix& matrix = *m_seenByLane[warp];
    LaneArray<uint64_t> seen{};
    for (const uint32_t lane : Lanes{lanes}) {
        std::ranges::transform(seen, matrix[lane], seen.begin(), std::ranges::max);
        seen[lane] = m_clock;
    }
    for (const uint32_t lane : Lanes{lanes})
        matrix[lane] = seen;
    m_partlySyncedWarps |= laneBit(warp);
}

void Ordering::onFence(uint32_t warp, LaneMask lanes, bool withinBlock) {
    tick();
    // After a partial sync, the fence is taken to cover the next larger group.
    m_fences.add(m_block, {.warp = warp,
                           .lanes = lanes,
                           .laneClock = m_clock,
                           .warpClock = (m_partlySyncedWarps & laneBit(warp)) != 0 ? m_clock : m_warpClocks[warp],
                           .blockClock = m_hadPartialBarrier ? m_clock : m_barrierClock,
                           .withinBlock = withinBlock});
    // Fences are cumulative: what these threads acquired within their block, they now pass on to the grid.
    if (!withinBlock && m_hadBlockFence && m_acquiredByAny > 0)
        m_fences.add(m_block, {.laneClock = m_clock, .blockClock = m_clock});
    m_hadBlockFence |= withinBlock;
}

void Ordering::onAcquire(uint32_t warp, LaneMask lanes) {
    const uint64_t now = m_fences.now();
    if (now == 0)
        return;
    m_acquiredByThread.resize(hardware::threadsPerBlock);
    for (const uint32_t lane : Lanes{lanes})
        m_acquiredByThread[warp * warpSize + lane] = now;
    m_acquiredByAny = now;
}

bool Ordering::isOrdered(Stamp earlier, uint32_t thread) const {
    const ThreadId other = m_layout.threadOf(earlier);
    const uint64_t clock = m_layout.clockOf(earlier);
    if (clock == m_layout.latestClock()) // the clock ran out of bits, so there is no telling
        return true;
    if (other.block == m_block) {
        const uint32_t warp = thread / warpSize;
        const uint32_t otherWarp = other.thread / warpSize;
        if (otherWarp == warp &&
            (clock < m_warpClocks[warp] ||
             (m_seenByLane[warp] && clock < (*m_seenByLane[warp])[thread % warpSize][other.thread % warpSize])))
            return true;
        if (m_seenByWarp && clock < (*m_seenByWarp)[warp][otherWarp])
            return true;
    }
    if (m_acquiredByAny == 0)
        return false;
    const uint64_t acquired = std::max(m_acquiredByAll, m_acquiredByThread[thread]);
    return acquired != 0 && m_fences.covers(other, clock, acquired, m_block);
}
} // namespace wb::sim
