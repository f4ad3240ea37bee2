#pragma once
#include "core/support/Files.h"

namespace wb {
/// A function or variable in a shared object.
struct HostSymbol {
    std::string name;
    uint64_t offset = 0;
    uint64_t bytes = 0;
};

/// What a program's file tells, without running any of it.
struct ElfFile {
    std::vector<HostSymbol> symbols;
    std::vector<std::string> imports;
    std::vector<std::string> neededLibraries;
    std::vector<std::string> sources; ///< From its debug information.
    bool hasDeviceCode = false;

    static Result<ElfFile> read(const Path& path);
};
} // namespace wb
