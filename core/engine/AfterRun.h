#pragma once
#include "core/launch/Inference.h"

namespace wb {
/// An unwritten-output warning for each buffer that started out empty and still has never-written elements.
Findings findUnwritten(const std::vector<Buffer>& buffers);
/// If the finding may come from something that the user did not set, says so in it.
void noteGuesses(Finding& finding, const LaunchSpec& given, const InferredLaunch& inferred);
} // namespace wb
