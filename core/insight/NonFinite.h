#pragma once
#include "core/insight/Replayer.h"

namespace wb {
/// Notes that say where a kernel's run first made an infinity and a NaN. None if the simulator cannot tell in time.
Findings explainNonFinite(Replayer& replayer, const Report& run, double budgetSeconds, const Supervision& supervision);
} // namespace wb
