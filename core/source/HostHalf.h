#pragma once
#include "core/source/Translation.h"

namespace wb {
/// The user's files as plain C++: kernel bodies are stubs, <<<...>>> are calls, and device-only code is gone. Every
/// line keeps its number.
struct HostHalf {
    std::vector<Source> files; ///< The main file is the first. Includes name the others by includePlaceholder().
    std::string macros;        ///< To be defined before the main file.
    std::vector<std::string> leadingIncludes; ///< The system headers that the main file starts with.
    std::vector<CallSite> calls;
    bool usesLibcudacxx = false; ///< Then `macros` includes it, and the build needs the toolkit's headers.

    bool hasSameCode(const HostHalf& other) const { return files == other.files && macros == other.macros; }
};

HostHalf hostHalfOf(const Translation& translation);
/// Stands for the path of the `index`th file, until the build knows where that will lie.
std::string includePlaceholder(size_t index);
} // namespace wb
