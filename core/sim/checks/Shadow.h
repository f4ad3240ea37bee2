#pragma once
#include "core/sim/checks/Fault.h"
#include "core/sim/checks/Ordering.h"
#include "core/sim/memory/StripeLocks.h"

namespace wb::sim {
/// Finds races on one allocation, by remembering for each granule its last writer, two readers and two atomics.
/// Two of each are enough, because the pair that is kept lies furthest apart in the lane, warp, block hierarchy.
/// A barrier for some warps only cuts across that hierarchy, so then each warp's latest reader is kept too.
class Shadow {
public:
    /// One block's view: its ordering, and where its races go.
    struct Observer {
        const Ordering& ordering;
        const std::vector<Site>& sites;
        StripeLocks& locks;
        BlockFaults& faults;
        uint64_t block = 0;
    };

    /// Atomics can race if some of them hold only within their block.
    static std::shared_ptr<Shadow> make(const Allocation& allocation, uint32_t granuleBytes, bool atomicsCanRace,
                                        const StampLayout& layout);
    virtual ~Shadow() = default;
    /// Call before a store changes memory. For global memory, hold the access's stripe locks.
    virtual void observe(const Access& access, uint32_t warp, const Observer& observer) = 0;
};
} // namespace wb::sim
