#pragma once
#include "core/sim/checks/Fault.h"
#include "core/sim/exec/Program.h"

namespace wb::sim {
struct Block;

/// Lanes that are at the same operation.
struct Group {
    const Op* at = nullptr;
    LaneMask lanes = 0;
};

/// Adds the lanes to the group at the same operation, or else as a new one.
inline void join(std::vector<Group>& groups, Group group) {
    if (const auto same = std::ranges::find(groups, group.at, &Group::at); same != groups.end())
        same->lanes |= group.lanes;
    else
        groups.push_back(group);
}

/// A cp.async whose bytes land when its lanes wait for it.
struct PendingCopy {
    const Op* op = nullptr;
    LaneMask lanes = 0;
    LaneArray<uint64_t> targets;
    LaneArray<uint32_t> commits{}; ///< Groups committed since it was issued.
    LaneArray<std::array<std::byte, 16>> bytes{};
};

struct CallStack {
    std::vector<const Op*> calls;

    std::vector<uint64_t> savedRegisters;
    uint64_t localBytes = 0;
};

/// Divergent lanes form groups. The group at the lowest operation runs first, which brings lanes together again where
/// their paths meet, because the code is laid out in forward order.
struct Warp {
    std::byte* registers = nullptr;
    LaneMask active = 0;
    LaneMask live = 0;
    const Op* nextReady = nullptr; ///< Where the lowest other ready group is, or `endOfCode`.
    const Op* endOfCode = nullptr;
    Block* block = nullptr;
    uint32_t index = 0;
    int32_t fuel = 0; ///< Loop rounds until the next look at the clock.

    std::vector<Group> ready;    ///< Highest operation first.
    std::vector<Group> sleeping; ///< Spinning on memory; they go on in the warp's next turn.
    std::vector<Group> parked;   ///< At a collective or a barrier.
    bool isAtBarrier = false;
    bool changedMemory = false; ///< Since the last round of a polling loop.
    uint32_t pollRounds = 0;
    uint64_t clock = 0;
    std::vector<Group> skips; ///< Branches that took lanes past a barrier, since those lanes last came to one.

    std::vector<LaneMask> undefinedLanes; ///< By register; empty until a shuffle reads from an absent lane.
    const Op* undefinedSource = nullptr;
    std::vector<std::vector<std::unique_ptr<Allocation>>> locals; ///< By variable, then by depth of recursion.
    std::vector<CallStack> stacks;                                ///< By lane; empty until the first call.
    std::vector<PendingCopy> copies;

    template <typename T>
    T* lanes(uint32_t slot) const {
        return reinterpret_cast<T*>(registers + slot);
    }

    /// Continues the active lanes at `target`, unless another group should run first.
    const Op* goTo(const Op* target) { return target < nextReady ? target : switchGroup(target); }
    const Op* switchGroup(const Op* target);
    void makeReady(Group group);
    /// Activates the lowest ready group. Null if there is none.
    const Op* takeReady();
    /// Ends the active lanes' threads.
    const Op* exit();

    Allocation* find(uint64_t address);
    Allocation& local(size_t variable, size_t depth);
    LaneMask& undefined(uint32_t slot) { return undefinedLanes[slot / sizeof(LaneArray<uint32_t>)]; }
    /// `fault` describes the first of `culprits`.
    void report(const Fault& fault, LaneMask culprits) const;
};
} // namespace wb::sim
