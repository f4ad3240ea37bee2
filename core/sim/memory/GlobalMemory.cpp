#include "core/sim/memory/GlobalMemory.h"

#include "core/support/Descriptor.h"

#include <unistd.h>

namespace wb::sim {
namespace {
constexpr size_t freedKept = 1 << 16;

constexpr uint64_t pageBytes = 4096;
constexpr uint64_t alignment = 256;

// The host's view lies at `start`. The result is a second view, which stays open when the first is protected.
std::shared_ptr<void> mapTwice(uint64_t start, uint64_t length) {
    const Descriptor file(memfd_create("managed", MFD_CLOEXEC));
    if (ftruncate(file.number(), off_t(length)) != 0)
        return nullptr;
    void* hosts = mmap(reinterpret_cast<void*>(start), length, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED_NOREPLACE,
                       file.number(), 0);
    if (hosts == MAP_FAILED)
        return nullptr;
    void* ours = mmap(nullptr, length, PROT_READ | PROT_WRITE, MAP_SHARED, file.number(), 0);
    if (ours == MAP_FAILED) {
        munmap(hosts, length);
        return nullptr;
    }
    return {ours, [=](void*) {
                munmap(ours, length);
                munmap(hosts, length + address::sharedWithHostMargin); // with any pages that an overrun was given
            }};
}

void dropStorage(Allocation& allocation) {
    allocation.storage = {};
    allocation.written.reset();
    allocation.shadow.reset();
    allocation.touches.reset();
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
    // It ends as close to the end of a page as its alignment allows, so that the host faults on an overrun.
    const uint64_t length =
        (label.bytes / pageBytes + uint64_t(label.bytes % pageBytes != 0 || label.bytes == 0)) * pageBytes;
    const uint64_t skipped = (length - label.bytes) % pageBytes / alignment * alignment;
    std::shared_ptr<void> mappings = mapTwice(start, length);
    if (!mappings)
        return nullptr;
    *slot = fill(*slot ? **slot : m_allocations.emplace_back(), std::move(label), start + skipped,
                 static_cast<std::byte*>(mappings.get()) + skipped);
    (*slot)->mappings = std::move(mappings);
    return *slot;
}

void GlobalMemory::retire(Allocation& allocation) {
    const std::scoped_lock lock(m_mutex);
    if (std::exchange(allocation.isFreed, true))
        return;
    allocation.texture.reset();
    if (allocation.mappings)
        allocation.mappings.reset();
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
