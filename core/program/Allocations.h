#pragma once
#include "core/program/Runtime.h"

namespace wb::program {
/// These two are for the simulator. The block is null if the call has failed.
Block* allocateSimulated(const Call& call, uint64_t bytes, Residence residence, uint64_t pitch = 0);
void releaseSimulated(Runtime& runtime, Block& block, const Location& location);
/// Frees all, as cudaDeviceReset does.
cudaError_t resetDevice(const Call& call);
} // namespace wb::program
