#pragma once
#include "core/compile/ElfFile.h"
#include "core/compile/Toolkits.h"
#include "core/source/HostHalf.h"

namespace wb {
struct HostBuild {
    Findings findings;
    SharedBytes library; ///< Absent after errors.
    ElfFile file;
};

/// Builds a host half into a shared object, with the system's C++ compiler. Nothing of it is run.
HostBuild buildHost(const HostHalf& half, const CompileOptions& options, const Toolkit& toolkit);
/// The findings in the log of g++ or clang++.
Findings findingsOfHostLog(std::string_view log);
/// The flags that make the compiler use a precompiled form of our prelude and `includes`; none if there is none yet.
/// Then it is made in the background, for the next build, in the user's cache.
std::vector<std::string> precompiledHeaderFlags(const std::vector<std::string>& command,
                                                const std::vector<std::string>& includes, const Toolkit& toolkit);
} // namespace wb
