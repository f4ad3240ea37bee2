#include "core/compile/FullRoute.h"

#include "core/compile/Causes.h"
#include "core/compile/CompilerLog.h"
#include "core/compile/HostCompiler.h"
#include "core/compile/NvccBuild.h"
#include "core/compile/ProgramSources.h"
#include "core/ptx/Linker.h"
#include "core/support/Text.h"

#include <re2/re2.h>

namespace wb {
namespace {
bool anyFileHas(std::span<const ParsedSource* const> sources, const RE2& pattern) {
    return std::ranges::any_of(sources, [&](const ParsedSource* source) {
        return std::ranges::any_of(source->translation.files(),
                                   [&](const UserFile& file) { return RE2::PartialMatch(file.text, pattern); });
    });
}

bool launchesFromKernel(const ParsedSource* source) {
    return std::ranges::any_of(source->chunks, [](const Chunk& chunk) {
        const Tokens head(chunk.tokens.begin(), std::ranges::find(chunk.tokens, "(", &Token::text));
        return hasDeviceKeyword(head) && containsToken(chunk.tokens, "<<<");
    });
}

NvccJob jobFor(const CompileRequest& request, std::span<const ParsedSource* const> sources, const Toolkit& toolkit) {
    static const RE2 newer(
        R"((?m)^\s*(concept|requires|consteval)\s|include\s*<(span|ranges|bit|numbers|concepts|barrier|latch|semaphore|compare)>)",
        RE2::Latin1);
    static const RE2 openMp(R"(pragma\s+omp\b|<omp\.h>)", RE2::Latin1);
    static const RE2 linked(R"(\bextern\s+__(device|constant|managed)__)", RE2::Latin1);
    NvccJob job{.toolkit = toolkit, .sources = {request.source}, .options = request.options};
    std::ranges::copy(request.moreSources, std::back_inserter(job.sources));
    job.standard = anyFileHas(sources, newer) ? "c++20" : "c++17";
    job.isRelocatable = anyFileHas(sources, linked) || std::ranges::any_of(sources, launchesFromKernel);
    job.usesOpenMp = anyFileHas(sources, openMp);
    job.links = !request.checksAll;
    std::erase_if(job.options.flags, [&](const std::string& flag) {
        if (contains(flag, "std="))
            job.standard = flag.substr(flag.find('=') + 1);
        job.isRelocatable |= contains(flag, "rdc=true");
        return contains(flag, "std=") || contains(flag, "rdc=");
    });
    return job;
}

bool logHas(const NvccBuild& build, const RE2& pattern) {
    return std::ranges::any_of(
        build.units, [&](const NvccBuild::Unit& unit) { return RE2::PartialMatch(unit.output.log, pattern); });
}

bool hasFailed(const NvccBuild& build) {
    return std::ranges::any_of(build.units, [](const NvccBuild::Unit& unit) { return !unit.output.succeeded; });
}

Findings findingsOfUnit(const NvccBuild::Unit& unit, const ParsedSource& source, const Nvrtc& nvrtc,
                        const CompileOptions& options) {
    if (!unit.hostLog.empty())
        return findingsOfHostLog(unit.hostLog);
    Findings findings;
    for (Finding& finding : findingsOf(unit.output)) // both front ends see the whole file
        if (std::ranges::none_of(findings, [&](const Finding& known) {
                return known.location == finding.location && known.message == finding.message;
            }))
            findings.push_back(std::move(finding));
    if (!findings.empty()) {
        const DeviceHalf half =
            deviceHalfOf(source, reachOf(source, nullptr, {}), {.folders = nvrtc.toolkit().includeFolders});
        findCauses(findings, {source.translation, half, nvrtc, {}, options});
    }
    return findings;
}

Findings findingsOfLinker(const std::string& log) {
    static const RE2 undefined(R"(Undefined reference to '(\w+)')", RE2::Latin1);
    static const RE2 twice(R"((?i)multiple definition of [`']([^']+)')", RE2::Latin1);
    std::string symbol;
    if (RE2::PartialMatch(log, undefined, &symbol))
        return {{.id = FindingId::HostUndefined, .message = demangled(symbol) + " is declared, but not defined."}};
    if (RE2::PartialMatch(log, twice, &symbol))
        return {{.id = FindingId::CompileError,
                 .message = demangled(symbol) + " is defined in more than one file.",
                 .topic = "defined-in-two-files"}};
    return {{.id = FindingId::CompileError, .message = std::string(trimmed(log))}};
}

// The quick route's findings have the better fixes.
bool agree(const Findings& quick, const Findings& nvccs) {
    const auto first = std::ranges::find(quick, Severity::Error, &Finding::severity);
    return first != quick.end() && !first->topic.empty() && std::ranges::any_of(nvccs, [&](const Finding& finding) {
               return finding.severity == Severity::Error && finding.location.line == first->location.line &&
                      (finding.topic.empty() || finding.topic == first->topic || first->fix);
           });
}

Result<NvccBuild> buildWithFittingFlags(NvccJob job, bool mayChangeStandard) {
    static const RE2 needsLinking(
        "requires separate compilation|Unresolved extern function|is treated as a static definition|-rdc=true");
    WB_TRY(build, buildWithNvcc(job));
    if (!job.isRelocatable && logHas(build, needsLinking)) {
        job.isRelocatable = true;
        WB_TRY(linked, buildWithNvcc(job));
        if (linked.linkLog.empty() || job.sources.size() > 1) // in one file, the first error has the line
            build = std::move(linked);
    }
    if (!hasFailed(build) || !mayChangeStandard)
        return std::move(build);
    job.standard = job.standard == "c++17" ? "c++20" : "c++17";
    WB_TRY(other, buildWithNvcc(job));
    return hasFailed(other) ? std::move(build) : std::move(other);
}
} // namespace

Result<> compileWithNvcc(const CompileRequest& request, const ParsedSource& source, const Nvrtc& nvrtc,
                         Compilation& compilation) {
    std::vector<std::unique_ptr<Translation>> translations;
    std::deque<ParsedSource> others;
    std::vector<const ParsedSource*> sources{&source};
    for (const Source& more : request.moreSources) {
        WB_TRY(translation, Translation::parse(more, request.options));
        sources.push_back(&others.emplace_back(*translations.emplace_back(std::move(translation))));
    }
    const bool mayChangeStandard =
        !hasErrors(compilation.findings) && // the quick route has tried the other one
        std::ranges::none_of(request.options.flags, [](const std::string& flag) { return contains(flag, "std="); });
    WB_TRY(build, buildWithFittingFlags(jobFor(request, sources, nvrtc.toolkit()), mayChangeStandard));

    Findings findings = build.linkLog.empty() ? Findings() : findingsOfLinker(build.linkLog);
    CompiledProgram program{.route = CompiledProgram::Route::Nvcc, .library = build.library};
    ModuleImage image = build.units[0].output.image;
    for (size_t index = 0; index < sources.size(); ++index) {
        const NvrtcOutput& output = build.units[index].output;
        append(findings, findingsOfUnit(build.units[index], *sources[index], nvrtc, request.options));
        for (const std::string& symbol : ptx::kernelsIn(output.image.ptx))
            program.kernels.push_back({.compiled = {.symbol = symbol, .resources = resourcesOf(output, symbol)}});
        std::ranges::copy(output.image.userFiles, std::back_inserter(image.userFiles));
    }
    if (!hasErrors(findings) || !agree(compilation.findings, findings))
        compilation.findings = std::move(findings);
    compilation.image = std::move(image);
    if (!build.library)
        return {};
    for (const ParsedSource* parsed : sources)
        describeSource(*parsed, request.options, program);
    WB_TRY(file, ElfFile::read(build.library.path()));
    program.imports = std::move(file.imports);
    compilation.program = std::move(program);
    return {};
}
} // namespace wb
