#include "core/compile/HostCompiler.h"

#include "core/compile/Nvrtc.h"
#include "core/support/Files.h"
#include "core/support/Process.h"
#include "core/support/Text.h"

#include <fcntl.h>

namespace wb {
namespace {
// Unoptimized, as nvcc builds host code by default. That is also quickest, and keeps every kernel's stub a function.
std::vector<std::string> compileCommand(const std::string& compiler, const CompileOptions& options,
                                        const Toolkit& toolkit) {
    std::vector<std::string> command{compiler,
                                     "-std=gnu++20",
                                     "-O0",
                                     "-g1",
                                     "-fPIC",
                                     "-pipe",
                                     "-w",
                                     "-pthread",
                                     "-fdiagnostics-color=never",
                                     "-I" + (resourceFolder() / "host").string()};
    for (const std::string& folder : toolkit.includeFolders)
        command.insert(command.end(), {"-isystem", folder});
    if (!contains(compiler, "clang"))
        command.insert(command.end(), {"-fdiagnostics-column-unit=byte", "-fmax-errors=20"});
    for (const std::string& define : options.defines)
        command.push_back("-D" + define);
    for (const std::string& folder : options.includeFolders)
        command.push_back("-I" + folder);
    for (const std::string& flag : options.flags)
        if (contains(flag, "std="))
            command.push_back("-" + flag.substr(flag.find("std=")));
    return command;
}

// The sources and the result are memory files, so a build that is killed leaves none of them behind.
Result<HostBuild> build(const std::string& compiler, const HostHalf& half, const CompileOptions& options,
                        const Toolkit& toolkit) {
    std::vector<SharedBytes> files;
    for (size_t index = 0; index <= half.files.size(); ++index) {
        WB_TRY(file, SharedBytes::create(0));
        files.push_back(file);
    }
    for (size_t index = 0; index < half.files.size(); ++index) {
        std::string text = withLineMark(half.files[index]);
        for (size_t other = 0; other < half.files.size(); ++other)
            text = replaced(text, includePlaceholder(other), '"' + files[other].path() + '"');
        WB_CHECK(files[index].append(text));
    }
    std::vector<std::string> command = compileCommand(compiler, options, toolkit);
    std::ranges::copy(precompiledHeaderFlags(command, half.leadingIncludes, toolkit), std::back_inserter(command));
    command.insert(command.end(),
                   {"-include", "warpbench_quick.h", "-iquote", Path(half.files[0].path).parent_path(), "-shared",
                    "-Wl,-Bsymbolic,-z,lazy", "-o", files.back().path(), "-xc++", files[0].path()});
    WB_TRY(result, runProcess(command));
    if (!result.succeeded)
        return HostBuild{findingsOfHostLog(result.output)};
    WB_TRY(library, SharedBytes::adopt(fcntl(files.back().descriptor(), F_DUPFD_CLOEXEC, 0)));
    WB_TRY(file, ElfFile::read(library.path()));
    return HostBuild{.library = library, .file = std::move(file)};
}
} // namespace

HostBuild buildHost(const HostHalf& half, const CompileOptions& options, const Toolkit& toolkit) {
    const Result<HostBuild> built = build(findHostCompiler(), half, options, toolkit);
    return built ? *built : HostBuild{{{.id = FindingId::Unavailable, .message = built.error().message}}};
}
} // namespace wb
