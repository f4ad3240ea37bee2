#pragma once
#include "core/host/HostProgram.h"
#include "core/source/Kernels.h"

namespace wb {
using Settings = std::map<std::string, std::string>;

/// A value for each parameter of a template kernel: the user's, the launch's in the file, its default, or a guess that
/// its static_asserts accept. Types that nothing states are `likelyType`.
std::vector<Constant> templateArgumentsFor(const host::Program& program, const KernelChoice& kernel, const Reach& reach,
                                           const std::optional<LaunchSite>& site, const Settings& settings,
                                           const std::string& likelyType);
/// "<float, 256>"
std::string argumentListOf(const std::vector<Constant>& arguments);
/// For a name that the source uses and does not define. Nothing unless it stands where a number can.
std::optional<Constant> macroFor(const std::string& name, const Reach& reach, const Settings& settings);
} // namespace wb
