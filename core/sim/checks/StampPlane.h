#pragma once
#include "core/buffer/ElementType.h"
#include "core/sim/checks/Stamp.h"
#include "core/sim/memory/ZeroedArray.h"

#include <cstring>

namespace wb::sim {
/// A stamp for each granule, in full. It suits shared memory, which is small and busy.
class WidePlane {
public:
    WidePlane(uint64_t granules, uint32_t /*granuleBytes*/, const StampLayout& /*layout*/) : m_stamps(granules) {}
    Stamp get(uint32_t granule) const { return m_stamps[granule]; }
    void set(uint32_t granule, Stamp stamp) const { m_stamps[granule] = stamp; }
    void useSmallPages() const { m_stamps.useSmallPages(); }
    /// Frees their memory. Each is undefined until it is set again, unless it was 0.
    void discard(uint32_t first, uint32_t count) const { m_stamps.discard(first, count); }

private:
    ZeroedArray<Stamp> m_stamps;
};

/// The same in only as many bits as the launch needs, for global memory. A stamp with a late clock does not fit, and
/// goes to a wide plane, whose pages cost nothing until then.
class PackedPlane {
public:
    PackedPlane(uint64_t granules, uint32_t granuleBytes, const StampLayout& layout)
        : m_layout(layout), m_clockShift(layout.usedThreadBits + layout.clockShift - StampLayout::threadBits),
          m_bits(std::clamp(m_clockShift + (layout.clockTicks ? 4 : 0) + layout.usedBlockBits,
                            granuleBytes >= 4 ? 32 : 1, mostBits)),
          m_clockBits(m_bits - m_clockShift - layout.usedBlockBits), m_cells(bitOf(granules) / 8 + sizeof(Stamp)),
          m_overflow(granules, granuleBytes, layout) {}

    Stamp get(uint32_t granule) const {
        const uint64_t cell = load(bitOf(granule));
        if (cell <= overflowed)
            return cell == 0 ? 0 : m_overflow.get(granule);
        const uint64_t site = lowBits(cell, m_clockShift) >> m_layout.usedThreadBits;
        return cell >> (m_clockShift + m_clockBits) << m_layout.blockShift |
               (lowBits(cell >> m_clockShift, m_clockBits) + 1) << m_layout.clockShift |
               (site - 1) << StampLayout::threadBits | lowBits(cell, m_layout.usedThreadBits);
    }

    // Clocks start at 1. Sites are stored from 1, which leaves the lowest cells free for their own meanings.
    void set(uint32_t granule, Stamp stamp) const {
        const uint64_t clock = m_layout.clockOf(stamp) - 1;
        const ThreadId id = m_layout.threadOf(stamp);
        if (stamp == 0)
            return store(bitOf(granule), 0);
        if (m_clockBits >= 0 && clock >> m_clockBits == 0)
            return store(bitOf(granule), (id.block << m_clockBits | clock) << m_clockShift |
                                             uint64_t(m_layout.siteOf(stamp) + 1) << m_layout.usedThreadBits |
                                             id.thread);
        m_overflow.set(granule, stamp);
        store(bitOf(granule), overflowed);
    }

    void useSmallPages() const {
        m_cells.useSmallPages();
        m_overflow.useSmallPages();
    }

    void discard(uint32_t first, uint32_t count) const {
        m_cells.discard(bitOf(first) / 8, bitOf(count) / 8);
        m_overflow.discard(first, count);
    }

private:
    static constexpr int mostBits = 56; ///< What one unaligned load holds.
    static constexpr uint64_t overflowed = 1;
    static uint64_t lowBits(uint64_t value, int count) { return value & ((uint64_t(1) << count) - 1); }
    /// A spare word after every 512 cells keeps a store from touching cells that another stripe lock guards.
    uint64_t bitOf(uint64_t granule) const { return granule * uint64_t(m_bits) + granule / 512 * 64; }

    // Whole words are quicker: a load that overlaps the neighbour's store has to wait for it.
    uint64_t load(uint64_t bit) const {
        return m_bits == 32 ? loadAs<uint32_t>(&m_cells[bit / 8])
                            : lowBits(loadAs<uint64_t>(&m_cells[bit / 8]) >> bit % 8, m_bits);
    }

    void store(uint64_t bit, uint64_t cell) const {
        if (m_bits == 32) {
            std::memcpy(&m_cells[bit / 8], &cell, sizeof(uint32_t));
            return;
        }
        const uint64_t others = loadAs<uint64_t>(&m_cells[bit / 8]) & ~(lowBits(~uint64_t(0), m_bits) << bit % 8);
        const uint64_t word = others | cell << bit % 8;
        std::memcpy(&m_cells[bit / 8], &word, sizeof word);
    }

    const StampLayout m_layout;
    const int m_clockShift;
    const int m_bits;
    const int m_clockBits; ///< Negative if no stamp fits.
    ZeroedArray<std::byte> m_cells;
    WidePlane m_overflow;
};
} // namespace wb::sim
