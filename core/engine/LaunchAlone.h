#pragma once
#include "core/engine/Request.h"

namespace wb {
/// A launch from a program's timeline, with the inputs that it had. Its buffers are saved as files in `folder`.
Result<LaunchSpec> launchAlone(const Report& run, size_t step, const Path& folder);
} // namespace wb
