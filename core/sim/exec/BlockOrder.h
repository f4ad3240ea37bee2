#pragma once
#include <algorithm>
#include <cstdint>
#include <numeric>

namespace wb::sim {
/// Which blocks run, and in which order. They are handed out in chunks of neighbours.
struct BlockOrder {
    struct Range {
        uint64_t begin = 0;
        uint64_t end = 0;
    };
    Range blocks;
    uint64_t chunkSize = 1;
    uint64_t stride = 0; ///< Between the chunks of a scattered order.

    uint64_t chunks() const { return (blocks.end - blocks.begin + chunkSize - 1) / chunkSize; }

    /// The first chunk, the last, and then the others so that those taken so far are always spread evenly.
    void scatter() {
        const uint64_t inner = std::max<uint64_t>(chunks(), 3) - 2;
        for (stride = uint64_t(double(inner) * 0.618) + 1; std::gcd(stride, inner) != 1;)
            ++stride;
    }

    /// Empty when there are no more.
    Range chunk(uint64_t turn) const {
        if (turn >= chunks())
            return {};
        if (stride == 0 || turn == 0)
            return from(blocks.begin + turn * chunkSize, blocks.end);
        // The last chunk is a whole one, so a short one comes just before it.
        const uint64_t lastBegin = std::max(blocks.end - chunkSize, blocks.begin + chunkSize);
        if (turn == 1)
            return {lastBegin, blocks.end};
        return from(blocks.begin + (1 + uint64_t(__uint128_t(turn - 1) * stride % (chunks() - 2))) * chunkSize,
                    lastBegin);
    }

private:
    Range from(uint64_t begin, uint64_t limit) const { return {begin, std::min(begin + chunkSize, limit)}; }
};
} // namespace wb::sim
