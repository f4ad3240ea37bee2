#pragma once
#include "core/buffer/Buffer.h"

#include <bit>

namespace wb {
/// Stands for a never-written element among doubles. It is a NaN that no conversion makes.
constexpr uint64_t unwrittenBits = 0x7ff8'0000'0000'0bad;

inline bool isUnwritten(double value) {
    return std::bit_cast<uint64_t>(value) == unwrittenBits;
}

/// One number for each element of a buffer: one of its fields, or that field's difference from another buffer's.
struct Series {
    Buffer buffer;
    size_t field = 0;
    std::optional<Buffer> minus; ///< Of the same count and number of fields.

    uint64_t count() const { return buffer.count(); }
    /// The elements `first`, `first + step` and so on.
    void read(uint64_t first, uint64_t step, std::span<double> values) const;
    double at(uint64_t element) const;
};

/// A picture of height × width × 3 or 4 scalars, as height × width elements. Any other buffer is returned as it is.
Buffer withChannelsAsFields(const Buffer& buffer);
} // namespace wb
