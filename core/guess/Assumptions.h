#pragma once
#include "core/guess/Search.h"

namespace wb::guess {
/// A launch that fits may fit only by our choice. This tries what else the source seems to allow: a size that is no
/// multiple of the block, sizes that differ, the block that a shared array was made for. It adds a finding for each
/// that faults, or, where the kernel's own guard is wrong, makes that the launch.
void testAssumptions(const Problem& problem, const SearchResult& result, InferredLaunch& launch);
} // namespace wb::guess
