#pragma once
#include "core/insight/Replayer.h"

namespace wb {
/// What the simulator's checks add to a run on a GPU, which lets races and small overruns pass, and names no line.
struct FollowUp {
    Findings findings; ///< They replace the run's own.
    uint64_t checkedBlocks = 0;
    uint64_t blocks = 0; ///< Of a program: those of the launches that were recorded.
    std::string account; ///< How much was checked, in a sentence.
};

/// It ran on a GPU, and the simulator is to check it.
bool needsChecks(const Report& run);
/// That, or there is a NaN or an infinity to trace.
bool needsFollowUp(const Report& run);
/// The checks end after about `budgetSeconds`. The search for a fault that the GPU reported may take longer.
FollowUp followUp(Replayer& replayer, const Report& run, double budgetSeconds, const Supervision& supervision);
} // namespace wb
