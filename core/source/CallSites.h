#pragma once
#include "core/source/Chunks.h"

namespace wb {
/// Where the source calls the CUDA runtime or its libraries, in order.
std::vector<CallSite> callSitesIn(const ParsedSource& source);
/// The tokens as they are written, with any gap as one space.
std::string spelled(Tokens tokens);
} // namespace wb
