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
    m_table[index] = &allocation;
    m_count.store(index + 1, std::memory_order_release);
    return &allocation;
}

void GlobalMemory::free(Allocation& allocation) {
    allocation.isFreed = true;
    allocation.bytes = 0;
    allocation.storage = {};
    allocation.written.reset();
    allocation.shadow.reset();
}

void GlobalMemory::truncate(size_t count) {
    m_entries.resize(count);
    m_count = count;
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
