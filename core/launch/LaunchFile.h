#pragma once
#include "core/launch/LaunchSpec.h"
#include "core/support/Files.h"

namespace wb {
/// The launches of one source file: what the user set for each of its kernels, and which kernel is selected.
struct LaunchFile {
    static constexpr int version = 1;

    LaunchSpec selected;
    std::vector<LaunchSpec> others; ///< Without defines and flags: those belong to the whole file.

    /// Makes `kernel` the selected one, and keeps what was set for the one before. With `inherit`, a kernel that has no
    /// launch yet takes over the present one, which is what a kernel that was renamed needs.
    void select(const std::string& kernel, bool inherit);
    /// Whether the user has set nothing that is worth a file.
    bool isBlank() const;
    bool operator==(const LaunchFile&) const = default;
};

/// "blur.cu" has its launches in "blur.launch.json".
Path launchPathFor(const Path& source);
Result<LaunchFile> parseLaunchFile(std::string_view text);
std::string formatLaunchFile(const LaunchFile& file);
/// A missing file is a blank one.
Result<LaunchFile> readLaunchFile(const Path& path);

/// Data files are named relative to the source's folder. This names them anew for another; for "", by their full paths.
void rebaseFiles(LaunchSpec& launch, const Path& from, const Path& to);

/// The `warpbench run` that does the same, quoted for a POSIX shell.
std::string commandFor(const std::string& sourcePath, const LaunchSpec& launch,
                       const std::vector<std::string>& moreArguments = {});
} // namespace wb
