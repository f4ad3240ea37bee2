#include "core/sim/checks/TouchMap.h"

namespace wb::sim {
TouchMap::TouchMap(uint64_t bytes, uint32_t granuleBytes)
    : m_granuleShift(uint32_t(std::countr_zero(granuleBytes))), m_granules((bytes >> m_granuleShift) + 1),
      m_pages((bytes >> pageShift) + 1) {
    m_granules.useSmallPages();
}

void TouchMap::add(const Access& access) {
    const uint8_t use = isStrong(access.kind) ? Touch::Atomic : writes(access.kind) ? Touch::Write : Touch::Read;
    const auto mark = [&](uint64_t offset, uint64_t bytes) {
        const uint64_t last = offset + bytes - 1;
        uint8_t* granules = m_granules.data();
        for (uint64_t granule = offset >> m_granuleShift; granule <= last >> m_granuleShift; ++granule)
            if ((granules[granule] & use) == 0) // cores that only read must not fight over the cache line
                granules[granule] |= use;
        for (const uint64_t page : {offset >> pageShift, last >> pageShift})
            if (uint8_t& flag = m_pages[page][size_t(std::countr_zero(use))]; flag == 0)
                flag = use;
    };
    if (access.isDense)
        return mark(access.denseOffset(), access.denseBytes());
    for (const uint32_t lane : Lanes{access.lanes})
        mark(access.offsets[lane], access.bytes);
}

Touch TouchMap::summary(const Allocation& allocation) const {
    Touch touch{.allocation = allocation.address, .granules = m_granules, .granuleShift = m_granuleShift};
    for (uint64_t page = 0; page < m_pages.size(); ++page) {
        const auto uses = uint8_t(m_pages[page][0] | m_pages[page][1] | m_pages[page][2]);
        if (uses == 0)
            continue;
        if (touch.uses == 0)
            touch.begin = page << pageShift;
        touch.end = std::min((page + 1) << pageShift, allocation.bytes);
        touch.uses |= uses;
    }
    return touch;
}
} // namespace wb::sim
