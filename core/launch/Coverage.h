#pragma once
#include "core/launch/Evaluation.h"

namespace wb {
/// How a grid lies over the data that its threads stand for, on the x and y axes.
struct Coverage {
    std::array<uint64_t, 2> perBlock{1, 1}; ///< Items that one block covers.
    std::array<uint64_t, 2> covered{1, 1};
    std::array<uint64_t, 2> data{1, 1}; ///< As `covered`, where the kernel checks no bound.
    uint64_t threads = 0;
    uint64_t idleThreads = 0;
    uint64_t itemsLeft = 0; ///< Beyond the grid: reached only if threads loop.
};

Coverage coverageOf(const Signature& signature, const LaunchSpec& complete, const Geometry& geometry,
                    const Path& folder);
} // namespace wb
