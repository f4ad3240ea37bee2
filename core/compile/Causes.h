#pragma once
#include "core/compile/Nvrtc.h"
#include "core/source/DeviceHalf.h"

namespace wb {
/// The job whose findings are examined.
struct CompileJob {
    const Translation& translation;
    const DeviceHalf& half;
    const Nvrtc& nvrtc;
    const std::vector<std::string>& nameExpressions;
    const CompileOptions& options;
};

/// Works out what lies behind each of the compiler's messages: its catalogue entry, its facts and, where the cure is
/// certain, its fix. Errors that only follow from an earlier one become related locations of that one.
void findCauses(Findings& findings, const CompileJob& job);
} // namespace wb
