#include "core/compile/Compiler.h"

#include "core/compile/KernelCompiler.h"
#include "core/compile/ProgramSources.h"
#include "core/paste/EatenStars.h"
#include "core/source/ProjectFiles.h"
#include "core/support/Limits.h"
#include "core/support/Text.h"

namespace wb {
namespace {
bool asksForProgram(const CompileRequest& request, const Translation& translation) {
    return request.kernel.empty() || request.kernel == wholeProgram ||
           (request.kernelIsOptional && !chooseKernel(translation, request.kernel));
}

bool guessesMacro(const Signature& signature) {
    return std::ranges::count(signature.constants, "#define", &Constant::declaration) > 0;
}

// Such a function passes for host code, which is not compiled.
Findings misspeltQualifiers(const Translation& translation) {
    const UserFile& file = translation.files()[0];
    Findings findings;
    for (const Token& token : file.code) {
        const auto defines = [&](const std::vector<Token>& directive) { return containsToken(directive, token.text); };
        if (!isOneOf(token.text, "_global_ __global_ _global__") || std::ranges::any_of(file.directives, defines))
            continue;
        const Location place = translation.locationAt(file, token.offset);
        findings.push_back({.id = FindingId::CompileError,
                            .location = place,
                            .message = fmt::format("identifier \"{}\" is undefined", token.text),
                            .topic = "misspelt-name",
                            .facts = {{"name", std::string(token.text)}, {"nearest", "__global__"}},
                            .fix = Fix{"Write __global__", place, int(token.text.size()), "__global__"}});
    }
    return findings;
}

// A kernel that lacks a closing brace swallows those after it.
std::optional<std::string> withoutOtherUnclosed(const ParsedSource& source, const std::string& kernel) {
    const UserFile& main = source.translation.files()[0];
    std::string text = main.text;
    for (const Chunk& chunk : source.chunks) {
        const Tokens head = chunk.tokens.first(parameterListOf(chunk.tokens).value_or(0));
        if (chunk.isUnclosed && chunk.file == &main && !head.empty() &&
            std::ranges::count(wordsIn(kernel), head.back().text) == 0)
            blankCode(text, main, chunk.tokens);
    }
    return !kernel.empty() && text != main.text ? std::optional(text) : std::nullopt;
}
} // namespace

Result<Compilation> Compiler::compileWith(const Nvrtc& nvrtc, CompileRequest request) {
    WB_TRY(translation, Translation::parse(request.source, request.options));
    if (const std::optional<Location> place = translation->whereNestedTooDeeply())
        return Compilation{
            .findings = {{.id = FindingId::CompileLimit,
                          .location = *place,
                          .message = fmt::format("Brackets are nested more than {} deep, which is the limit.",
                                                 limits::nesting)}}};
    const ParsedSource source(*translation);
    Compilation compilation{.outline = outlineOf(*translation), .nvrtcVersion = nvrtc.version()};
    compilation.outline.hasMain |= !request.moreSources.empty();
    compilation.isProgram = compilation.outline.hasMain && asksForProgram(request, *translation);
    if (!request.checksAll || compilation.isProgram) {
        std::vector<std::string> folders = foldersOfMissingHeaders(*translation);
        for (const Source& more : request.moreSources)
            if (const auto other = Translation::parse(more, request.options); other && folders.empty())
                folders = foldersOfMissingHeaders(**other);
        std::erase_if(folders, [&](const std::string& folder) {
            return std::ranges::count(request.options.includeFolders, folder) > 0;
        });
        const std::optional<std::string> mended =
            compilation.isProgram ? std::nullopt : withoutOtherUnclosed(source, request.kernel);
        if (mended || !folders.empty()) {
            request.source.text = mended.value_or(request.source.text);
            std::ranges::copy(folders, std::back_inserter(request.options.includeFolders));
            WB_TRY(again, compileWith(nvrtc, request));
            if (!folders.empty())
                again.findings.push_back(
                    {.id = FindingId::Leniency,
                     .severity = Severity::Note,
                     .message = fmt::format("Headers were taken from {}.", joined(folders, " and ")),
                     .topic = "headers-from-project"});
            return again;
        }
    }
    if (compilation.isProgram)
        return compileProgram(request, source, nvrtc, compilation).map([&] { return compilation; });
    WB_CHECK(compileKernel(m_builds, nvrtc, request, source, compilation));
    if (request.checksAll && !hasErrors(compilation.findings))
        append(compilation.findings, misspeltQualifiers(*translation));
    // A header may count on what its includer has declared before it.
    const Result<KernelChoice> kernel = chooseKernel(*translation, request.kernel);
    const bool lacksNames =
        hasErrors(compilation.findings) || (compilation.kernel && guessesMacro(compilation.kernel->signature));
    if (const auto user = lacksNames && kernel && !request.checksAll
                              ? fileThatUses(nameOf(kernel->declaration), request.source.path)
                              : std::nullopt) {
        request.options.openFiles.insert(request.options.openFiles.begin(),
                                         {request.source.path, std::string(withoutBom(request.source.text))});
        request.source = *user;
        request.kernel = kernel->name;
        request.kernelIsOptional = false;
        Result<Compilation> whole = compileWith(nvrtc, request);
        if (whole && whole->kernel && whole->kernel->signature.location.file == request.options.openFiles[0].path) {
            whole->outline = compilation.outline;
            whole->image.userFiles.insert(whole->image.userFiles.begin(), request.options.openFiles[0].path);
            return whole;
        }
    }
    return compilation;
}

Result<Compilation> Compiler::compile(const CompileRequest& asked) {
    if (!asked.executable.empty())
        return describeBinary(asked.executable, asked.options);
    const auto nvrtc = Nvrtc::choose(asked.options);
    if (!nvrtc) {
        WB_TRY(translation, Translation::parse(asked.source, asked.options));
        return Compilation{.outline = outlineOf(*translation),
                           .findings = {{.id = FindingId::NoCompiler, .message = nvrtc.error().message}}};
    }
    CompileRequest request = asked;
    request.options.toolkitVersion = (*nvrtc)->version();
    m_builds.startAhead(request);
    WB_TRY(compilation, compileWith(**nvrtc, request));
    const RepairedText repaired =
        hasErrors(compilation.findings) ? restoreEatenStars(request.source.text) : RepairedText();
    if (repaired.changes.empty())
        return compilation;
    request.source.text = repaired.text;
    Result<Compilation> again = compileWith(**nvrtc, request);
    if (!again || hasErrors(again->findings))
        return compilation;
    if (request.repairs) {
        again->findings.insert(again->findings.begin(), repairedFinding(repaired, request.source.path));
        return again;
    }
    for (Finding& finding : compilation.findings) // each would mend only a part
        finding.fix.reset();
    const Findings lines = eatenStarFindings(asked.source.text, repaired, request.source.path);
    compilation.findings.insert(compilation.findings.begin(), lines.begin(), lines.end());
    return compilation;
}

std::vector<ToolkitReport> reportToolkits(const CompileOptions& options) {
    std::vector<ToolkitReport> reports;
    for (const Toolkit& toolkit : findToolkits()) {
        const auto nvrtc = Nvrtc::load(toolkit);
        reports.push_back(
            nvrtc
                ? ToolkitReport{toolkit, (*nvrtc)->version(), (*nvrtc)->architectures(), (*nvrtc)->objectionTo(options)}
                : ToolkitReport{toolkit, toolkit.major * 1000, {}, "It does not load: " + nvrtc.error().message});
    }
    return reports;
}
} // namespace wb
