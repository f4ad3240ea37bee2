#pragma once
#include "core/source/Translation.h"

namespace wb {
/// Folders of the same repository that hold headers which the source includes, and which were not found. A project's
/// build names those with -I, and whoever opens one file of it has not.
std::vector<std::string> foldersOfMissingHeaders(const Translation& translation);
/// For a kernel in a header: a CUDA file beside it or one folder up that launches it, or else one that includes it.
std::optional<Source> fileThatUses(const std::string& kernel, const std::string& header);
} // namespace wb
