#include "core/source/ProjectFiles.h"

#include "core/source/Headers.h"
#include "core/support/Limits.h"
#include "core/support/Text.h"

namespace wb {
namespace {
namespace fs = std::filesystem;
constexpr size_t mostEntriesPerFolder = 400;

// In the order of their names, so that the choice is the same everywhere.
std::vector<Path> entriesOf(const Path& folder, fs::file_type type) {
    std::vector<Path> entries;
    std::error_code error;
    for (fs::directory_iterator entry(folder, error);
         entry != fs::directory_iterator() && entries.size() < mostEntriesPerFolder; entry.increment(error))
        if (entry->symlink_status(error).type() == type && !entry->path().filename().native().starts_with('.'))
            entries.push_back(entry->path());
    std::ranges::sort(entries);
    return entries;
}

// The nearest come first: each folder from the file's own up to the repository's root, and those directly within it.
std::vector<Path> foldersAround(const Path& file) {
    std::vector<Path> ancestors;
    std::error_code ignored;
    for (Path folder = file.parent_path(); ancestors.empty() || !fs::exists(ancestors.back() / ".git", ignored);
         folder = folder.parent_path()) {
        if (!folder.has_relative_path())
            return {};
        ancestors.push_back(folder);
    }
    std::vector<Path> folders;
    for (const Path& ancestor : ancestors) {
        folders.push_back(ancestor);
        std::ranges::move(entriesOf(ancestor, fs::file_type::directory), std::back_inserter(folders));
    }
    return folders;
}
} // namespace

std::vector<std::string> foldersOfMissingHeaders(const Translation& translation) {
    std::set<std::string_view> missing;
    for (const UserFile& file : translation.files())
        for (const Tokens directive : file.directives)
            if (const std::string_view name = includedName(file, directive);
                !name.empty() && useOf(name, {}, {}) == HeaderUse::Absent &&
                !includedFile(translation, file, directive))
                missing.insert(name);
    std::vector<std::string> found;
    if (missing.empty())
        return found;
    for (const Path& folder : foldersAround(translation.files()[0].path)) {
        std::error_code ignored;
        if (std::erase_if(missing, [&](std::string_view name) { return fs::is_regular_file(folder / name, ignored); }) >
            0)
            found.push_back(folder);
    }
    return found;
}

std::optional<Source> fileThatUses(const std::string& kernel, const std::string& header) {
    const Path path = header;
    std::optional<Source> includer;
    if (!isOneOf(path.extension().native(), ".cuh .h .hpp"))
        return includer;
    for (const Path& folder : {path.parent_path(), path.parent_path().parent_path()})
        for (const Path& file : entriesOf(folder, fs::file_type::regular)) {
            if (file.extension() != ".cu")
                continue;
            const std::string text = readFile(file, limits::sourceBytes).value_or("");
            if (contains(text, "<<<") && std::ranges::count(wordsIn(text), kernel) > 0)
                return Source{file, text};
            if (!includer && contains(text, path.filename().string() + '"'))
                includer = {file, text};
        }
    return includer;
}
} // namespace wb
