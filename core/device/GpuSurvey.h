#pragma once
#include "core/device/DeviceInfo.h"
#include "core/explain/FindingId.h"

#include <vector>

namespace wb {
/// What the NVIDIA driver says of this machine.
struct GpuSurvey {
    int driverVersion = 0; ///< The newest CUDA that it supports: 13000. 0 without a driver.
    std::vector<DeviceInfo> gpus;
    std::string problem; ///< Why there is no GPU, as a clause: "no NVIDIA driver is installed".
    FindingId cause = FindingId::NoDriver;
};
} // namespace wb
