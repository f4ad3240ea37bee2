#include "core/compile/LibraryHeaders.h"

#include <fcntl.h>

namespace wb {
namespace {
constexpr size_t mostHeadersKept = 4; // CUB's takes 160 MB

// NVRTC deletes the file before it writes it, so it needs a name until then. The worker has that folder to itself.
Path draftPath() {
    return environment("TMPDIR") + "/nvrtc.pch";
}
} // namespace

std::string LibraryHeaders::flagFor(const std::string& key) {
    const auto known = std::ranges::find(m_kept, key, [](const auto& kept) { return kept.first; });
    if (known == m_kept.end())
        return "--create-pch=" + draftPath().string();
    m_kept.splice(m_kept.begin(), m_kept, known);
    return fmt::format("--use-pch=/proc/self/fd/{}", known->second.number());
}

void LibraryHeaders::adopt(const std::string& key) {
    if (const int file = open(draftPath().c_str(), O_RDONLY | O_CLOEXEC); file >= 0) {
        unlink(draftPath().c_str());
        m_kept.emplace_front(key, file);
        m_kept.resize(std::min(m_kept.size(), mostHeadersKept));
    }
}
} // namespace wb
