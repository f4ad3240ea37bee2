#pragma once
#include "core/support/Result.h"

#include <cstddef>
#include <memory>
#include <span>

namespace wb {
/// Memory that another process can map through a file descriptor. Copies refer to the same bytes.
class SharedBytes {
public:
    SharedBytes() = default;
    /// Zero-filled.
    static Result<SharedBytes> create(size_t size);
    /// Maps a descriptor that came from another process, and takes it over.
    static Result<SharedBytes> adopt(int descriptor);

    explicit operator bool() const { return m_mapping != nullptr; }
    std::byte* data() const { return m_bytes.data(); }
    size_t size() const { return m_bytes.size(); }
    std::span<std::byte> span() const { return m_bytes; }
    std::string_view view() const { return {reinterpret_cast<const char*>(data()), size()}; }
    /// A part of the same bytes. Only the whole can be sent to another process.
    SharedBytes slice(size_t offset, size_t size) const;
    Result<SharedBytes> copy() const;
    /// A copy that costs only the pages that are written. It cannot be sent.
    Result<SharedBytes> scratchCopy() const;
    int descriptor() const;
    /// Whether both map the same memory, even if that reached this process twice.
    bool sharesFileWith(const SharedBytes& other) const;
    /// Under which this process and its children can open it as a file.
    std::string path() const;
    /// Writes to that file. The bytes that are mapped do not grow with it.
    Result<> append(std::string_view text) const;
    /// Maps every page now, in one call, which is far quicker than a page fault for each. A scratch copy stays lazy.
    void prefault() const;

private:
    struct Mapping;
    static Result<SharedBytes> map(int descriptor, int sharing);
    std::shared_ptr<Mapping> m_mapping;
    std::span<std::byte> m_bytes;
};
} // namespace wb
