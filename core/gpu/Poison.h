#pragma once
#include "core/buffer/Buffer.h"
#include "core/gpu/Driver.h"

namespace wb {
/// A GPU cannot say what a kernel wrote. So a buffer that starts out empty is filled with this word, and what still
/// holds it afterwards counts as never written. As a float it is a NaN that no arithmetic gives.
constexpr uint32_t poisonWord = 0x7ff7'ada5;

/// Memory that is filled with a word holds this at an address, or at an offset from an aligned one.
inline std::byte byteOfWord(uint32_t word, uint64_t address) {
    return std::byte(word >> (address % 4 * 8));
}
/// The range need not be aligned.
Result<> fillWithWord(const Driver& driver, uint64_t address, uint64_t bytes, uint32_t word);

/// Sets the written map from the bytes, and zeroes the elements that were never written.
void markUnpoisoned(const Buffer& buffer);
} // namespace wb
