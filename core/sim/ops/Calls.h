#pragma once
#include "core/sim/exec/Program.h"

namespace wb::sim {
/// Calls Step::callee, or each lane's own function if there is an input: its address.
/// Step::list holds the argument variables. The immediate is the calling function.
const Op* runCall(const Op& op, Warp& warp);
/// The immediate is the function that returns.
const Op* runReturn(const Op& op, Warp& warp);
/// The handler of a function that PTX calls without defining it, or null. It takes its arguments as runCall does.
Handler builtinFunction(std::string_view name);

/// One lane's copy of an argument or result variable of the function that makes the call.
std::byte* callVariable(const Op& call, Warp& warp, int variable, uint32_t lane);
} // namespace wb::sim
