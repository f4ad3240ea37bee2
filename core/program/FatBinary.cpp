#include "core/program/FatBinary.h"

#include "core/buffer/ElementType.h"
#include "core/support/Text.h"

#include <fatbinary_section.h>
#include <lz4.h>
#include <zstd.h>

namespace wb::program {
namespace {
struct Header {
    static constexpr uint32_t expectedMagic = 0xba55ed50;

    uint32_t magic = expectedMagic;
    uint16_t version = 1;
    uint16_t headerBytes = sizeof(Header);
    uint64_t entriesBytes = 0;
};

struct Entry {
    enum Kind : uint16_t { Ptx = 1, Cubin = 2 };
    enum Flag : uint64_t { For64BitLinux = 0x11, Lz4 = 0x2000, Zstd = 0x8000 };

    Kind kind = Cubin;
    uint16_t version = 0x101;
    uint32_t headerBytes = sizeof(Entry);
    uint64_t paddedBytes = 0;
    uint32_t compressedBytes = 0;
    uint32_t optionsOffset = 0;
    uint16_t codeMinor = 7;
    uint16_t codeMajor = 1;
    uint32_t architecture = 0;
    uint64_t name = 0;
    uint64_t flags = For64BitLinux;
    uint64_t reserved = 0;
    uint64_t plainBytes = 0;
};

std::string textOf(const std::byte* start) {
    const auto entry = loadAs<Entry>(start);
    const auto* payload = reinterpret_cast<const char*>(start + entry.headerBytes);
    std::string text(entry.plainBytes, '\0');
    if ((entry.flags & Entry::Zstd) != 0)
        ZSTD_decompress(text.data(), text.size(), payload, entry.compressedBytes);
    else if ((entry.flags & Entry::Lz4) != 0)
        LZ4_decompress_safe(payload, text.data(), int(entry.compressedBytes), int(text.size()));
    else
        text.assign(payload, entry.paddedBytes);
    text.resize(std::min(text.find('\0'), text.size()));
    return text;
}

void addCode(const void* container, int architecture, FatBinaryCode& code) {
    const auto* start = static_cast<const std::byte*>(container);
    const auto header = loadAs<Header>(start);
    if (header.magic != Header::expectedMagic)
        return;
    const auto rank = [&](const std::byte* entry) {
        const int own = int(loadAs<Entry>(entry).architecture);
        return own <= architecture ? own : -own;
    };
    const std::byte* best = nullptr;
    const std::byte* end = start + header.headerBytes + header.entriesBytes;
    for (const std::byte* at = start + header.headerBytes; at + sizeof(Entry) <= end;) {
        const auto entry = loadAs<Entry>(at);
        if (entry.kind == Entry::Ptx && (!best || rank(at) > rank(best)))
            best = at;
        at += std::max<uint64_t>(entry.headerBytes + entry.paddedBytes, sizeof(Entry));
    }
    std::string text = best ? textOf(best) : "";
    // NVIDIA's device runtime is linked to all relocatable code. The simulator has its own.
    if (text.empty() || contains(text, "cudartErrorTableArr"))
        return;
    code.ptx.push_back(std::move(text));
    code.architecture = std::max(code.architecture, int(loadAs<Entry>(best).architecture));
}
} // namespace

FatBinaryCode codeIn(const void* wrapper, int architecture) {
    const auto& outer = *static_cast<const __fatBinC_Wrapper_t*>(wrapper);
    FatBinaryCode code{.isRelocatable = outer.version == FATBINC_LINK_VERSION};
    if (!code.isRelocatable)
        addCode(outer.data, architecture, code);
    else
        for (auto* const* part = static_cast<void* const*>(outer.filename_or_fatbins); *part; ++part)
            addCode(*part, architecture, code);
    return code;
}

void* wrapCubin(std::string_view cubin, int architecture) {
    static std::vector<unsigned long long> words;
    static __fatBinC_Wrapper_t wrapper{};
    const Entry entry{.paddedBytes = (cubin.size() + 7) / 8 * 8, .architecture = uint32_t(architecture)};
    const Header header{.entriesBytes = sizeof entry + entry.paddedBytes};
    words.resize((sizeof header + header.entriesBytes) / 8);
    auto* bytes = reinterpret_cast<char*>(words.data());
    std::memcpy(bytes, &header, sizeof header);
    std::memcpy(bytes + sizeof header, &entry, sizeof entry);
    cubin.copy(bytes + sizeof header + sizeof entry, cubin.size());
    wrapper = {.magic = FATBINC_MAGIC, .version = FATBINC_VERSION, .data = words.data()};
    return &wrapper;
}
} // namespace wb::program
