#pragma once
#include "core/device/DeviceInfo.h"

#include <span>

namespace wb {
constexpr int defaultSimulatorArchitecture = 80;

/// One well-known GPU for each architecture, oldest first.
std::span<const DeviceInfo> knownGpus();
/// The simulator takes its limits from the known GPU that is nearest to `architecture`.
DeviceInfo simulatorInfo(int architecture);
} // namespace wb
