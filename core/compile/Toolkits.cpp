#include "core/compile/Toolkits.h"

#include "core/support/Limits.h"
#include "core/support/Text.h"

#include <algorithm>
#include <set>

namespace wb {
namespace {
constexpr int oldestMajor = 12;

struct Root {
    Path folder;
    std::string origin;
};

std::vector<Root> rootsToSearch() {
    std::vector<Root> roots;
    const auto addListed = [&](const char* variable) {
        const std::string list = environment(variable);
        for (const std::string_view folder : split(list, ':'))
            if (!folder.empty())
                roots.push_back({folder, variable});
    };
    const auto addMatching = [&](const Path& folder, std::string_view pattern, const char* origin) {
        const std::vector<Path> found = filesMatching(folder, pattern);
        for (auto path = found.rbegin(); path != found.rend(); ++path)
            roots.push_back({*path, origin});
    };
    addListed("WARPBENCH_CUDA_PATH");
    if (!roots.empty())
        return roots;
    for (const char* variable : {"CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX", "VIRTUAL_ENV"})
        addListed(variable);
    const std::string searchPath = environment("PATH");
    for (const std::string_view folder : split(searchPath, ':'))
        if (std::error_code missing; std::filesystem::exists(Path(folder) / "nvcc", missing))
            roots.push_back({std::filesystem::canonical(Path(folder) / "nvcc", missing).parent_path().parent_path(),
                             "nvcc on PATH"});
    addMatching("/usr/local", "cuda*", "installed toolkit");
    addMatching("/opt", "cuda*", "installed toolkit");
    addMatching(userDataFolder(), "nvrtc/*", "fetched by Warpbench");
    roots.push_back({Path(environment("HOME")) / ".local", "pip"});
    roots.push_back({"/usr/local", "pip"});
    roots.push_back({"/usr", "system package"});
    return roots;
}

std::vector<std::string> headersFor(const Path& library, const Path& root) {
    const Path prefix = library.parent_path().parent_path();
    // Each CUDA 12 wheel has a folder of its own.
    std::vector<Path> folders =
        prefix.filename() == "cuda_nvrtc"
            ? filesMatching(prefix.parent_path(), "{cuda_runtime,cuda_nvcc,cuda_cccl,curand}/include")
            : filesMatching(prefix, "include{,/cccl}");
    if (folders.empty())
        folders = filesMatching(root, "{.,targets/*}/include{,/cccl}");
    return {folders.begin(), folders.end()};
}

std::string nvccFor(const Path& library, const Path& root) {
    for (const Path& prefix : {library.parent_path().parent_path(), root})
        if (const std::vector<Path> found = filesMatching(prefix, "bin/nvcc"); !found.empty())
            return found[0];
    return "";
}

std::vector<std::string> libraryFoldersFor(const Path& library) {
    const Path prefix = library.parent_path().parent_path();
    const std::vector<Path> folders = prefix.filename() == "cuda_nvrtc" ? filesMatching(prefix.parent_path(), "*/lib")
                                                                        : std::vector{library.parent_path()};
    return {folders.begin(), folders.end()};
}

int headerVersionIn(const std::vector<std::string>& folders) {
    constexpr std::string_view definition = "#define CUDART_VERSION";
    for (const std::string& folder : folders) {
        const std::string header = readFile(Path(folder) / "cuda_runtime_api.h", limits::sourceBytes).value_or("");
        if (const size_t at = header.find(definition); at != std::string::npos)
            return parseNumber<int>(trimmed(lineOf(std::string_view(header).substr(at + definition.size()), 1)))
                .value_or(0);
    }
    return 0;
}
} // namespace

std::vector<Toolkit> findToolkits() {
    std::vector<Toolkit> toolkits;
    std::set<Path> seen;
    for (const Root& root : rootsToSearch())
        for (const Path& found : filesMatching(
                 root.folder, "{targets/*/lib,lib64,lib,lib/*-linux-gnu,{.,lib/python3*/{site,dist}-packages}/"
                              "nvidia/{cu[0-9]*,cuda_nvrtc}/lib}/libnvrtc.so.[0-9][0-9]")) {
            std::error_code broken;
            const Path library = std::filesystem::canonical(found, broken);
            const int major = parseNumber<int>(found.extension().string().substr(1)).value_or(0);
            if (broken || major < oldestMajor || !seen.insert(library).second)
                continue;
            const std::vector<std::string> headers = headersFor(library, root.folder);
            toolkits.push_back({library, major, root.origin, headers, headerVersionIn(headers),
                                nvccFor(library, root.folder), libraryFoldersFor(library)});
        }
    // Without headers of its own version, an NVRTC compiles plain kernels only.
    std::ranges::stable_partition(toolkits,
                                  [](const Toolkit& toolkit) { return toolkit.headerVersion / 1000 == toolkit.major; });
    return toolkits;
}
} // namespace wb
