#pragma once
#include "core/source/Outline.h"
#include "core/support/Files.h"

namespace wb {
/// A mirror of the file system in which some files have other texts, so that a compiler reads unsaved ones. All else
/// in it is a link. `root` + an absolute path is that path's place in the mirror.
Result<> buildOverlay(const Path& root, const std::vector<Source>& files);
} // namespace wb
