#pragma once
#include "core/device/Device.h"

#include <memory>

namespace wb {
/// Runs PTX on the processor's cores and checks what it does. docs/simulator.md says what it models.
std::unique_ptr<Device> makeSimulator(int architecture);
/// Starts the simulator's threads and builds its tables, so that the first launch does not pay for them.
void warmUpSimulator();
} // namespace wb
