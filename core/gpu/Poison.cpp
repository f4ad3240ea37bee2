#include "core/gpu/Poison.h"

#include <algorithm>

#include <cwchar>

namespace wb {
namespace {
// A narrow element can equal its part of the pattern by chance, so it counts only within a run of this many bytes.
constexpr uint64_t shortestRun = 4;

bool isPoison(const Buffer& buffer, uint64_t byte) {
    return buffer.bytes.data()[byte] == byteOfWord(poisonWord, byte);
}
} // namespace

Result<> fillWithWord(const Driver& driver, uint64_t address, uint64_t bytes, uint32_t word) {
    for (const uint64_t end = address + bytes; address < end;) {
        const uint64_t words = address % 4 == 0 ? (end - address) / 4 : 0;
        WB_CHECK(driver.check(words > 0 ? driver.fillWords(address, word, words)
                                        : driver.fillBytes(address, uint8_t(byteOfWord(word, address)), 1),
                              "fill memory"));
        address += std::max<uint64_t>(words * 4, 1);
    }
    return {};
}

void markUnpoisoned(const Buffer& buffer) {
    buffer.written.prefault();
    std::ranges::fill(buffer.written.span(), std::byte(1));
    const uint64_t size = buffer.bytes.size();
    const uint64_t elementBytes = buffer.type.bytes;
    const auto* words = reinterpret_cast<const wchar_t*>(buffer.bytes.data()); // the C library searches these with SIMD
    for (uint64_t word = 0; const wchar_t* found = std::wmemchr(words + word, poisonWord, size / 4 - word);) {
        word = uint64_t(found - words);
        uint64_t begin = word * 4;
        while (word < size / 4 && words[word] == poisonWord)
            ++word;
        uint64_t end = word * 4;
        while (begin > 0 && isPoison(buffer, begin - 1))
            --begin;
        while (end < size && isPoison(buffer, end))
            ++end;
        const uint64_t first = (begin + elementBytes - 1) / elementBytes;
        const uint64_t count = std::max(end / elementBytes, first) - first;
        if (count * elementBytes >= shortestRun * (elementBytes < 4 ? 2 : 1)) {
            std::memset(buffer.written.data() + first, 0, count);
            std::memset(buffer.bytes.data() + first * elementBytes, 0, count * elementBytes);
        }
    }
}
} // namespace wb
