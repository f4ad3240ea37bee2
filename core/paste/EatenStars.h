#pragma once
#include "core/paste/Repair.h"

namespace wb {
/// Puts back the asterisks that a forum took for emphasis: in `blockIdx.xblockDim.x`, `0.5fx`, `nsizeof(int)`, and in a
/// declaration `float out` whose name is indexed. That is only a reading, so it holds only if the result compiles.
RepairedText restoreEatenStars(std::string_view text);
} // namespace wb
