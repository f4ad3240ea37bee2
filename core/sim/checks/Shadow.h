#pragma once
#include "core/sim/checks/RunShadow.h"

namespace wb::sim {
/// Finds races on one allocation, by remembering for each granule its last writer, two readers and two atomics.
/// Two of each are enough, because the pair that is kept lies furthest apart in the lane, warp, block hierarchy.
class Shadow {
public:
    /// One block's view: its ordering, and where its races go.
    struct Observer {
        const Ordering& ordering;
        const std::vector<Site>& sites;
        BlockFaults& faults;
        uint64_t block = 0;
    };

    Shadow(uint64_t bytes, uint32_t granuleBytes);
    /// Call before a store changes memory. For global memory, hold the access's stripe locks.
    void observe(const Access& access, uint32_t warp, const Observer& observer);

private:
    enum Plane { Writer, Reader, SecondReader, Atomic, SecondAtomic, PlaneCount };
    class Visit;

    /// Reads of shared memory wait here until something writes. Most are dropped at the next barrier, unchecked.
    struct PendingRead {
        LaneArray<uint32_t> offsets;
        Stamp stamp = 0;
        LaneMask lanes = 0;
        uint32_t bytes = 0;
    };

    void spellOutRuns(const Access& access);
    bool deferRead(const Access& access, Stamp stamp, const Ordering& ordering);
    void stampPendingReads(const Ordering& ordering, const Visit& visit);
    Stamp* plane(Plane which) const { return m_planes[which].load(std::memory_order_acquire); }
    Stamp* planeForWriting(Plane which);

    uint32_t m_granuleShift = 0;
    uint64_t m_granules = 0;
    RunShadow m_runs; ///< For global memory only: shared memory is small, and seldom used so simply.
    std::array<std::atomic<Stamp*>, PlaneCount> m_planes{}; ///< Null until used.
    std::array<ZeroedArray<Stamp>, PlaneCount> m_storage;
    std::mutex m_storageMutex;
    std::vector<PendingRead> m_pending;
    Stamp m_latestWrite = 0;
};
} // namespace wb::sim
