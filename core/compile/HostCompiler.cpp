#include "core/compile/HostCompiler.h"

#include "core/compile/Nvrtc.h"
#include "core/support/Files.h"
#include "core/support/Process.h"
#include "core/support/Text.h"

#include <elf.h>
#include <fcntl.h>

namespace wb {
namespace {
// We have just built the file ourselves, so its tables can be trusted.
std::vector<HostSymbol> symbolsOf(const SharedBytes& library) {
    const auto header = loadAs<Elf64_Ehdr>(library.data());
    const std::span sections(reinterpret_cast<const Elf64_Shdr*>(library.data() + header.e_shoff), header.e_shnum);
    std::vector<HostSymbol> symbols;
    for (const Elf64_Shdr& table : sections) {
        if (table.sh_type != SHT_SYMTAB)
            continue;
        const char* names = library.view().data() + sections[table.sh_link].sh_offset;
        for (const Elf64_Sym& symbol : std::span(reinterpret_cast<const Elf64_Sym*>(library.data() + table.sh_offset),
                                                 table.sh_size / sizeof(Elf64_Sym)))
            if (symbol.st_size > 0 && !std::string_view(names + symbol.st_name).starts_with("_ZNSt"))
                symbols.push_back({replaced(demangled(names + symbol.st_name), "(anonymous namespace)::", ""),
                                   symbol.st_value, symbol.st_size});
    }
    return symbols;
}

// Unoptimized, as nvcc builds host code by default. That is also quickest, and keeps every kernel's stub a function.
std::vector<std::string> compileCommand(const std::string& compiler, const CompileOptions& options, int cudaVersion) {
    std::vector<std::string> command{compiler,
                                     "-std=gnu++20",
                                     "-O0",
                                     "-g1",
                                     "-gdwarf-4", // addr2line confuses the file numbers of version 5
                                     "-fPIC",
                                     "-pipe",
                                     "-w",
                                     "-pthread",
                                     "-fdiagnostics-color=never",
                                     "-I" + (resourceFolder() / "host").string(),
                                     fmt::format("-DCUDART_VERSION={}", cudaVersion)};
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
                        int cudaVersion) {
    std::vector<SharedBytes> files;
    for (size_t index = 0; index <= half.files.size(); ++index) {
        WB_TRY(file, SharedBytes::create(0));
        files.push_back(file);
    }
    for (size_t index = 0; index < half.files.size(); ++index) {
        std::string text = (index == 0 ? half.macros : "") + withLineMark(half.files[index]);
        for (size_t other = 0; other < half.files.size(); ++other)
            text = replaced(text, includePlaceholder(other), '"' + files[other].path() + '"');
        WB_CHECK(files[index].append(text));
    }
    std::vector<std::string> command = compileCommand(compiler, options, cudaVersion);
    std::ranges::copy(precompiledHeaderFlags(command, half.leadingIncludes), std::back_inserter(command));
    command.insert(command.end(), {"-include", "cuda_runtime.h", "-iquote", Path(half.files[0].path).parent_path(),
                                   "-shared", "-Wl,-Bsymbolic", "-o", files.back().path(), "-xc++", files[0].path()});
    WB_TRY(result, runProcess(command));
    if (!result.succeeded)
        return HostBuild{findingsOfHostLog(result.output, half.files)};
    WB_TRY(library, SharedBytes::adopt(fcntl(files.back().descriptor(), F_DUPFD_CLOEXEC, 0)));
    return HostBuild{{}, library, symbolsOf(library)};
}
} // namespace

HostBuild buildHost(const HostHalf& half, const CompileOptions& options, int cudaVersion) {
    const std::string compiler = findHostCompiler();
    if (compiler.empty())
        return {{{.id = FindingId::NoHostCompiler,
                  .message = "This file has a main(), and no C++ compiler was found to build it."}}};
    const Result<HostBuild> built = build(compiler, half, options, cudaVersion);
    return built ? *built : HostBuild{{{.id = FindingId::Unavailable, .message = built.error().message}}};
}
} // namespace wb
