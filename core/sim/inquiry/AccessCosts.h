#pragma once
#include "core/device/Inquiry.h"
#include "core/sim/memory/Access.h"

namespace wb::sim {
constexpr uint32_t sectorBytes = 32;

/// Adds what one access of a warp costs on sm_90: sectors of global memory, or wavefronts if `cost` is of shared
/// memory.
void addCostOf(const Access& access, MemoryCost& cost);
} // namespace wb::sim
