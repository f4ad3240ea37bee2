#pragma once
#include "core/sim/exec/Program.h"

namespace wb::sim {
/// Some lanes of a warp reading or writing one allocation, within its bounds.
struct Access {
    Access(const Op& op, Allocation& allocation, LaneMask lanes, uint32_t bytes)
        : allocation(allocation), op(op), kind(op.access), lanes(lanes), bytes(bytes) {}

    LaneArray<uint32_t> offsets; ///< From Allocation::data. Meaningful for `lanes` only.
    Allocation& allocation;
    const Op& op;
    AccessKind kind;
    LaneMask lanes;
    uint32_t bytes;                     ///< For each lane.
    bool isDense = false;               ///< The lanes are adjacent, and so is their memory.
    const std::byte* payload = nullptr; ///< What a store writes: `bytes` for each lane of the warp.

    std::byte* memory(uint32_t lane) const { return allocation.data + offsets[lane]; }
    const std::byte* stored(uint32_t lane) const { return payload + size_t(lane) * bytes; }
    uint32_t denseOffset() const { return offsets[firstLane(lanes)]; }
    uint32_t denseBytes() const { return uint32_t(std::popcount(lanes)) * bytes; }
};
} // namespace wb::sim
