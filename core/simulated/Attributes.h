#pragma once
#include "core/program/Runtime.h"

namespace wb::simulated {
constexpr size_t memoryBytes = size_t(16) << 30;

/// The limits are those of the GPU that is modelled. Its clocks and caches are only plausible numbers.
int attributeOf(const DeviceInfo& device, cudaDeviceAttr attribute);
/// A program sees one device.
cudaError_t checkOrdinal(const program::Call& call, int device);
size_t freeBytes(program::Runtime& runtime);
} // namespace wb::simulated
