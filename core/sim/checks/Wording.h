#pragma once
#include "core/device/LaunchRules.h"
#include "core/sim/checks/Fault.h"

#include <span>

namespace wb::sim {
struct WordingContext {
    const ptx::Module& module;
    std::span<const std::string> userFiles;
    const Geometry& geometry;
    uint64_t finishedBlocks = 0;
    double seconds = 0;
    bool lacksGridBarrier = false;
    bool hasRunOutOfHeap = false;
};

/// Puts faults into the user's terms, in the order of their lines. Faults that merely follow from others are left out.
Findings describeFaults(std::vector<Fault> faults, const WordingContext& context);
} // namespace wb::sim
