#pragma once
#include "core/device/GpuSurvey.h"
#include "core/support/Result.h"

namespace wb {
struct DeviceChoice {
    DeviceInfo device;
    std::string architecture; ///< What is compiled for: "sm_90".
    std::string reason;       ///< Why this device and this architecture, in a sentence.
    int driverVersion = 0;    ///< 0 for the simulator.

    /// "NVIDIA H100 · sm_90"
    std::string title() const { return device.name + " · " + architecture; }
};

/// Whether the choice depends on what the driver says.
inline bool mayUseGpu(std::string_view wanted) {
    return wanted != "sim";
}

/// `wanted` is auto, sim, gpu or gpu:N. `architecture` may be empty. A GPU that is asked for is never replaced: if it
/// cannot be had, the error is Unavailable.
Result<DeviceChoice> chooseDevice(std::string_view wanted, const std::string& architecture, const GpuSurvey& survey);
} // namespace wb
