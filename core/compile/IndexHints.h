#pragma once
#include "core/source/Outline.h"

namespace wb {
/// Adds what the compiled kernel's guards and strides say about its launch.
void addIndexHints(std::string_view ptx, const std::string& symbol, Signature& signature);
} // namespace wb
