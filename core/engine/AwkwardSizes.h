#pragma once
#include "core/engine/Engine.h"

namespace wb {
/// Runs the launch on the simulator with its sizes set to 1, to one over a block, and to a prime. Gives a finding for
/// each: what broke, or a note that nothing did.
Result<Findings> tryAwkwardSizes(Engine& engine, Request request, const Supervision& supervision);
} // namespace wb
