#include "core/support/SharedBytes.h"

#include "core/support/Files.h"
#include "core/support/Text.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

namespace wb {
struct SharedBytes::Mapping {
    int descriptor = -1;
    void* address = MAP_FAILED;
    size_t length = 0;
    bool isShared = true;

    Mapping() = default;
    Mapping(const Mapping&) = delete;
    Mapping& operator=(const Mapping&) = delete;
    ~Mapping() {
        if (address != MAP_FAILED)
            munmap(address, length);
        close(descriptor);
    }
};

Result<SharedBytes> SharedBytes::create(size_t size) {
    const int descriptor = memfd_create("warpbench-buffer", MFD_CLOEXEC);
    if (descriptor >= 0 && ftruncate(descriptor, off_t(size)) == 0)
        return adopt(descriptor);
    auto error = fail(ErrorCode::Unavailable, "Cannot allocate {}: {}.", readableBytes(size), systemError());
    close(descriptor);
    return error;
}

Result<SharedBytes> SharedBytes::adopt(int descriptor) {
    return map(descriptor, MAP_SHARED);
}

// Written as a file, its pages are not cleared first.
Result<SharedBytes> SharedBytes::copy() const {
    constexpr size_t mostAtOnce = 1 << 30;
    WB_TRY(file, create(0));
    for (size_t done = 0; done < size(); done += mostAtOnce)
        WB_CHECK(file.append(view().substr(done, mostAtOnce)));
    return adopt(fcntl(file.descriptor(), F_DUPFD_CLOEXEC, 0));
}

Result<SharedBytes> SharedBytes::scratchCopy() const {
    return map(fcntl(descriptor(), F_DUPFD_CLOEXEC, 0), MAP_PRIVATE | MAP_NORESERVE);
}

Result<SharedBytes> SharedBytes::map(int descriptor, int sharing) {
    SharedBytes bytes;
    bytes.m_mapping = std::make_shared<Mapping>();
    Mapping& mapping = *bytes.m_mapping;
    mapping.descriptor = descriptor;
    const auto size = size_t(lseek(descriptor, 0, SEEK_END));
    mapping.length = std::max<size_t>(size, 1);
    mapping.address = mmap(nullptr, mapping.length, PROT_READ | PROT_WRITE, sharing, descriptor, 0);
    mapping.isShared = sharing == MAP_SHARED;
    if (mapping.address == MAP_FAILED)
        return fail(ErrorCode::Unavailable, "Cannot map {}: {}.", readableBytes(size), systemError());
    bytes.m_bytes = {static_cast<std::byte*>(mapping.address), size};
    return bytes;
}

int SharedBytes::descriptor() const {
    return m_mapping->descriptor;
}

bool SharedBytes::sharesFileWith(const SharedBytes& other) const {
    struct stat mine {};
    struct stat theirs {};
    return fstat(descriptor(), &mine) == 0 && fstat(other.descriptor(), &theirs) == 0 && mine.st_ino == theirs.st_ino;
}

SharedBytes SharedBytes::slice(size_t offset, size_t size) const {
    SharedBytes part = *this;
    part.m_bytes = m_bytes.subspan(offset, size);
    return part;
}

std::string SharedBytes::path() const {
    return fmt::format("/proc/{}/fd/{}", getpid(), descriptor());
}

Result<> SharedBytes::append(std::string_view text) const {
    if (write(descriptor(), text.data(), text.size()) != ssize_t(text.size()))
        return fail(ErrorCode::Unavailable, "Cannot allocate {}: {}.", readableBytes(text.size()), systemError());
    return {};
}

void SharedBytes::prefault() const {
    if (m_mapping && m_mapping->isShared)
        madvise(data(), size(), MADV_POPULATE_WRITE);
}
} // namespace wb
