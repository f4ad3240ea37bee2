#pragma once
#include "core/source/Kernels.h"

namespace wb {
/// Declarations that make Clang work out the values of the macros among `names`.
std::string constantProbes(const Translation& translation, const Words& names);
/// The macros, constants and template arguments that the kernel uses. `probed` is the source parsed again with the
/// probes, if there were any.
Numbers constantsOf(const Translation& translation, const KernelChoice& kernel, const Words& usedNames,
                    const Translation* probed);
std::vector<Argument> sharedVariablesOf(const Translation& translation, CXCursor kernel, const Numbers& constants);
/// What the kernel's comments and names, and the comment above it, say about its data.
void addRemarks(const Chunk& kernel, KernelHints& hints);
} // namespace wb
