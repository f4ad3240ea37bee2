#pragma once
#include "core/source/Translation.h"

#include <set>

namespace wb {
/// Every word in a kernel, and in the functions and macros that it uses.
std::set<std::string_view> namesUsedBy(const Translation& translation, CXCursor kernel);
/// Declarations that make Clang work out the values of the macros among `names`.
std::string constantProbes(const Translation& translation, const std::set<std::string_view>& names);
/// `probed` is the source parsed again with the probes, if there were any.
KernelHints hintsOf(const Translation& translation, CXCursor kernel, const Signature& signature,
                    const Translation* probed);
/// Only those on shared variables, which is all that a program's launches need.
KernelHints sharedHintsOf(const Translation& translation, CXCursor kernel);
} // namespace wb
