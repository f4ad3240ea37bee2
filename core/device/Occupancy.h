#pragma once
#include "core/device/DeviceInfo.h"

namespace wb {
struct BlockNeeds {
    int threads = 0;
    int registersPerThread = 0;
    int sharedBytes = 0; ///< Static plus dynamic.
};

enum class Limiter { Warps, Blocks, Registers, SharedMemory };

struct Occupancy {
    int blocksPerSm = 0; ///< 0 if not even one block fits.
    double fraction = 0; ///< Of the warps that an SM can hold.
    Limiter limitedBy = Limiter::Warps;
};

/// Needs no GPU. `block.threads` must be positive.
Occupancy occupancyOf(const BlockNeeds& block, const DeviceInfo& device);
/// The largest block whose registers fit an SM.
int mostThreadsFor(int registersPerThread);
const char* nameOf(Limiter limiter);
} // namespace wb
