#include "core/sim/checks/ColdTiles.h"

#include <lz4.h>

namespace wb::sim {
namespace {
constexpr int looksPerExpansion = 3; // two for each tile, and one to catch up

// What repeats is the step from one stamp to the next, so that is what gets compressed. A gap has no steady step: it
// trades places with an unlikely one. Applied twice, this gives the step back.
Stamp tradeGap(Stamp step, Stamp previous) {
    constexpr Stamp gap = 0x5555'5555'5555'5555;
    return step == -previous ? gap : step == gap ? -previous : step;
}

void stampsToSteps(std::vector<Stamp>& cells) {
    Stamp previous = 0;
    for (Stamp& cell : cells) {
        const Stamp stamp = std::exchange(cell, tradeGap(cell - previous, previous));
        previous = stamp != 0 ? stamp : previous;
    }
}

void stepsToStamps(std::vector<Stamp>& cells) {
    Stamp previous = 0;
    for (Stamp& cell : cells) {
        cell = previous + tradeGap(cell, previous);
        previous = cell != 0 ? cell : previous;
    }
}
} // namespace

void ColdTiles::warm(const Access& access, StripeLocks& locks) {
    for (const uint32_t lane : Lanes{access.lanes}) {
        const uint32_t index = access.offsets[lane] / tileBytes;
        Tile& tile = m_tiles[index];
        --tile.usesOwed;
        tile.isBusy = true;
        if (!tile.isWarm) [[unlikely]] {
            expand(index);
            for (int look = 0; look < looksPerExpansion; ++look)
                coolOldest(access.allocation, locks);
        }
    }
}

void ColdTiles::expand(uint32_t index) {
    Tile& tile = m_tiles[index];
    if (tile.stampCount > 0) {
        std::vector<Stamp> stamps(tile.stampCount);
        LZ4_decompress_safe(tile.compressed.data(), reinterpret_cast<char*>(stamps.data()), int(tile.compressed.size()),
                            int(stamps.size() * sizeof(Stamp)));
        stepsToStamps(stamps);
        m_owner.restore(index, stamps);
        tile = {.isBusy = true, .usesOwed = tileBytes / 2};
    }
    tile.isWarm = true;
    const std::scoped_lock lock(m_mutex);
    m_warm.push_back(index);
}

void ColdTiles::coolOldest(const Allocation& allocation, StripeLocks& locks) {
    std::unique_lock lock(m_mutex);
    if (m_warm.size() <= m_tiles.size() / 32)
        return;
    const uint32_t index = m_warm.front();
    m_warm.pop_front();
    const std::unique_lock stripe(locks.at(allocation, index * tileBytes), std::try_to_lock);
    if (!stripe || std::exchange(m_tiles[index].isBusy, false) || m_tiles[index].usesOwed > 0)
        return m_warm.push_back(index);
    lock.unlock();
    compress(index);
}

// A tile without a pattern stays as it is, for good.
void ColdTiles::compress(uint32_t index) {
    std::vector<Stamp> stamps = m_owner.stampsOf(index);
    stampsToSteps(stamps);
    std::vector<char> room(stamps.size() * 2);
    const int bytes = LZ4_compress_default(reinterpret_cast<const char*>(stamps.data()), room.data(),
                                           int(stamps.size() * sizeof(Stamp)), int(room.size()));
    if (bytes == 0)
        return;
    m_tiles[index] = {.stampCount = stamps.size(), .compressed = {room.begin(), room.begin() + bytes}};
    m_owner.discard(index);
}
} // namespace wb::sim
