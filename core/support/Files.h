#pragma once
#include "core/support/Result.h"

#include <filesystem>
#include <initializer_list>
#include <string_view>
#include <vector>

namespace wb {
using Path = std::filesystem::path;

/// The whole file, unless it is longer than `maxBytes`.
Result<std::string> readFile(const Path& path, uint64_t maxBytes);
/// Writes the parts one after another. After a failure or a crash, the old file is still whole; or, if it has
/// hard links or another owner and so is written in place, the new content lies whole beside it.
Result<> writeFile(const Path& path, std::initializer_list<std::string_view> parts);

/// With all that is in it, as far as that can be done. "" is no folder.
void removeFolder(const Path& folder);
/// Keeps those within `parent` that were changed last.
void removeOldestFolders(const Path& parent, size_t mostKept);
/// Changes whenever the file does.
std::string stampOf(const Path& file);

/// The paths under `folder` that a shell pattern matches, with its braces.
std::vector<Path> filesMatching(const Path& folder, std::string_view pattern);
/// Whether a source file is none of the system's or a CUDA toolkit's, and none that nvcc has generated.
bool isUsersSource(const Path& file);

/// The folder of the running program, where the workers lie too.
Path programFolder();
/// Stand-in headers, explanations, syntax definitions and the gallery.
Path resourceFolder();
/// Per-user files, such as a fetched NVRTC.
Path userDataFolder();
/// Per-user files that can be made again. It is created, for its owner alone.
Path userCacheFolder();
/// "" if there is no such program.
Path findOnPath(const std::string& name);
/// The C++ compiler that builds host code: $CXX, or the first of g++, clang++ and c++ on the PATH. "" if there is none.
std::string findHostCompiler();
/// The value of an environment variable, or "".
std::string environment(const char* name);
/// The text for the current errno.
std::string systemError();
} // namespace wb
