#include "core/gpu/StreamCapture.h"

#include "core/support/Limits.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

namespace wb {
StreamCapture::StreamCapture(FILE* stream)
    : m_stream(stream), m_original(dup(fileno(stream))), m_store(memfd_create("warpbench-output", MFD_CLOEXEC)) {
    std::fflush(m_stream);
    dup2(m_store, fileno(m_stream));
}

StreamCapture::~StreamCapture() {
    std::fflush(m_stream);
    dup2(m_original, fileno(m_stream));
    close(m_original);
    close(m_store);
}

std::string StreamCapture::text() const {
    std::fflush(m_stream);
    std::string text(size_t(std::clamp<off_t>(lseek(m_store, 0, SEEK_END), 0, limits::outputBytes)), '\0');
    text.resize(size_t(std::max<ssize_t>(pread(m_store, text.data(), text.size(), 0), 0)));
    return text;
}
} // namespace wb
