#pragma once
#include "core/device/Binding.h"
#include "core/engine/Request.h"

/// A program's launches as runs of their own, which the simulator can replay from the timeline's snapshots. Their
/// buffers have the program's names. The run of a single kernel is its own launch.
namespace wb {
/// The latest launch up to `step` whose inputs were kept.
Result<ReportPointer> latestLaunchIn(const ReportPointer& run, size_t step);
/// The launch that gave `buffer` what it holds after `step`. If none changed it, the latest that was given it.
Result<ReportPointer> launchBehind(const ReportPointer& run, size_t step, const std::string& buffer);
/// With copies of the snapshots.
Result<BoundCall> boundCallOf(const CapturedLaunch& launch, const Report& program);
/// "scale on line 20"
std::string nameOf(const LaunchInProgram& launch);
tl::unexpected<Error> cannotFollowPointers(const LaunchInProgram& launch);
} // namespace wb
