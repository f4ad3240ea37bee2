#include "core/device/LaunchRules.h"

#include "core/device/Occupancy.h"
#include "core/support/Text.h"

#include <fmt/core.h>

namespace wb {
namespace {
Finding invalidLaunch(const char* topic, const char* field, std::string message) {
    return {.id = FindingId::InvalidLaunch, .message = std::move(message), .topic = topic, .facts = {{"field", field}}};
}

std::optional<Finding> checkAxes(const char* field, Dim3 extent, Dim3 limit) {
    for (size_t axis = 0; axis < 3; ++axis) {
        if (extent[axis] == 0)
            return invalidLaunch("launch-empty", field,
                                 fmt::format("The {}'s {} size is 0; it must be at least 1.", field, "xyz"[axis]));
        if (extent[axis] > limit[axis])
            return invalidLaunch(
                "launch-axis-too-large", field,
                fmt::format("The {}'s {} size is {}; the limit is {}.", field, "xyz"[axis], extent[axis], limit[axis]));
    }
    return std::nullopt;
}
} // namespace

std::optional<Finding> checkLaunch(const Geometry& launch, const KernelResources& kernel, const DeviceInfo& device) {
    const uint64_t threads = launch.block.count();
    if (threads > hardware::threadsPerBlock)
        return invalidLaunch(
            "launch-block-too-large", "block",
            fmt::format("This block has {} threads; the limit is {}.", threads, hardware::threadsPerBlock));
    if (auto finding = checkAxes("block", launch.block, hardware::block))
        return finding;
    if (auto finding = checkAxes("grid", launch.grid, hardware::grid))
        return finding;
    if (kernel.maxThreads > 0 && threads > uint64_t(kernel.maxThreads))
        return invalidLaunch("launch-over-bounds", "block",
                             fmt::format("This block has {} threads, but the kernel's __launch_bounds__ allow {}.",
                                         threads, kernel.maxThreads));
    if (const int most = mostThreadsFor(kernel.registers); threads > uint64_t(most))
        return invalidLaunch("launch-too-many-registers", "block",
                             fmt::format("This block has {} threads, but at {} registers each only {} fit an SM.",
                                         threads, kernel.registers, most));
    if (const uint64_t shared = launch.sharedBytes + kernel.sharedBytes;
        shared > uint64_t(device.limits.sharedBytesPerBlock))
        return invalidLaunch("launch-too-much-shared", "shared",
                             fmt::format("This block asks for {} bytes of shared memory; sm_{} gives at most {} ({}).",
                                         shared, device.architecture, device.limits.sharedBytesPerBlock,
                                         readableBytes(device.limits.sharedBytesPerBlock)));
    if (kernel.stackBytes > int(hardware::localBytesPerThread))
        return invalidLaunch("launch-too-much-local", "block",
                             fmt::format("Each thread needs {} of local memory; the limit is {}.",
                                         readableBytes(uint64_t(kernel.stackBytes)),
                                         readableBytes(hardware::localBytesPerThread)));
    return std::nullopt;
}
} // namespace wb
