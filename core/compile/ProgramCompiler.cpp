// The part of the Compiler that builds whole programs. The quick route is NVRTC beside the system's C++ compiler. It
// is only for what it is certain of: whenever it doubts or fails, nvcc decides.
#include "core/compile/Compiler.h"
#include "core/compile/CompilerLog.h"
#include "core/compile/DeviceCompilation.h"
#include "core/compile/FullRoute.h"
#include "core/compile/ProgramSources.h"
#include "core/device/DeviceInfo.h"
#include "core/source/CallSites.h"
#include "core/support/Text.h"

namespace wb {
namespace {
struct Stub {
    KernelChoice choice;
    const HostSymbol* symbol = nullptr;
};

// Only the host's compiler knows which instantiations of a template kernel the program launches.
std::vector<Stub> stubsIn(const HostBuild& host, const Translation& translation) {
    const KernelMatcher matcher(translation);
    std::vector<Stub> stubs;
    for (const HostSymbol& symbol : host.file.symbols)
        if (const std::optional<KernelChoice> choice = matcher.match(demangled(symbol.name)))
            stubs.push_back({.choice = *choice, .symbol = &symbol});
    return stubs;
}

std::vector<std::string> expressionsOf(const std::vector<Stub>& stubs, const std::vector<DeviceVariable>& variables) {
    std::vector<std::string> expressions;
    expressions.reserve(stubs.size() + variables.size());
    for (const Stub& stub : stubs)
        expressions.push_back(stub.choice.expression);
    for (const DeviceVariable& variable : variables)
        expressions.push_back("&" + variable.name);
    std::ranges::sort(expressions);
    return expressions;
}

void addHostFindings(Findings& findings, const Findings& hosts) {
    for (const Finding& finding : hosts) // both compilers see a slip in the code that they share
        if (std::ranges::none_of(findings, [&](const Finding& known) {
                return known.severity == Severity::Error &&
                       (known.topic == "unclosed-brace" || std::abs(known.location.line - finding.location.line) <= 1);
            }))
            findings.push_back(finding);
}

std::string doubtAbout(const CompileRequest& request, const HostHalf& half) {
    if (!request.moreSources.empty())
        return "it has several source files";
    if (environment("WARPBENCH_ROUTE") == "nvcc")
        return "WARPBENCH_ROUTE asks for it";
    return std::ranges::any_of(request.options.flags, isOnlyForNvcc) ? "of its compiler options" : half.doubt;
}

// CUDA 13 has dropped these from cudaDeviceProp. They come back at its end, in what was reserved.
std::optional<Finding> restoreRemovedProperties(const Translation& translation, CompileOptions& options) {
    constexpr std::string_view removed = "clockRate memoryClockRate deviceOverlap kernelExecTimeoutEnabled computeMode";
    for (const UserFile& file : translation.files()) {
        const Tokens code = containsToken(file.code, "cudaDeviceProp") && options.toolkitVersion >= 13000
                                ? Tokens(file.code)
                                : Tokens();
        for (size_t at = 1; at < code.size(); ++at) {
            if (!isOneOf(code[at - 1].text, ". ->") || !isOneOf(code[at].text, removed))
                continue;
            options.defines.push_back("hostNumaMultinodeIpcSupported=hostNumaMultinodeIpcSupported," +
                                      replaced(removed, " ", ","));
            options.defines.emplace_back("cudaGetDeviceProperties=warpbenchGetDeviceProperties");
            return Finding{.id = FindingId::RemovedRuntimeCall,
                           .severity = Severity::Note,
                           .location = translation.locationAt(file, code[at].offset),
                           .message =
                               fmt::format("cudaDeviceProp::{} works here, but no longer with nvcc.", code[at].text),
                           .topic = "removed-property",
                           .facts = {{"name", std::string(code[at].text)}}};
        }
    }
    return std::nullopt;
}
} // namespace

void Compiler::startHost(const HostHalf& half, CompileOptions options, const Nvrtc& nvrtc) {
    options.architecture.clear();
    options.driverVersion = options.toolkitVersion = 0;
    options.openFiles.clear();
    auto& latest = m_latestHost;
    if (half.files == latest.half.files && options == latest.options && &nvrtc == latest.nvrtc &&
        (latest.pending.valid() || latest.build.library))
        return;
    latest = {half, options, &nvrtc, std::async(std::launch::async, buildHost, half, options, nvrtc.toolkit()),
              std::move(latest.build)};
}

void Compiler::startHostEarly(const Source& source, const CompileOptions& options) {
    const auto translation = Translation::parse(source, options);
    const auto nvrtc = Nvrtc::choose(options);
    if (!nvrtc || !translation || !outlineOf(**translation).hasMain)
        return;
    if (const HostHalf half = hostHalfOf(ParsedSource(**translation)); half.doubt.empty())
        startHost(half, options, **nvrtc);
}

void Compiler::compileQuickly(const CompileRequest& request, const ParsedSource& source, const HostHalf& half,
                              const Nvrtc& nvrtc, Compilation& compilation) {
    const Translation& translation = source.translation;
    DeviceCompilation device(m_builds, nvrtc, request, source);
    std::vector<DeviceVariable> variables = deviceVariablesOf(translation);
    startHost(half, request.options, nvrtc);
    if (m_latestHost.pending.valid()) {
        // Meanwhile, the device half is built for the kernels that are likely to be wanted. If they are, it is done.
        std::vector<Stub> likely =
            m_latestHost.build.library ? stubsIn(m_latestHost.build, translation) : std::vector<Stub>();
        if (likely.empty())
            for (const KernelChoice& kernel : choicesOf(translation))
                likely.push_back({kernel});
        if (std::ranges::all_of(likely, [](const Stub& stub) { return stub.symbol || !stub.choice.isTemplate; }))
            device.prepare(expressionsOf(likely, variables));
        m_latestHost.build = m_latestHost.pending.get();
    }
    const HostBuild& host = m_latestHost.build;
    const std::vector<Stub> stubs = stubsIn(host, translation);
    const std::vector<std::string> expressions = expressionsOf(stubs, variables);
    const NvrtcOutput output = device.compileAll(expressions, compilation.findings);
    compilation.image = output.image;
    addHostFindings(compilation.findings, host.findings);
    if (!output.succeeded || !host.library || !output.image.deviceRuntime.empty())
        return;

    const auto symbolOf = [&](const std::string& expression) {
        return output.symbols[size_t(std::ranges::find(expressions, expression) - expressions.begin())];
    };
    CompiledProgram program{.library = host.library, .imports = host.file.imports, .calls = callSitesIn(source)};
    for (const Stub& stub : stubs) {
        const std::string symbol = symbolOf(stub.choice.expression);
        program.kernels.push_back({.compiled = {signatureInProgram(source, stub.choice, request.options), symbol,
                                                resourcesOf(output, symbol)},
                                   .stubOffset = stub.symbol->offset,
                                   .stubBytes = stub.symbol->bytes});
    }
    for (DeviceVariable& variable : variables) {
        const auto shadow = std::ranges::find(host.file.symbols, variable.name, [](const HostSymbol& symbol) {
            return nameAndParameters(demangled(symbol.name)).first;
        });
        if (shadow == host.file.symbols.end())
            continue;
        variable.symbol = symbolOf("&" + variable.name);
        variable.shadowOffset = shadow->offset;
        variable.bytes = shadow->bytes;
        program.variables.push_back(variable);
    }
    compilation.program = std::move(program);
}

Result<> Compiler::compileProgram(CompileRequest request, const ParsedSource& source, const Nvrtc& nvrtc,
                                  Compilation& compilation) {
    if (findHostCompiler().empty()) {
        compilation.findings = {{.id = FindingId::NoHostCompiler,
                                 .message = "This file has a main(), and no C++ compiler was found to build it."}};
        return {};
    }
    const std::optional<Finding> leniency = restoreRemovedProperties(source.translation, request.options);
    const HostHalf half = hostHalfOf(source);
    const std::string doubt = doubtAbout(request, half);
    if (doubt.empty())
        compileQuickly(request, source, half, nvrtc, compilation);
    const Nvrtc* builder = &nvrtc;
    if (!compilation.program && !isPlainSlip(compilation.findings)) {
        if (const auto withNvcc = Nvrtc::choose(request.options, true)) {
            builder = *withNvcc;
            WB_CHECK(compileWithNvcc(request, source, *builder, compilation));
        } else {
            compilation.findings.push_back(
                {.id = FindingId::NoNvcc,
                 .severity = doubt.empty() ? Severity::Note : Severity::Error,
                 .message = doubt.empty()
                                ? "nvcc might accept this program, but none was found."
                                : fmt::format("This program needs nvcc, because {}. None was found.", doubt)});
        }
    }
    if (leniency)
        compilation.findings.push_back(*leniency);
    if (compilation.program) {
        compilation.program->libraryFolders = builder->toolkit().libraryFolders;
        compilation.program->cudaVersion = builder->version();
        compilation.program->architecture = architectureNumber(request.options.architecture);
    }
    return {};
}
} // namespace wb
