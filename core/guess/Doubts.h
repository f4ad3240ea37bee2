#pragma once
#include "core/guess/Attempt.h"

namespace wb::guess {
/// The fields that are our invention, and that could make a correct kernel fault as this attempt did. If it did not
/// fault: in any way. With none, a fault is the kernel's.
std::vector<std::string> doubtsAbout(const Problem& problem, const Attempt& attempt);
} // namespace wb::guess
