#pragma once
#include "core/compile/DeviceBuilds.h"

namespace wb {
/// Builds a program with nvcc, working out the flags from its sources. `source` is the first of them, parsed.
/// `compilation` may hold the errors of the quick route, which stay if nvcc agrees with them.
Result<> compileWithNvcc(const CompileRequest& request, const ParsedSource& source, const Nvrtc& nvrtc,
                         Compilation& compilation);
} // namespace wb
