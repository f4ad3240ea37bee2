#pragma once
#include "core/engine/Request.h"

namespace wb {
/// "thread (3,0,0) of block (1,0,0)"
std::string nameOf(ThreadId thread, const Geometry& geometry);
/// In the user's terms: "read in[3, 7] = 0.25".
std::string describe(const Event& event, const Report& run);
/// Only its value: "0.25", or ".x = 1" for a part of an element.
std::string describeValue(const Event& event, const Report& run);
/// By buffer, in ascending order.
using ElementSets = std::map<std::string, std::vector<uint64_t>>;
ElementSets elementsReadIn(std::span<const Event> path, const Report& run);
/// A block's shared arrays as they were at a barrier.
std::vector<Buffer> sharedArraysAt(const Event& barrier, const Report& run);
} // namespace wb
