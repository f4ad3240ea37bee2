#pragma once
#include "core/sim/exec/Program.h"

namespace wb::sim {
/// cp.async takes two operations, since it makes two accesses. This one reads: its inputs are the source address and
/// how many of the bytes to take from there. The next one must be a runQueueCopy, whose input is the target address.
const Op* runFetchCopy(const Op& op, Warp& warp);
const Op* runQueueCopy(const Op& op, Warp& warp);
const Op* runCommitCopies(const Op& op, Warp& warp);
/// Lands the copies that have had at least as many commits as the immediate says. Until then the target keeps its old
/// bytes, as it may on the hardware, so a missing wait shows.
const Op* runAwaitCopies(const Op& op, Warp& warp);

/// An mbarrier is a 64-bit word that these update as atomics do.
namespace mbarrier {
constexpr int phaseShift = 63;
uint64_t initialize(uint64_t old, uint64_t count, uint64_t unused);
/// With `drop` set, the arriving threads also leave for good.
uint64_t arrive(uint64_t old, uint64_t count, uint64_t drop);
constexpr uint64_t countMask = (1 << 20) - 1; ///< The pending count is in the lowest bits.
} // namespace mbarrier
} // namespace wb::sim
