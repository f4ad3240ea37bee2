#include "core/source/Headers.h"

#include "core/support/Limits.h"
#include "core/support/Text.h"

#include <re2/re2.h>

#include <list>

namespace wb {
namespace {
std::vector<std::string> rowsOf(const char* resource) {
    const std::string table = readFile(resourceFolder() / resource, limits::sourceBytes).value_or("");
    std::vector<std::string> rows;
    for (const std::string_view line : split(table, '\n'))
        if (!line.empty() && !line.starts_with('#'))
            rows.emplace_back(line);
    return rows;
}

bool isHostOnly(std::string_view header) {
    static const std::string list = joined(rowsOf("outline/host-only-headers.txt"), " ");
    return std::ranges::any_of(split(list, ' '), [&](std::string_view entry) {
        return entry.ends_with('*') ? header.starts_with(entry.substr(0, entry.size() - 1)) : header == entry;
    });
}

bool matches(std::string_view text, const RE2& pattern) {
    return RE2::FullMatch({text.data(), text.size()}, pattern);
}

struct Library {
    std::string header;
    RE2 headers;
    RE2 names;
    RE2 broughtBy;

    explicit Library(const std::vector<std::string_view>& columns)
        : header(trimmed(columns[0])), headers(header), names(std::string(trimmed(columns[1]))),
          broughtBy(std::string(trimmed(columns[2]))) {}

    bool isUsedBy(const Reach& reach) const {
        const auto isOwn = [&](const std::string& word) {
            return !reach.declared.contains(word) && matches(word, names);
        };
        return std::ranges::any_of(reach.words, isOwn) ||
               std::ranges::any_of(reach.qualifiers, [&](const std::string& word) { return isOwn(word + "::"); });
    }
};

const std::list<Library>& libraries() {
    static const std::list<Library> all = [] {
        std::list<Library> list;
        for (const std::string& row : rowsOf("outline/device-headers.txt"))
            list.emplace_back(split(row, ';'));
        return list;
    }();
    return all;
}

bool exists(const Path& path) {
    std::error_code ignored;
    return std::filesystem::exists(path, ignored);
}
} // namespace

std::string_view includedName(const UserFile& file, Tokens directive) {
    if (directive.size() < 3 || directive[1] != "include" || directive[2].isWord ||
        directive.back().end() - directive[2].offset < 2)
        return {};
    return std::string_view(file.text).substr(directive[2].offset + 1,
                                              directive.back().end() - directive[2].offset - 2);
}

const UserFile* includedFile(const Translation& translation, const UserFile& file, Tokens directive) {
    CXFile handle = clang_getIncludedFile(clang_getCursor(
        translation.unit(), clang_getLocationForOffset(translation.unit(), file.handle, directive[0].offset)));
    return handle ? translation.fileOf(handle) : nullptr;
}

HeaderUse useOf(std::string_view header, const Reach& reach, const std::vector<std::string>& folders) {
    if (isHostOnly(header))
        return HeaderUse::None;
    for (const Library& library : libraries())
        if (matches(header, library.headers))
            return library.isUsedBy(reach) ? HeaderUse::NeededLarge : HeaderUse::Unused;
    if (wb::exists(resourceFolder() / "include" / header))
        return HeaderUse::Needed;
    // Most of the toolkit's other headers are for the host.
    if (std::ranges::any_of(folders, [&](const Path& folder) { return wb::exists(folder / header); }))
        return HeaderUse::Unused;
    // The system's headers hold no device code, and NVRTC cannot read them.
    return header.starts_with("sys/") || wb::exists(Path("/usr/include") / header) ? HeaderUse::None
                                                                                   : HeaderUse::Absent;
}

std::vector<std::string> headersBroughtBy(const std::vector<std::string_view>& included, const Reach& reach) {
    std::vector<std::string> headers;
    for (const Library& library : libraries()) {
        const auto brings = [&](std::string_view header) { return matches(header, library.broughtBy); };
        const bool isThere = std::ranges::count(included, library.header) > 0 && !isHostOnly(library.header);
        if (!isThere && (brings("") || std::ranges::any_of(included, brings)) && library.isUsedBy(reach))
            headers.push_back(library.header);
    }
    return headers;
}
} // namespace wb
