#pragma once
#include "core/device/Device.h"
#include "core/launch/Evaluation.h"

namespace wb {
/// Runs a sample of a launch on the simulator. Nothing, if it could not even start.
using Trial = std::function<std::optional<LaunchOutcome>(const Launch&)>;

struct InferredLaunch {
    LaunchSpec spec;                ///< With every field filled in.
    std::vector<std::string> sizes; ///< The scalar arguments that say how much data there is.
};

/// Guesses what `given` leaves open: first from the kernel's text and names, then from a trial.
InferredLaunch inferLaunch(const Signature& signature, const KernelResources& resources, const LaunchSpec& given,
                           const Path& folder, const Trial& trial);
} // namespace wb
