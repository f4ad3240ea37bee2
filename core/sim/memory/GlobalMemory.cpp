#include "core/sim/memory/GlobalMemory.h"

namespace wb::sim {
namespace {
constexpr size_t freedKept = 1 << 16;

void dropStorage(Allocation& allocation) {
    allocation.storage = {};
    allocation.written.reset();
    allocation.shadow.reset();
}
} // namespace

Allocation* GlobalMemory::fill(Allocation& allocation, MemoryLabel label, uint64_t address, std::byte* data) {
    if (!allocation.isListed)
        m_live.push_back(&allocation);
    const MemoryLabel& kept = *m_labels.insert(std::move(label)).first;
    allocation = {.label = &kept,
                  .address = address,
                  .bytes = kept.bytes,
                  .isListed = true,
                  .isReadOnly = kept.space != ptx::Space::Global,
                  .spansBlocks = true};
    if (!data)
        allocation.storage = ZeroedArray<std::byte>(allocation.bytes);
    allocation.data = data ? data : allocation.storage.data();
    return &allocation;
}

Allocation* GlobalMemory::add(MemoryLabel label, std::byte* data) {
    const std::scoped_lock lock(m_mutex);
    const size_t index = m_count;
    if (m_freed.size() > (index < m_table.size() ? freedKept : 0)) {
        Allocation& oldest = *m_freed.front();
        m_freed.pop_front();
        return fill(oldest, std::move(label), oldest.address, data);
    }
    if (index == m_table.size())
        return nullptr;
    m_table[index] = fill(m_allocations.emplace_back(), std::move(label), address::ofGlobal(index), data);
    m_count.store(index + 1, std::memory_order_release);
    return m_table[index];
}

Allocation* GlobalMemory::addSharedWithHost(MemoryLabel label) {
    // Freed slots are taken only when there are no new ones, so that a use after free still shows.
    if (m_sharedWithHost.size() < address::mostSharedWithHost)
        m_sharedWithHost.push_back(nullptr);
    const auto isVacant = [](const Allocation* allocation) { return !allocation || allocation->isFreed; };
    const auto slot =
        !m_sharedWithHost.back() ? m_sharedWithHost.end() - 1 : std::ranges::find_if(m_sharedWithHost, isVacant);
    if (slot == m_sharedWithHost.end() ||
        label.bytes > (uint64_t(1) << address::sharedWithHostShift) - 2 * address::sharedWithHostMargin)
        return nullptr;
    const uint64_t start =
        ((address::firstSharedWithHost + uint64_t(slot - m_sharedWithHost.begin())) << address::sharedWithHostShift) +
        address::sharedWithHostMargin;
    void* data = mmap(reinterpret_cast<void*>(start), label.bytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
    if (data != reinterpret_cast<void*>(start))
        return nullptr;
    return *slot = fill(*slot ? **slot : m_allocations.emplace_back(), std::move(label), start,
                        static_cast<std::byte*>(data));
}

void GlobalMemory::retire(Allocation& allocation) {
    const std::scoped_lock lock(m_mutex);
    if (std::exchange(allocation.isFreed, true))
        return;
    if (allocation.address < address::hostEnd)
        munmap(allocation.data, allocation.bytes);
    else
        m_freed.push_back(&allocation);
    allocation.bytes = 0;
}

void GlobalMemory::free(Allocation& allocation) {
    retire(allocation);
    dropStorage(allocation);
}

const std::vector<Allocation*>& GlobalMemory::live() {
    std::erase_if(m_live, [](Allocation* allocation) {
        if (allocation->isFreed)
            dropStorage(*allocation);
        allocation->isListed = !allocation->isFreed;
        return allocation->isFreed;
    });
    return m_live;
}

void GlobalMemory::clear() {
    m_sharedWithHost.clear();
    m_allocations.clear();
    m_labels.clear();
    m_freed.clear();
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
