#include "core/support/Files.h"

#include "core/support/Descriptor.h"
#include "core/support/Text.h"

#include <fcntl.h>
#include <glob.h>
#include <map>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <memory>

namespace wb {
namespace {
struct CloseFile {
    void operator()(FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<FILE, CloseFile>;

bool writeParts(const File& file, std::initializer_list<std::string_view> parts) {
    for (const std::string_view part : parts)
        if (!file || (!part.empty() && std::fwrite(part.data(), part.size(), 1, file.get()) != 1))
            return false;
    return std::fflush(file.get()) == 0;
}
Path userFolder(const char* variable, const char* belowHome) {
    const Path configured = environment(variable);
    return (configured.empty() ? Path(environment("HOME")) / belowHome : configured) / "warpbench";
}
} // namespace

Result<std::string> readFile(const Path& path, uint64_t maxBytes) {
    const File file(std::fopen(path.c_str(), "rbe"));
    if (!file)
        return badInput("Cannot read {}: {}.", path.string(), systemError());
    std::error_code unsized; // pipes have no size
    const uint64_t size = std::filesystem::file_size(path, unsized);
    const bool tooLarge = !unsized && size > maxBytes;
    std::string content;
    content.reserve(unsized || tooLarge ? 0 : size);
    std::array<char, 1 << 16> chunk;
    while (!tooLarge && content.size() <= maxBytes && !std::feof(file.get())) {
        content.append(chunk.data(), std::fread(chunk.data(), 1, chunk.size(), file.get()));
        if (std::ferror(file.get()))
            return badInput("Cannot read {}: {}.", path.string(), systemError());
    }
    if (tooLarge || content.size() > maxBytes)
        return badInput("{} is larger than the limit of {}.", path.string(), readableBytes(maxBytes));
    return content;
}

Result<> writeFile(const Path& path, std::initializer_list<std::string_view> parts) {
    const auto failure = [&] { return badInput("Cannot write {}: {}.", path.string(), systemError()); };
    struct stat existing {};
    const bool exists = stat(path.c_str(), &existing) == 0;
    if (exists && !S_ISREG(existing.st_mode)) // a pipe or a device cannot be replaced
        return writeParts(File(std::fopen(path.c_str(), "wbe")), parts) ? Result<>() : failure();
    if (exists && access(path.c_str(), W_OK) != 0)
        return failure();

    std::error_code ignored;
    const Path target = exists ? std::filesystem::canonical(path, ignored) : path; // keeps a link a link
    const Path draft = target.parent_path() / fmt::format(".warpbench-{}.tmp", gettid());
    const File file(std::fopen(draft.c_str(), "wbxe"));
    if (!file)
        return failure();
    // A new file would part from the old one's other names, and could not always keep its owner.
    const bool mustStay =
        exists && (existing.st_nlink > 1 || fchown(fileno(file.get()), existing.st_uid, existing.st_gid) != 0);
    if ((exists && fchmod(fileno(file.get()), existing.st_mode) != 0) || !writeParts(file, parts) ||
        (exists && fsync(fileno(file.get())) != 0) || (!mustStay && std::rename(draft.c_str(), target.c_str()) != 0)) {
        auto error = failure();
        std::filesystem::remove(draft, ignored);
        return error;
    }
    if (!mustStay)
        return {};
    const File inPlace(std::fopen(target.c_str(), "wbe"));
    if (!writeParts(inPlace, parts) || fsync(fileno(inPlace.get())) != 0)
        return badInput("Cannot write {}: {}. Its new content is in {}.", path.string(), systemError(), draft.string());
    std::filesystem::remove(draft, ignored);
    return {};
}

void removeFolder(const Path& folder) {
    if (std::error_code ignored; !folder.empty())
        std::filesystem::remove_all(folder, ignored);
}

void removeOldestFolders(const Path& parent, size_t mostKept) {
    std::error_code ignored;
    std::multimap<std::filesystem::file_time_type, Path, std::greater<>> folders;
    for (const auto& entry : std::filesystem::directory_iterator(parent, ignored))
        folders.emplace(entry.last_write_time(ignored), entry.path());
    for (size_t rank = 0; const auto& [time, folder] : folders) {
        if (++rank <= mostKept)
            continue;
        const Descriptor lock(open(folder.c_str(), O_RDONLY | O_CLOEXEC));
        if (flock(lock.number(), LOCK_EX | LOCK_NB) == 0) // else another process is at work in it
            removeFolder(folder);
    }
}

std::string stampOf(const Path& file) {
    struct stat status {};
    stat(file.c_str(), &status);
    return fmt::format("{}:{}:{}.{};", status.st_ino, status.st_size, status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

std::vector<Path> filesMatching(const Path& folder, std::string_view pattern) {
    std::string escaped;
    for (const char character : folder.string())
        escaped.append(contains("*?[{\\", {&character, 1}) ? "\\" : "") += character;
    glob_t found{};
    glob((escaped + "/").append(pattern).c_str(), GLOB_BRACE, nullptr, &found);
    std::vector<Path> paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
    globfree(&found);
    return paths;
}

bool isUsersSource(const Path& file) {
    const std::string_view path = file.native();
    if (!file.is_absolute() || path.starts_with("/usr/include/") || path.starts_with("/usr/lib/") ||
        contains(path, "/include/c++/") || contains(path, ".cudafe1.") || contains(path, "/share/warpbench/include/") ||
        file.filename().native().starts_with("warpbench_") || !file.has_extension())
        return false;
    std::error_code ignored;
    for (Path folder = file.parent_path(); folder.has_relative_path(); folder = folder.parent_path())
        if (folder.filename() == "include" && (std::filesystem::exists(folder / "cuda_runtime.h", ignored) ||
                                               std::filesystem::exists(folder / "nv/target", ignored)))
            return false;
    return true;
}

Path programFolder() {
    return std::filesystem::read_symlink("/proc/self/exe").parent_path();
}

Path resourceFolder() {
    return programFolder().parent_path() / "share/warpbench";
}

Path userDataFolder() {
    return userFolder("XDG_DATA_HOME", ".local/share");
}

Path userCacheFolder() {
    Path folder = userFolder("XDG_CACHE_HOME", ".cache");
    std::error_code ignored; // without a cache, things only take longer
    std::filesystem::create_directories(folder, ignored);
    std::filesystem::permissions(folder, std::filesystem::perms::owner_all, ignored);
    return folder;
}

Path findOnPath(const std::string& name) {
    const std::string folders = environment("PATH");
    for (const std::string_view folder : split(folders, ':'))
        if (Path program = Path(folder) / name;
            !name.empty() && program.is_absolute() && access(program.c_str(), X_OK) == 0)
            return program;
    return {};
}

std::string findHostCompiler() {
    for (const std::string& name : {environment("CXX"), std::string("g++"), std::string("clang++"), std::string("c++")})
        if (const Path program = findOnPath(name); !program.empty())
            return program;
    return {};
}

std::string environment(const char* name) {
    const char* value = std::getenv(name);
    return value ? value : "";
}

std::string systemError() {
    return std::error_code(errno, std::generic_category()).message();
}
} // namespace wb
