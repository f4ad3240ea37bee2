#pragma once
#include "core/device/Inquiry.h"
#include "core/device/LaunchRules.h"

#include <mutex>

namespace wb::sim {
/// A launch that a kernel has made. It runs once its parent's grid has ended, which is an order that CUDA allows.
struct ChildLaunch {
    int kernel = 0; ///< In ptx::Module::functions.
    Geometry geometry;
    std::vector<std::byte> parameters;
    bool isTail = false; ///< It waits for all other children and their descendants.
    ThreadId parent;
};

struct ChildLaunches {
    std::mutex mutex;
    std::map<uint64_t, ChildLaunch> prepared; ///< By their parameter buffers.
    std::vector<ChildLaunch> started;
};
} // namespace wb::sim
