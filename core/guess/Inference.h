#pragma once
#include "core/device/Device.h"
#include "core/launch/Evaluation.h"

namespace wb {
/// Runs a sample of a launch on the simulator. Nothing, if it could not even start.
using Trial = std::function<std::optional<LaunchOutcome>(const Launch&, LaunchOptions::Trial)>;

struct InferredLaunch {
    LaunchSpec spec;                            ///< With every field filled in.
    std::map<std::string, std::string> reasons; ///< For each field that was guessed.
    std::vector<std::string> sizes;             ///< The fields that say how much data there is.
    std::vector<std::string> ownSizes;          ///< Fields that are no arguments, such as the launcher's batch size.
    /// The fields that are so much our invention that a fault is more likely theirs than the kernel's.
    std::vector<std::string> doubts;
    bool seemsEndless = false;              ///< No trial came to an end.
    std::vector<std::string> fittedBuffers; ///< Those whose extents are ours.
    bool showsOverrun =
        false;         ///< Their extents were chosen to show an overrun. Otherwise, one means that we misjudged.
    Findings findings; ///< What the kernel does with launches that its source seems to allow.
};

/// Guesses what `given` leaves open: from the file's own launch, from the kernel's code, and then by trials.
InferredLaunch inferLaunch(const Signature& signature, const KernelResources& resources, const LaunchSpec& given,
                           const Path& folder, const Trial& trial);
} // namespace wb
