#pragma once
#include "core/compile/DeviceBuilds.h"
#include "core/source/Kernels.h"

namespace wb {
/// Compiles the kernel that the request names, and fills in all of the compilation but its outline. For a check that
/// is all device code, by nvcc's rules. For a launch it is what the kernel needs, with guesses and notes for what a
/// paste has lost. Fails if there is no such kernel.
Result<> compileKernel(DeviceBuilds& builds, const Nvrtc& nvrtc, const CompileRequest& request,
                       const ParsedSource& source, Compilation& compilation);
} // namespace wb
