#pragma once
#include "core/buffer/Buffer.h"

namespace wb {
/// A GPU cannot say what a kernel wrote. So a buffer that starts out empty is filled with this word, and what still
/// holds it afterwards counts as never written. As a float it is a NaN that no arithmetic gives.
constexpr uint32_t poisonWord = 0x7ff7'ada5;

/// Sets the written map from the bytes, and zeroes the elements that were never written.
void markUnpoisoned(const Buffer& buffer);
} // namespace wb
