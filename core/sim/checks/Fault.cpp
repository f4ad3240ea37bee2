#include "core/sim/checks/Fault.h"

namespace wb::sim {
void FaultLog::merge(const Fault& fault) {
    const std::scoped_lock lock(m_mutex);
    const auto [entry, isNew] = m_faults.try_emplace(fault.key(), fault);
    if (isNew)
        return;
    Fault& known = entry->second;
    const uint64_t threads = known.threads + fault.threads;
    if (fault.isBetterExampleThan(known))
        known = fault;
    known.threads = threads;
}

std::vector<Fault> FaultLog::faults() const {
    std::vector<Fault> faults;
    faults.reserve(m_faults.size());
    for (const auto& [key, fault] : m_faults)
        faults.push_back(fault);
    return faults;
}

void BlockFaults::add(Fault fault, uint64_t block, uint32_t warp, LaneMask lanes) {
    fault.thread = {block, warp * warpSize + firstLane(lanes)};
    const auto [entry, isNew] = m_faults.try_emplace(fault.key());
    if (isNew || fault.isBetterExampleThan(entry->second.fault))
        entry->second.fault = std::move(fault);
    entry->second.lanesOfWarp[warp] |= lanes;
}

void BlockFaults::moveTo(FaultLog& log) {
    for (auto& [key, entry] : m_faults) {
        for (const LaneMask lanes : entry.lanesOfWarp)
            entry.fault.threads += uint64_t(std::popcount(lanes));
        log.merge(entry.fault);
    }
    m_faults.clear();
}
} // namespace wb::sim
