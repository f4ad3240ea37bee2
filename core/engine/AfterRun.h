#pragma once
#include "core/guess/Inference.h"

namespace wb {
/// An unwritten-output warning for each buffer that started out empty and still has never-written elements.
Findings findUnwritten(const std::vector<Buffer>& buffers);
/// A finding that may come from something that the user did not set says so. If it likely does, one finding about the
/// launch takes the place of all such faults, and the code is not marked.
void weighGuesses(Findings& findings, const LaunchSpec& given, const InferredLaunch& inferred);
/// Whether a buffer that the kernel may write holds NaN or an infinity.
bool hasNonFiniteOutput(const std::vector<Buffer>& buffers, const Launch& launch);
} // namespace wb
