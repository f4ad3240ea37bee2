#pragma once
#include "core/compile/Nvrtc.h"

namespace wb {
/// The errors, and the warnings about the user's own files. Errors inside library headers are placed on the user's
/// line that led to them, and those of ptxas on the line that their PTX came from.
Findings findingsOf(const NvrtcOutput& output);
KernelResources resourcesOf(const NvrtcOutput& output, const std::string& symbol);
} // namespace wb
