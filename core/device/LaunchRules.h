#pragma once
#include "core/device/KernelImage.h"
#include "core/device/Occupancy.h"
#include "core/explain/Finding.h"

namespace wb {
struct Geometry {
    Dim3 grid;
    Dim3 block;
    uint64_t sharedBytes = 0; ///< Dynamic.

    bool operator==(const Geometry&) const = default;
};

inline BlockNeeds needsOf(const Geometry& launch, const KernelResources& kernel) {
    return {int(std::clamp<uint64_t>(launch.block.count(), 1, 1 << 20)), kernel.registers,
            int(std::min<uint64_t>(launch.sharedBytes + kernel.sharedBytes, 1 << 30))};
}

/// The limit that a launch breaks, as an invalid-launch finding. The driver says only "invalid argument" for these.
/// The fact "field" names the culprit: grid, block or shared.
std::optional<Finding> checkLaunch(const Geometry& launch, const KernelResources& kernel, const DeviceInfo& device);
} // namespace wb
