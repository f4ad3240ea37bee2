#pragma once
#include "core/sim/memory/Allocation.h"

#include <atomic>
#include <deque>
#include <mutex>
#include <set>

namespace wb::sim {
/// Everything that all blocks can reach: buffers, module variables, kernel parameters and the device heap.
class GlobalMemory {
public:
    uint64_t heapBytes = 8 << 20; ///< The default of the CUDA runtime.

    /// Uses `data` in place, or zeroed storage of its own if that is null. Null when addresses run out.
    Allocation* add(MemoryLabel label, std::byte* data = nullptr);
    /// One whose address the host can use as a pointer. Null when addresses or memory run out.
    Allocation* addSharedWithHost(MemoryLabel label);
    /// The allocation stays known for a long while, so that a later access can be called a use after free.
    void free(Allocation& allocation);
    /// For a kernel's own free. Another core may be in the middle of a use after free, so the storage stays for now.
    void retire(Allocation& allocation);
    bool hasRoomFor(size_t allocations) const { return m_table.size() - m_count + m_freed.size() >= allocations; }
    void clear();
    /// Not during a launch.
    const std::vector<Allocation*>& live();

    /// Takes from, or with a negative amount gives back to, the device heap.
    bool reserveHeap(int64_t bytes);

    Allocation* at(uint64_t index) const {
        return index < m_count.load(std::memory_order_acquire) ? m_table[index] : nullptr;
    }
    Allocation* find(uint64_t address) const {
        if (const uint64_t slot = (address >> address::sharedWithHostShift) - address::firstSharedWithHost;
            slot < m_sharedWithHost.size())
            return m_sharedWithHost[slot];
        return at((address >> address::regionShift) - address::firstGlobalRegion);
    }

private:
    Allocation* fill(Allocation& allocation, MemoryLabel label, uint64_t address, std::byte* data);

    std::mutex m_mutex;
    std::set<MemoryLabel> m_labels; ///< A fault refers to its label, even once the address is in use again.
    std::deque<Allocation> m_allocations;
    std::deque<Allocation*> m_freed; ///< Those of the table, oldest first.
    std::vector<Allocation*> m_live; ///< And those freed since live() was called.
    ZeroedArray<Allocation*> m_table{address::firstLocalRegion -
                                     address::firstGlobalRegion}; ///< Read without the lock.
    std::atomic<size_t> m_count = 0;
    int64_t m_heapInUse = 0;
    std::vector<Allocation*> m_sharedWithHost;
};
} // namespace wb::sim
