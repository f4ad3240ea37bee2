#pragma once
#include "core/source/Translation.h"

namespace wb {
/// Makes buffers of the arguments that are textures or surfaces. The PTX tells their geometry and their texels, and the
/// host code how they are sampled.
void addTextures(std::string_view ptx, const std::string& symbol, const Translation& translation, Signature& signature);
} // namespace wb
