#pragma once
#include "core/source/HostHalf.h"

namespace wb {
/// A function or variable in a shared object.
struct HostSymbol {
    std::string name; ///< Demangled.
    uint64_t offset = 0;
    uint64_t bytes = 0;
};

struct HostBuild {
    Findings findings;
    SharedBytes library; ///< Absent after errors.
    std::vector<HostSymbol> symbols;
};

/// Builds a host half into a shared object, with the system's C++ compiler. Nothing of it is run.
HostBuild buildHost(const HostHalf& half, const CompileOptions& options, int cudaVersion);
/// The findings in the log of g++ or clang++.
Findings findingsOfHostLog(std::string_view log, const std::vector<Source>& files);
/// The flags that make the compiler use a precompiled form of cuda_runtime.h and `includes`; none if there is none yet.
/// Then it is made in the background, for the next build, in the user's cache.
std::vector<std::string> precompiledHeaderFlags(const std::vector<std::string>& command,
                                                const std::vector<std::string>& includes);
} // namespace wb
