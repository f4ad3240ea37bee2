#pragma once
#include "core/sim/Touch.h"
#include "core/sim/memory/Access.h"

namespace wb::sim {
/// Notes what one launch does with an allocation, for the check of streams against each other.
class TouchMap {
public:
    TouchMap(uint64_t bytes, uint32_t granuleBytes);

    void add(const Access& access);
    /// Its `uses` are 0 if there was no access.
    Touch summary(const Allocation& allocation) const;

private:
    static constexpr uint32_t pageShift = 12;
    uint32_t m_granuleShift;
    ZeroedArray<uint8_t> m_granules;
    /// For each page a byte for each kind of use, so that cores never share an update.
    ZeroedArray<std::array<uint8_t, 4>> m_pages;
};
} // namespace wb::sim
