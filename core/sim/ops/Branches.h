#pragma once
#include "core/sim/ops/Control.h"

namespace wb::sim {
/// Input: the predicate. The immediate is all ones if the branch is taken when it is false.
Handler branchHandler(Edge edge);
} // namespace wb::sim
