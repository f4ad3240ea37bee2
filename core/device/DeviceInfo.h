#pragma once
#include <array>
#include <cstdint>
#include <string>

namespace wb {
constexpr uint32_t warpSize = 32;

struct Dim3 {
    uint32_t x = 1;
    uint32_t y = 1;
    uint32_t z = 1;

    uint64_t count() const { return uint64_t(x) * y * z; }
    uint32_t operator[](size_t axis) const { return axis == 0 ? x : axis == 1 ? y : z; }
    /// The position of the `index`th item, x fastest.
    Dim3 position(uint64_t index) const {
        return {uint32_t(index % x), uint32_t(index / x % y), uint32_t(index / x / y)};
    }
    bool operator==(const Dim3&) const = default;
};

std::string formatExtent(Dim3 extent);     ///< "16 × 16"
std::string formatPosition(Dim3 position); ///< "(3,0,0)"

std::string formatCudaVersion(int version);    ///< "12.9" for 12090.
int architectureNumber(std::string_view name); ///< 90 for "sm_90" or "sm_90a"; 0 for anything else.

/// What every architecture from sm_50 on has in common.
namespace hardware {
constexpr uint32_t threadsPerBlock = 1024;
constexpr Dim3 block{1024, 1024, 64};
constexpr Dim3 grid{0x7fffffff, 65535, 65535};
constexpr uint32_t localBytesPerThread = 512 * 1024;
constexpr uint32_t registersPerSm = 65536;
constexpr uint32_t defaultSharedBytes = 48 * 1024; ///< More needs an opt-in, and must be dynamic.
} // namespace hardware

struct DeviceLimits {
    int threadsPerSm = 0;
    int blocksPerSm = 0;
    int sharedBytesPerSm = 0;
    int sharedBytesPerBlock = 0; ///< With the opt-in.
    int reservedSharedBytes = 0; ///< What the driver takes for itself in each block.
};

constexpr int simulatorOrdinal = -1;

struct DeviceInfo {
    int ordinal = simulatorOrdinal;
    std::string name;
    int architecture = 0; ///< 90 for sm_90.
    int smCount = 0;
    uint64_t memoryBytes = 0;
    uint64_t freeBytes = 0;
    DeviceLimits limits;

    bool isGpu() const { return ordinal != simulatorOrdinal; }
};
} // namespace wb
