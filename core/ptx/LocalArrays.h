#pragma once
#include "core/ptx/Module.h"

namespace wb::ptx {
/// The compiler packs a function's local arrays into one depot. This makes a variable of each again, so that each has
/// its own bounds. A depot stays whole if the code may hold a pointer that belongs to two of them.
void splitLocalDepots(Module& module);
} // namespace wb::ptx
