#pragma once
#include "core/sim/exec/Program.h"

namespace wb::sim {
/// Output: the old value. Inputs: a 64-bit address, the operand, and the value that cas swaps in.
const Op* runAtomic(const Op& op, Warp& warp);
/// Step::combine for an operation such as "add" on a type, or null if there is none.
decltype(Step::combine) atomicCombiner(std::string_view operation, const ptx::Type& type);
} // namespace wb::sim
