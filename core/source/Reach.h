#pragma once
#include "core/source/Chunks.h"

#include <set>

namespace wb {
using Words = std::set<std::string, std::less<>>;

/// The declarations that some device code needs. It goes by names, so it may take too much but never too little.
struct Reach {
    std::set<const Chunk*> chunks;
    Words words;      ///< In those chunks, and in the macros that they use.
    Words qualifiers; ///< Those of the words that stand before a "::".
    /// Whether the code itself names these. A library takes all three axes for a flat rank.
    std::array<bool, 3> namesThreadAxis{true};
    std::array<bool, 3> namesBlockAxis{true};
    Words declared; ///< Those of the words that the user's files declare.
};

/// Of one kernel, or without one, of all device code. `alsoUsed` is more code, such as a template's arguments.
Reach reachOf(const ParsedSource& source, const Chunk* kernel, std::string_view alsoUsed);
/// The user's files with all other declarations blanked. The main file is the first.
std::vector<Source> filesWithin(const ParsedSource& source, const Reach& reach);
/// The first name after `using namespace`, or "" for any other chunk.
std::string_view namespaceOpenedBy(const Chunk& chunk);
} // namespace wb
