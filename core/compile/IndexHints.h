#pragma once
#include "core/source/Reach.h"

namespace wb {
/// Adds what the compiled kernel's guards and strides say about its launch.
void addIndexHints(std::string_view ptx, const std::string& symbol, const Reach& reach, Signature& signature);
} // namespace wb
