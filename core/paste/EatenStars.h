#pragma once
#include "core/paste/Repair.h"

namespace wb {
constexpr const char* eatenStarsTopic = "eaten-asterisks";

/// Puts back the asterisks that a forum took for emphasis: in `blockIdx.xblockDim.x`, `0.5fx`, `nsizeof(int)`, and in a
/// declaration `float out` whose name is indexed. That is only a reading, so it holds only if the result compiles.
RepairedText restoreEatenStars(std::string_view text);
/// A warning for each line that the repair has changed, with that change as its fix.
Findings eatenStarFindings(std::string_view text, const RepairedText& repaired, const std::string& file);
} // namespace wb
