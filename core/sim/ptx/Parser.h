#pragma once
#include "core/sim/ptx/Module.h"
#include "core/support/Result.h"

namespace wb::ptx {
/// `text` must outlive the module.
Result<Module> parse(std::string_view text);
} // namespace wb::ptx
