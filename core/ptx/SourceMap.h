#pragma once
#include "core/explain/Finding.h"
#include "core/ptx/Module.h"

#include <span>

namespace wb::ptx {
/// The user's lines that led to a position, innermost first. Lines of library headers are left out.
std::vector<Location> userLocations(const Module& module, int position, std::span<const std::string> userFiles);
} // namespace wb::ptx
