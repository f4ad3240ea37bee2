#include "core/sim/memory/GlobalMemory.h"

namespace wb::sim {
Allocation* GlobalMemory::add(MemoryLabel label, std::byte* data) {
    const std::scoped_lock lock(m_mutex);
    const size_t index = m_entries.size();
    if (index == m_table.size())
        return nullptr;
    Entry& entry = m_entries.emplace_back();
    entry.label = std::move(label);
    Allocation& allocation = entry.allocation;
    allocation.label = &entry.label;
    allocation.address = address::ofGlobal(index);
    allocation.bytes = entry.label.bytes;
    allocation.isReadOnly = entry.label.space != ptx::Space::Global;
    allocation.spansBlocks = true;
    if (!data)
        allocation.storage = ZeroedArray<std::byte>(allocation.bytes);
    allocation.data = data ? data : allocation.storage.data();
    m_table[index] = m_live.emplace_back(&allocation);
    m_count.store(index + 1, std::memory_order_release);
    return &allocation;
}

Allocation* GlobalMemory::addSharedWithHost(MemoryLabel label) {
    // Freed slots are taken only when there are no new ones, so that a use after free still shows.
    if (m_sharedWithHost.size() < address::mostSharedWithHost)
        m_sharedWithHost.push_back(nullptr);
    const auto slot = !m_sharedWithHost.back() ? m_sharedWithHost.end() - 1
                                               : std::ranges::find_if(m_sharedWithHost, &Allocation::isFreed);
    if (slot == m_sharedWithHost.end() ||
        label.bytes > (uint64_t(1) << address::sharedWithHostShift) - 2 * address::sharedWithHostMargin)
        return nullptr;
    const uint64_t start =
        ((address::firstSharedWithHost + uint64_t(slot - m_sharedWithHost.begin())) << address::sharedWithHostShift) +
        address::sharedWithHostMargin;
    void* data = mmap(reinterpret_cast<void*>(start), label.bytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
    *slot = data == reinterpret_cast<void*>(start) ? add(std::move(label), static_cast<std::byte*>(data)) : nullptr;
    if (*slot)
        (*slot)->address = start;
    return *slot;
}

void GlobalMemory::free(Allocation& allocation) {
    if (allocation.address < address::hostEnd && !allocation.isFreed)
        munmap(allocation.data, allocation.bytes);
    allocation.isFreed = true;
    allocation.bytes = 0;
    allocation.storage = {};
    allocation.written.reset();
    allocation.shadow.reset();
}

const std::vector<Allocation*>& GlobalMemory::live() {
    std::erase_if(m_live, [](Allocation* allocation) {
        if (allocation->isFreed) // a kernel's own free leaves the storage until now
            free(*allocation);
        return allocation->isFreed;
    });
    return m_live;
}

void GlobalMemory::clear() {
    m_sharedWithHost.clear();
    m_entries.clear();
    m_live.clear();
    m_count = 0;
    m_heapInUse = 0;
}

bool GlobalMemory::reserveHeap(int64_t bytes) {
    const std::scoped_lock lock(m_mutex);
    if (m_heapInUse + bytes > int64_t(heapBytes))
        return false;
    m_heapInUse += bytes;
    return true;
}
} // namespace wb::sim
