#pragma once
#include <sys/mman.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <new>

namespace wb::sim {
/// A large one costs only the pages that are touched, and asks for huge pages, which fault far less often.
template <typename T>
class ZeroedArray {
public:
    ZeroedArray() = default;
    explicit ZeroedArray(size_t count) : m_count(count) {
        const size_t bytes = count * sizeof(T); // NOLINT(bugprone-sizeof-expression): T may be a pointer
        if (bytes < hugePageBytes / 8) {
            m_items = static_cast<T*>(std::calloc(bytes + 1, 1));
            if (!m_items)
                throw std::bad_alloc();
            m_owner.reset(m_items, std::free);
            return;
        }
        const size_t length = bytes + 2 * hugePageBytes;
        void* mapped =
            mmap(nullptr, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (mapped == MAP_FAILED)
            throw std::bad_alloc();
        m_owner.reset(mapped, [length](void* start) { munmap(start, length); });
        madvise(mapped, length, MADV_HUGEPAGE);
        size_t room = length;
        m_items = static_cast<T*>(std::align(hugePageBytes, bytes, mapped, room));
    }

    T* data() const { return m_items; }
    size_t size() const { return m_count; }
    T& operator[](size_t index) const { return m_items[index]; }

    /// For an array that is only ever used in part: one touch of a huge page would make all of it resident.
    void useSmallPages() const {
        if (m_count * sizeof(T) >= hugePageBytes)
            madvise(m_items, m_count * sizeof(T), MADV_NOHUGEPAGE);
    }

    /// Gives the whole pages among these items back to the system. They read as zeros again.
    void discard(size_t first, size_t count) const {
        constexpr size_t pageBytes = 4096;
        void* start = m_items + first;
        size_t bytes = (std::min(first + count, m_count) - first) * sizeof(T);
        if (std::align(pageBytes, pageBytes, start, bytes))
            madvise(start, bytes / pageBytes * pageBytes, MADV_DONTNEED);
    }

private:
    static constexpr size_t hugePageBytes = 2 << 20;
    T* m_items = nullptr;
    size_t m_count = 0;
    std::shared_ptr<void> m_owner;
};
} // namespace wb::sim
