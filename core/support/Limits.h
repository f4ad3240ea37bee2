#pragma once
#include <chrono>
#include <cstdint>

/// Input past these limits is refused. docs/limits.md lists them for users.
namespace wb::limits {
constexpr uint64_t sourceBytes = 8 << 20;
constexpr uint64_t bufferBytes = (uint64_t(4) << 30) - 4096; ///< The simulator addresses a buffer with 32 bits.
constexpr uint64_t textDataBytes = uint64_t(1) << 30;
constexpr uint64_t logBytes = 64 << 20;
constexpr uint64_t outputBytes = 4 << 20;
constexpr uint64_t buffersPerLaunch = 80; ///< One message carries their descriptors, and Linux allows 253.
constexpr uint64_t fieldsPerElement = 4096;
constexpr uint64_t sweepPoints = 256;
constexpr uint32_t callDepth = 1024;
constexpr int nesting = 256; ///< Clang's own.
constexpr std::chrono::seconds outlineTime{8};
constexpr std::chrono::seconds compileTime{120};
constexpr std::chrono::seconds programBuildTime{600};
constexpr uint64_t compilerBytes = uint64_t(3) << 30;
constexpr double defaultRunSeconds = 10;

/// These cut a record short instead.
constexpr uint64_t keptInputBytes = uint64_t(2) << 30;
constexpr uint64_t snapshotBytes = 256 << 20;
constexpr uint64_t listedWrites = 1000;
constexpr uint64_t pathSteps = 20'000;
constexpr uint64_t barrierSnapshotBytes = 16 << 20;
} // namespace wb::limits
