#pragma once
#include "core/sim/exec/Program.h"

namespace wb::sim {
/// A shuffle from an absent lane gives an undefined value. Correct reductions do that all the time and drop the value,
/// so it is followed through the registers, and reported only if it reaches memory.
/// Runs the active lanes from `op` until they stop, and returns null.
const Op* runTracingUndefined(const Op* op, Warp& warp);
/// Starts that tracing, from the variables that the kernel has not set yet.
void traceUnsetVariables(Warp& warp);
} // namespace wb::sim
