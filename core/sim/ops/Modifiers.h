#pragma once
#include <cstdint>
#include <cstring>

namespace wb::sim {
/// An instruction's modifiers travel as a small struct inside a 64-bit immediate.
template <typename Mode>
uint64_t pack(const Mode& mode) {
    static_assert(sizeof(Mode) <= sizeof(uint64_t));
    uint64_t bits = 0;
    std::memcpy(&bits, &mode, sizeof mode);
    return bits;
}

template <typename Mode>
Mode unpack(uint64_t bits) {
    Mode mode;
    std::memcpy(static_cast<void*>(&mode), &bits, sizeof mode);
    return mode;
}
} // namespace wb::sim
