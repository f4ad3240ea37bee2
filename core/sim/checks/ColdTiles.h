#pragma once
#include "core/sim/checks/Stamp.h"
#include "core/sim/memory/StripeLocks.h"

#include <mutex>
#include <span>

namespace wb::sim {
/// Stamps are several times larger than the bytes that they watch. So the tiles of a large allocation, one to a stripe
/// lock, have their stamps compressed once the launch has moved on. Regular patterns shrink a hundredfold.
class ColdTiles {
public:
    /// The stamps of a tile's granules, plane after plane.
    class Owner {
    public:
        virtual std::vector<Stamp> stampsOf(uint32_t tile) = 0;
        virtual void discard(uint32_t tile) = 0;
        virtual void restore(uint32_t tile, std::span<const Stamp> stamps) = 0;

    protected:
        ~Owner() = default;
    };

    static constexpr uint32_t tileBytes = StripeLocks::stripeBytes;

    ColdTiles(Owner& owner, uint64_t bytes) : m_owner(owner), m_tiles(bytes / tileBytes + 1) {}
    /// Makes the stamps of an access usable, and may compress others in return. Hold the access's stripe locks.
    void warm(const Access& access, StripeLocks& locks);

private:
    struct Tile {
        bool isWarm = false;
        bool isBusy = false;               ///< Used since it was last considered for compression.
        int64_t usesOwed = tileBytes / 16; ///< Before compressing it is worth the time.
        size_t stampCount = 0;
        std::vector<char> compressed;
    };

    void expand(uint32_t index);
    void coolOldest(const Allocation& allocation, StripeLocks& locks);
    void compress(uint32_t index);

    Owner& m_owner;
    std::vector<Tile> m_tiles;
    std::mutex m_mutex;
    std::deque<uint32_t> m_warm; ///< Oldest first.
};
} // namespace wb::sim
