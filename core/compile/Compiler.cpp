#include "core/compile/Compiler.h"

#include "core/compile/Causes.h"
#include "core/compile/CompilerLog.h"
#include "core/source/Kernels.h"
#include "core/support/Limits.h"
#include "core/support/Text.h"

namespace wb {
namespace {
std::vector<std::string> nameExpressions(const Translation& translation, const CompileRequest& request,
                                         const KernelChoice& kernel, const Result<Signature>& signature) {
    std::vector<std::string> names{kernel.expression};
    for (const Argument& argument : signature ? signature->arguments : std::vector<Argument>())
        if (argument.kind == Argument::Kind::Variable)
            names.push_back("&" + argument.name);
    for (const std::string& other : request.checksAll ? outlineOf(translation).kernels : std::vector<std::string>())
        if (const auto choice = chooseKernel(translation, other);
            choice && choice->isTemplate && choice->name != kernel.name)
            names.push_back(choice->expression);
    return names;
}

// An error that only a guessed instantiation brings out may be the guess's fault, so `check` merely warns of it.
template <typename CompilesAlone>
void softenGuessedInstantiations(Compilation& compilation, const Translation& translation,
                                 const CompileRequest& request, CompilesAlone compilesAlone) {
    std::vector<std::string> guessed;
    for (const std::string& name :
         hasErrors(compilation.findings) ? compilation.outline.kernels : std::vector<std::string>())
        if (const auto choice = chooseKernel(translation, name);
            choice && !choice->isCertain && !contains(request.kernel, "<"))
            guessed.push_back(name);
    if (guessed.empty() || !compilesAlone())
        return;
    for (Finding& finding : compilation.findings) {
        // These are wrong whatever the template's arguments are.
        const bool isCertain = contains(finding.message, "is undefined") || contains(finding.message, "expected a") ||
                               finding.topic == "needs-newer-architecture";
        if (finding.severity == Severity::Error && !isCertain) {
            finding.facts["guessed"] = "the instantiation " + joined(guessed, ", ");
            finding.severity =
                request.checksAll && contains(finding.message, "static assert") ? Severity::Warning : Severity::Error;
        }
    }
}

CompiledKernel compiledKernel(Signature signature, const NvrtcOutput& output) {
    size_t next = 1;
    for (Argument& argument : signature.arguments)
        if (argument.kind == Argument::Kind::Variable)
            argument.symbol = output.symbols[next++];
    return {std::move(signature), output.symbols[0], resourcesOf(output, output.symbols[0])};
}
} // namespace

const NvrtcOutput& Compiler::compileDevice(const CompileRequest& request, const Translation& translation,
                                           const Nvrtc& nvrtc, const std::vector<std::string>& names,
                                           std::string_view alsoUsed, Compilation& compilation) {
    const DeviceHalf half = deviceHalfOf(translation, alsoUsed);
    const NvrtcOutput& output = m_builds.compile(nvrtc, half, names, request);
    compilation.findings = findingsOf(output);
    findCauses(compilation.findings, {translation, half, nvrtc, names, request.options});
    compilation.image = output.image;
    if (!compilation.isProgram)
        softenGuessedInstantiations(compilation, translation, request,
                                    [&] { return nvrtc.compile(half.files, {}, request.options).succeeded; });
    return output;
}

Result<Compilation> Compiler::compile(const CompileRequest& request) {
    m_builds.startAhead(request);

    WB_TRY(translation, Translation::parse(request.source, request.options));
    if (const std::optional<Location> place = translation->whereNestedTooDeeply())
        return Compilation{
            .findings = {{.id = FindingId::CompileLimit,
                          .location = *place,
                          .message = fmt::format("Brackets are nested more than {} deep, which is the limit.",
                                                 limits::nesting)}}};
    Compilation compilation{outlineOf(*translation)};
    const auto nvrtc = Nvrtc::choose(request.options);
    if (!nvrtc) {
        compilation.findings.push_back({.id = FindingId::NoCompiler, .message = nvrtc.error().message});
        return compilation;
    }
    compilation.nvrtcVersion = (*nvrtc)->version();

    auto kernel = chooseKernel(*translation, request.kernel);
    compilation.isProgram = compilation.outline.hasMain && (request.kernel.empty() || request.kernel == wholeProgram ||
                                                            (!kernel && request.kernelIsOptional));
    if (compilation.isProgram) {
        compileProgram(request, *translation, **nvrtc, compilation);
        return compilation;
    }
    if (!kernel && request.kernelIsOptional)
        kernel = chooseKernel(*translation, "");
    const Result<Signature> signature = kernel.and_then(
        [&](const KernelChoice& choice) { return signatureOf(*translation, choice, request.source, request.options); });
    const std::vector<std::string> names =
        kernel ? nameExpressions(*translation, request, *kernel, signature) : std::vector<std::string>();
    const NvrtcOutput& output =
        compileDevice(request, *translation, **nvrtc, names, kernel ? kernel->name : "", compilation);
    if (!output.succeeded)
        return compilation;

    if (!kernel && !compilation.outline.kernels.empty())
        return tl::unexpected(kernel.error());
    if (signature)
        compilation.kernel = compiledKernel(*signature, output);
    if (compilation.kernel && compilation.kernel->resources.parameterBytes != signature->parameterBytes) {
        compilation.kernel.reset();
        compilation.whyNoKernel = {.id = FindingId::UnsupportedParameter,
                                   .location = signature->location,
                                   .message = "Warpbench cannot work out the layout of this kernel's parameters."};
    } else if (!signature)
        compilation.whyNoKernel = {.id = kernel ? FindingId::UnsupportedParameter : FindingId::NoKernel,
                                   .location = kernel ? translation->locationOf(kernel->declaration) : Location(),
                                   .message = signature.error().message};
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
