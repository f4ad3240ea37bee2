#pragma once
#include "core/explain/Finding.h"
#include "core/gpu/Driver.h"

namespace wb {
/// For a launch that the driver refused or ended. `errorOutput` is where it has printed a failed assert.
Finding faultFinding(const Driver& driver, Driver::Status status, const std::string& errorOutput);
} // namespace wb
