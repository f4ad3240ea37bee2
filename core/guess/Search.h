#pragma once
#include "core/guess/Attempt.h"

namespace wb::guess {
struct SearchResult {
    Attempt first; ///< Of the launch that the source suggests.
    Attempt best;
    bool needsEqualSizes = false;
};

/// Tries the first draft, smaller if it is too much work, and then other blocks, sizes and integers until one is good.
/// Where we invented nothing doubtful, only what cannot hide a bug is varied.
SearchResult search(const Problem& problem);
} // namespace wb::guess
