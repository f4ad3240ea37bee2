#pragma once
#include "core/guess/Draft.h"

namespace wb::guess {
struct Filling {
    Contents contents;
    std::string reason;
};

/// What a buffer should hold for a trial. Indices start with their highest value, so that the first blocks already
/// show how large the indexed buffer must be.
Contents trialFilling(const Problem& problem, const Draft& draft, const Argument& buffer);
/// What it should hold for the run, given how the trial used it and all the others.
Filling fillingFor(const Problem& problem, const Draft& draft, const Argument& buffer, bool canBePicture,
                   const std::vector<Footprint>& footprints);
/// Whether its values say where each row of a sparse matrix or graph starts.
bool holdsOffsets(const Problem& problem, const Argument& buffer);
/// Whether its values say where the kernel reads or writes.
bool steersAddresses(const Problem& problem, const Argument& buffer);
} // namespace wb::guess
