#pragma once
#include "core/launch/Evaluation.h"

namespace wb {
/// The shape, in expressions, that best explains how far a trial reached into a buffer.
/// `sizes` come in the order of axes, the fastest first. An access just past a product of the sizes is an overrun that
/// the user should see, so then the product is returned and not the larger extent.
std::vector<std::string> shapeFitting(uint64_t reached, const Argument& buffer, const std::vector<std::string>& sizes,
                                      bool gridFollowsSizes, const KernelHints& hints, Evaluation& evaluation);
} // namespace wb
