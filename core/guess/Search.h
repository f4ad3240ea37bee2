#pragma once
#include "core/guess/Attempt.h"

namespace wb::guess {
struct SearchResult {
    Attempt first; ///< Of the launch that the source suggests.
    Attempt best;
    bool needsEqualSizes = false;
};

/// Tries the first draft, smaller if it is too much work, and then other blocks, sizes and integers until one is good.
/// `doubts` are the fields that we invented: where there are none, only what cannot hide a bug is varied.
SearchResult search(const Problem& problem);
/// The fields of a draft that are our invention, and that a correct kernel can fault on.
std::vector<std::string> doubtsAbout(const Problem& problem, const Draft& draft);
} // namespace wb::guess
