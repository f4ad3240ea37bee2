#include "core/compile/ProgramSources.h"

#include "core/compile/ElfFile.h"
#include "core/compile/Nvrtc.h"
#include "core/source/CallSites.h"
#include "core/support/Limits.h"
#include "core/support/Stopwatch.h"
#include "core/support/Text.h"

namespace wb {
namespace {
constexpr double mostMsOnTemplates = 1000; // each instantiation takes another parse
constexpr size_t mostSourcesOfBinary = 64;
constexpr std::string_view stubPrefix = "__device_stub__";

int arityOf(const std::string& parameters) {
    return parameters.size() <= 2 ? 0
                                  : int(splitOutsideBrackets(parameters.substr(1, parameters.size() - 2), ',').size());
}

// nvcc names a kernel's stub after the kernel's own symbol.
std::optional<std::string> kernelBehind(const HostSymbol& symbol) {
    const std::string name = nameAndParameters(demangled(symbol.name)).first;
    if (!name.starts_with(stubPrefix))
        return std::nullopt;
    return name.substr(stubPrefix.size() - 1);
}

int runtimeVersionOf(const ElfFile& file) {
    constexpr std::string_view runtime = "libcudart.so.";
    for (const std::string& library : file.neededLibraries)
        if (library.starts_with(runtime))
            return parseNumber<int>(split(std::string_view(library).substr(runtime.size()), '.')[0]).value_or(0) * 1000;
    return 0;
}
} // namespace

std::optional<KernelChoice> KernelMatcher::match(std::string_view function) const {
    const auto [name, parameters] = nameAndParameters(function);
    const bool isTemplate = name.ends_with('>');
    std::vector<KernelChoice> namesakes;
    for (const KernelChoice& kernel : m_kernels)
        if (kernel.isTemplate == isTemplate &&
            qualifiedNameOf(kernel.declaration) == (isTemplate ? name.substr(0, name.find('<')) : name))
            namesakes.push_back(kernel);
    if (namesakes.empty())
        return std::nullopt;
    const auto fitting = std::ranges::find(namesakes, arityOf(parameters), [](const KernelChoice& kernel) {
        return clang_Cursor_getNumArguments(kernel.declaration);
    });
    KernelChoice choice = fitting != namesakes.end() ? *fitting : namesakes[0];
    if (isTemplate || namesakes.size() > 1) {
        choice.name = isTemplate ? name : name + parameters;
        choice.expression = isTemplate && namesakes.size() == 1
                                ? "&" + name
                                : fmt::format("static_cast<void (*){}>(&{})", parameters, name);
        choice.needsProbe = true;
    }
    return choice;
}

Signature signatureInProgram(const ParsedSource& source, const KernelChoice& kernel, const CompileOptions& options) {
    const UserFile& main = source.translation.files()[0];
    const Words used = reachOf(source, source.chunkOf(kernel.declaration), {}).words;
    return signatureOf(source.translation, kernel, used, {main.path, main.text}, options, false)
        .value_or(Signature{.name = shortFunctionName(kernel.name)});
}

void describeSource(const ParsedSource& source, const CompileOptions& options, CompiledProgram& program) {
    for (CallSite& call : callSitesIn(source)) // a header may be part of several sources
        if (std::ranges::count(program.calls, call.location, &CallSite::location) == 0)
            program.calls.push_back(std::move(call));
    std::ranges::move(deviceVariablesOf(source.translation), std::back_inserter(program.variables));
    const KernelMatcher matcher(source.translation);
    const Stopwatch stopwatch;
    for (ProgramKernel& kernel : program.kernels) {
        const std::optional<KernelChoice> choice =
            kernel.compiled.signature.name.empty() ? matcher.match(demangled(kernel.compiled.symbol)) : std::nullopt;
        if (choice && (!choice->isTemplate || stopwatch.milliseconds() < mostMsOnTemplates))
            kernel.compiled.signature = signatureInProgram(source, *choice, options);
    }
}

Result<Compilation> describeBinary(const Path& executable, const CompileOptions& options) {
    WB_TRY(file, ElfFile::read(executable));
    const int cudaVersion = runtimeVersionOf(file);
    if (file.hasDeviceCode && cudaVersion == 0)
        return Compilation{
            .findings = {{.id = FindingId::WrongCall,
                          .message =
                              fmt::format("{} has the CUDA runtime linked in statically. Build it with -cudart shared.",
                                          executable.filename().string()),
                          .topic = "static-runtime"}},
            .isProgram = true};
    CompiledProgram program{.route = CompiledProgram::Route::Binary,
                            .executable = executable,
                            .imports = file.imports,
                            .cudaVersion = cudaVersion != 0 ? cudaVersion : 13000};
    for (const Toolkit& toolkit : findToolkits())
        if (toolkit.major == program.cudaVersion / 1000 && program.libraryFolders.empty())
            program.libraryFolders = toolkit.libraryFolders;
    for (const HostSymbol& symbol : file.symbols)
        if (const std::optional<std::string> kernel = kernelBehind(symbol))
            program.kernels.push_back({.compiled = {.symbol = *kernel}});
    std::erase_if(file.sources, [](const Path& path) {
        return !isOneOf(path.extension().native(), ".cu .cpp .cc .cxx") || !isUsersSource(path);
    });
    Compilation compilation{.isProgram = true};
    if (file.sources.empty())
        compilation.findings.push_back({.id = FindingId::NotChecked,
                                        .severity = Severity::Note,
                                        .message = "The binary has no line information.",
                                        .topic = "no-line-information"});
    for (const std::string& path : std::span(file.sources).first(std::min(file.sources.size(), mostSourcesOfBinary)))
        if (const auto text = readFile(path, limits::sourceBytes))
            if (const auto translation = Translation::parse({path, *text}, options))
                describeSource(ParsedSource(**translation), options, program);
    compilation.program = std::move(program);
    return compilation;
}
} // namespace wb
