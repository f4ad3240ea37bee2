#pragma once
#include "core/source/Chunks.h"

namespace wb {
/// The user's files as plain C++: kernel bodies are stubs, <<<...>>> are calls, and device-only code is gone. Every
/// line keeps its number.
struct HostHalf {
    std::vector<Source> files; ///< The main file is the first. Includes name the others by includePlaceholder().
    std::vector<std::string> leadingIncludes; ///< The system headers that the main file starts with.
    std::string doubt; ///< Why it may not mean what it means to nvcc, as a clause. Empty if it does.
};

HostHalf hostHalfOf(const ParsedSource& source);
/// Stands for the path of the `index`th file, until the build knows where that will lie.
std::string includePlaceholder(size_t index);
} // namespace wb
