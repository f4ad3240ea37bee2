#pragma once
#include "core/host/HostProgram.h"
#include "core/source/LaunchSite.h"

namespace wb::host {
/// Follows the host code, from its outermost caller, to a launch of the kernel. Of several launches it takes the one
/// that is known best and has the most usual block.
std::optional<LaunchSite> readLaunch(const Program& program, std::string_view kernel);

/// What the kernel's static_asserts ask of its template parameters, in formulas of their names.
std::vector<Formula> templateConditions(const Program& program, std::string_view kernel);
} // namespace wb::host
