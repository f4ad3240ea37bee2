#pragma once
#include "core/device/Device.h"
#include "core/sim/memory/Access.h"

namespace wb::sim {
class Grid;
/// Shows an access to the checks that watch its allocation: races, unwritten memory, and a trial's footprints.
void checkAccess(const Access& access, Warp& warp);
/// Says why `lanes` may not access `bytes` at `address`, which is the first lane's. `allocation` may be null.
void reportBadAccess(const Op& op, Warp& warp, LaneMask lanes, uint64_t address, uint32_t bytes,
                     const Allocation* allocation);
/// Sets up the shadow and the written map that an allocation needs, given how the kernel may use it.
void watch(Allocation& allocation, const Grid& grid);
/// Of memory that is shared with the host, each page that has been touched counts as written.
void noteHostsWrites(const Allocation& allocation);
} // namespace wb::sim
