#pragma once
#include "core/device/Inquiry.h"

#include <algorithm>
#include <bit>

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
    bool hasPartialBarriers = false;

    StampLayout(uint64_t blocks, uint64_t threadsPerBlock, size_t sites, bool clockTicks, bool hasPartialBarriers)
        : clockShift(threadBits + int(std::bit_width(sites))),
          blockShift(std::max(64 - int(std::bit_width(blocks)), clockShift + 1)),
          usedThreadBits(int(std::bit_width((threadsPerBlock - 1) | 1))),
          usedBlockBits(int(std::bit_width(blocks - 1))), clockTicks(clockTicks),
          hasPartialBarriers(hasPartialBarriers) {}

    uint64_t latestClock() const { return (uint64_t(1) << (blockShift - clockShift)) - 1; }
    ThreadId threadOf(Stamp stamp) const { return {stamp >> blockShift, uint32_t(stamp & threadMask)}; }
    uint64_t clockOf(Stamp stamp) const { return stamp >> clockShift & latestClock(); }
    uint32_t siteOf(Stamp stamp) const { return uint32_t((stamp & ((Stamp(1) << clockShift) - 1)) >> threadBits); }
};
} // namespace wb::sim
