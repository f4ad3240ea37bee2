// Memory accesses in their general form, lane by lane. LoadStore.cpp has the quick paths.
#include "core/sim/ops/Transfer.h"

#include "core/sim/checks/MemoryChecks.h"
#include "core/sim/inquiry/Observer.h"

#include <cstring>

namespace wb::sim {
CheckedAccess::CheckedAccess(const Access& access, Warp& warp)
    : m_guard(warp.block->grid.locks, access), m_access(access), m_warp(warp) {
    if (isStrong(access.kind))
        warp.block->ordering.onStrongAccess(access, warp.index);
    if (access.allocation.isWatched)
        checkAccess(access, warp);
}

CheckedAccess::~CheckedAccess() {
    if (Observer* observer = m_warp.block->grid.observer)
        observer->onAccess(m_access, m_warp);
}

Addresses addressesIn(const Warp& warp, uint32_t slot, uint64_t offset) {
    Addresses addresses;
    for (uint32_t lane = 0; lane < warpSize; ++lane)
        addresses[lane] = warp.lanes<uint64_t>(slot)[lane] + offset;
    return addresses;
}

void forEachAllocation(const Op& op, Warp& warp, const Addresses& addresses, LaneMask lanes, uint32_t bytes,
                       const std::function<void(Access&)>& visit) {
    while (lanes != 0) {
        const uint32_t leader = firstLane(lanes);
        Allocation* allocation = warp.find(addresses[leader]);
        const uint64_t size = allocation && !(allocation->isReadOnly && writes(op.access)) ? allocation->bytes : 0;
        const uint64_t base = allocation ? allocation->address : 0;
        const auto isAllowed = [&](uint32_t lane) {
            return size >= bytes && addresses[lane] - base <= size - bytes && (addresses[lane] & (bytes - 1)) == 0;
        };
        if (!isAllowed(leader)) {
            reportBadAccess(op, warp, laneBit(leader), addresses[leader], bytes, allocation);
            lanes &= ~laneBit(leader);
            continue;
        }
        Access access(op, *allocation, 0, bytes);
        for (const uint32_t lane : Lanes{lanes}) {
            access.lanes |= isAllowed(lane) ? laneBit(lane) : 0;
            access.offsets[lane] = uint32_t(addresses[lane] - base) + lane * allocation->laneStride;
        }
        lanes &= ~access.lanes;
        visit(access);
    }
}

void readLanes(const Op& op, Warp& warp, const Addresses& addresses, LaneMask lanes, uint32_t bytes,
               std::byte* packed) {
    for (const uint32_t lane : Lanes{lanes})
        std::memset(packed + size_t(lane) * bytes, 0, bytes);
    forEachAllocation(op, warp, addresses, lanes, bytes, [&](const Access& access) {
        const CheckedAccess checked(access, warp);
        for (const uint32_t lane : Lanes{access.lanes})
            std::memcpy(packed + size_t(lane) * bytes, access.memory(lane), bytes);
    });
}

void writeLanes(const Op& op, Warp& warp, const Addresses& addresses, LaneMask lanes, uint32_t bytes,
                const std::byte* packed) {
    forEachAllocation(op, warp, addresses, lanes, bytes, [&](Access& access) {
        access.payload = packed;
        const CheckedAccess checked(access, warp);
        for (const uint32_t lane : Lanes{access.lanes})
            std::memcpy(access.memory(lane), access.stored(lane), bytes);
    });
}
} // namespace wb::sim
