#include "core/compile/HostCompiler.h"
#include "core/support/Files.h"
#include "core/support/Process.h"
#include "core/support/Text.h"

#include <sys/stat.h>

namespace wb {
namespace {
constexpr size_t mostKept = 8;
constexpr std::chrono::minutes longestBuild{5};

// A detached shell does it, since the command line ends long before the compiler would. Its arguments are the header
// and the command. The folder is the lock, and the finished file appears in one step.
constexpr auto buildScript =
    R"(header=$1; shift; (TMPDIR=${header%/*} nice "$@" -xc++-header "$header" -o "$header.part" && mv "$header.part" "$header.gch") >/dev/null 2>&1 &)";

} // namespace

std::vector<std::string> precompiledHeaderFlags(const std::vector<std::string>& command,
                                                const std::vector<std::string>& includes, const Toolkit& toolkit) {
    // Only the standard headers, which nobody edits. And -I could put another file in their place.
    const auto isStandard = [](const std::string& name) {
        return !contains(name, ".") ||
               isOneOf(name,
                       "stdio.h stdlib.h string.h math.h time.h assert.h stdint.h float.h limits.h unistd.h sys/time.h "
                       "cuda.h cuda_runtime.h cuda_runtime_api.h cuda_fp16.h cuda_bf16.h cublas_v2.h curand_kernel.h");
    };
    if (contains(command[0], "clang") ||
        std::ranges::count_if(command, [](const std::string& word) { return word.starts_with("-I"); }) > 1)
        return {};
    std::string text = "#include <warpbench_quick.h>\n";
    for (auto name = includes.begin(); name != includes.end() && isStandard(*name); ++name)
        text += "#include <" + *name + ">\n";
    const std::string identity = text + joined(command, " ") + stampOf(command[0]) +
                                 stampOf(resourceFolder() / "host/warpbench_quick.h") + stampOf(toolkit.library);
    const Path cache = userCacheFolder() / "headers";
    const Path header = cache / fmt::format("{:016x}", std::hash<std::string>()(identity)) / "leading.h";

    std::error_code ignored;
    if (std::filesystem::exists(header.string() + ".gch", ignored)) {
        std::filesystem::last_write_time(header.parent_path(), std::filesystem::file_time_type::clock::now(), ignored);
        return {"-include", header};
    }
    std::filesystem::create_directories(cache, ignored);
    if (std::filesystem::last_write_time(header.parent_path(), ignored) <
        std::filesystem::file_time_type::clock::now() - longestBuild)
        removeFolder(header.parent_path()); // its builder was killed
    if (mkdir(header.parent_path().c_str(), S_IRWXU) == 0 && writeFile(header, {text})) {
        removeOldestFolders(cache, mostKept);
        std::vector<std::string> detached{"setsid", "sh", "-c", buildScript, "sh", header};
        detached.insert(detached.end(), command.begin(), command.end());
        std::ignore = runProcess(detached);
    }
    return {};
}
} // namespace wb
