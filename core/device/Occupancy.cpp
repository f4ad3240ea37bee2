#include "core/device/Occupancy.h"

#include <algorithm>
#include <climits>

namespace wb {
namespace {
constexpr int lanes = warpSize;

int roundedUp(int value, int unit) {
    return (value + unit - 1) / unit * unit;
}

// An SM has four partitions, each with its own registers, which it hands out 256 at a time.
int warpsByRegisters(int registersPerThread) {
    constexpr int partitions = 4;
    const int perWarp = roundedUp(std::max(registersPerThread, 1) * lanes, 256);
    return int(hardware::registersPerSm) / partitions / perWarp * partitions;
}
} // namespace

int mostThreadsFor(int registersPerThread) {
    return std::min(warpsByRegisters(registersPerThread) * lanes, int(hardware::threadsPerBlock));
}

Occupancy occupancyOf(const BlockNeeds& block, const DeviceInfo& device) {
    const DeviceLimits& limits = device.limits;
    const int warps = roundedUp(block.threads, lanes) / lanes;
    const int sharedBytes =
        roundedUp(block.sharedBytes + limits.reservedSharedBytes, device.architecture >= 80 ? 128 : 256);
    const int byShared = sharedBytes == 0 ? INT_MAX : limits.sharedBytesPerSm / sharedBytes;
    const std::array blocks{block.threads > int(hardware::threadsPerBlock) ? 0 : limits.threadsPerSm / lanes / warps,
                            limits.blocksPerSm, warpsByRegisters(block.registersPerThread) / warps,
                            block.sharedBytes > limits.sharedBytesPerBlock ? 0 : byShared};
    const auto* fewest = std::ranges::min_element(blocks);
    return {*fewest, double(*fewest) * warps * lanes / limits.threadsPerSm, Limiter(fewest - blocks.begin())};
}

const char* nameOf(Limiter limiter) {
    constexpr std::array names{"warps per SM", "blocks per SM", "registers", "shared memory"};
    return names[size_t(limiter)];
}
} // namespace wb
