#pragma once
#include "core/support/Result.h"

#include <vector>

namespace wb {
struct ProcessResult {
    bool succeeded = false;
    std::string output; ///< Standard output and standard error together.
};

/// Runs a tool to its end, with no shell, no input, and its messages in English.
Result<ProcessResult> runProcess(const std::vector<std::string>& command);
} // namespace wb
