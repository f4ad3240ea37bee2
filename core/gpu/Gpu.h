#pragma once
#include "core/device/Device.h"
#include "core/device/GpuSurvey.h"

#include <memory>

namespace wb {
/// Free memory needs a context on each GPU, which takes a third of a second.
GpuSurvey surveyGpus(bool withFreeMemory);
Result<std::unique_ptr<Device>> openGpu(int ordinal);
} // namespace wb
