#include "core/compile/KernelCompiler.h"

#include "core/compile/CompilerLog.h"
#include "core/compile/DeviceCompilation.h"
#include "core/compile/GuessedConstants.h"
#include "core/compile/IndexHints.h"
#include "core/compile/TextureArguments.h"
#include "core/explain/Catalogue.h"
#include "core/host/LaunchReader.h"
#include "core/source/ProjectFiles.h"
#include "core/source/SourceHints.h"
#include "core/support/Text.h"

namespace wb {
namespace {
bool lacksArguments(const KernelChoice& kernel) {
    return kernel.isTemplate && !contains(kernel.name, "<");
}

/// The error that the compiler would have given, with the catalogue's entry for it.
Finding absenceOf(const DeviceHalf::AbsentHeader& header) {
    Finding finding{.id = FindingId::CompileError,
                    .location = header.location,
                    .message = fmt::format("cannot open source file \"{}\"", header.name)};
    for (const auto source : {Catalogue::Source::CompilerFallback, Catalogue::Source::Compiler})
        if (const auto match = Catalogue::instance().match(source, finding.message)) {
            finding.topic = match->entry->topic;
            finding.facts = match->facts;
        }
    return finding;
}

class KernelCompiler {
public:
    KernelCompiler(DeviceBuilds& builds, const Nvrtc& nvrtc, const CompileRequest& request, const ParsedSource& source,
                   Compilation& compilation)
        : m_request(request), m_source(source), m_translation(source.translation), m_compilation(compilation),
          m_device(builds, nvrtc, request, source), m_options(request.options) {}

    Result<> run() {
        Result<KernelChoice> choice = chooseKernel(m_translation, m_request.kernel);
        if (!choice && m_request.kernelIsOptional)
            choice = chooseKernel(m_translation, "");
        if (!choice) { // an error may be why it was not found
            m_compilation.image = m_device.compileAll({}, m_compilation.findings).image;
            if (!hasErrors(m_compilation.findings) && !m_compilation.outline.kernels.empty())
                return tl::unexpected(choice.error());
            m_compilation.whyNoKernel = {.id = FindingId::NoKernel, .message = choice.error().message};
            return {};
        }
        m_choice = *choice;
        m_chunk = m_source.chunkOf(m_choice.declaration);
        m_reach = reachOf(m_source, m_chunk, m_choice.name);
        m_program.emplace(m_source, m_reach.words);
        m_site = launchSite();
        instantiate("float");
        if (m_request.checksAll)
            check();
        else
            compileForLaunch();
        m_compilation.image = m_output.image;
        if (m_output.succeeded)
            describe();
        return {};
    }

private:
    std::optional<LaunchSite> launchSite() const {
        const std::string name = nameOf(m_choice.declaration);
        if (std::optional<LaunchSite> site = host::readLaunch(*m_program, name))
            return site;
        const std::optional<Source> launcher = fileThatUses(name, m_request.source.path);
        const auto translation = launcher ? Translation::parse(*launcher, m_options) : badInput("");
        if (!translation || (*translation)->whereNestedTooDeeply())
            return std::nullopt;
        const ParsedSource source(**translation);
        return host::readLaunch(host::Program(source, m_reach.words), name);
    }

    void instantiate(const std::string& likelyType) {
        m_kernel = m_choice;
        if (lacksArguments(m_choice)) {
            m_templateArguments =
                templateArgumentsFor(*m_program, m_choice, m_reach, m_site, m_request.settings, likelyType);
            m_kernel.expression += argumentListOf(m_templateArguments);
        }
        m_kernelReach = reachOf(m_source, m_chunk, m_kernel.expression);
    }

    std::vector<Constant> constants() const {
        std::vector<Constant> all = m_templateArguments;
        std::ranges::copy(m_macros, std::back_inserter(all));
        return all;
    }

    // The kernel comes first, and then its variables.
    std::vector<std::string> prepareNames() {
        // All else would only slow down the parses that follow.
        const std::vector<Source> files = filesWithin(m_source, m_kernelReach);
        CompileOptions options = m_options;
        options.openFiles.assign(files.begin() + 1, files.end());
        // With the macros, libclang reads declarations that it has dropped without them.
        if (!m_macros.empty())
            if (auto parsed = Translation::parse(files[0], options))
                m_reparsed = std::move(*parsed);
        const Translation& translation = m_reparsed ? *m_reparsed : m_translation;
        KernelChoice kernel = m_kernel;
        kernel.declaration = chooseKernel(translation, m_choice.name).value_or(m_kernel).declaration;
        m_signature = signatureOf(translation, kernel, m_kernelReach.words, files[0], options, true);
        std::vector<std::string> names{m_kernel.expression};
        if (m_signature)
            for (const Argument& argument : m_signature->arguments)
                if (argument.kind == Argument::Kind::Variable)
                    names.push_back("&" + argument.name);
        return names;
    }

    void check() {
        std::vector<std::string> names = prepareNames();
        std::vector<std::string> guessed;
        for (const KernelChoice& other : choicesOf(m_translation)) {
            if (!other.isTemplate)
                continue;
            const bool isChosen = clang_equalCursors(other.declaration, m_choice.declaration) != 0;
            const std::optional<LaunchSite> site =
                isChosen ? m_site : host::readLaunch(*m_program, nameOf(other.declaration));
            const Reach reach = reachOf(m_source, m_source.chunkOf(other.declaration), {});
            const std::string list = argumentListOf(templateArgumentsFor(*m_program, other, reach, site, {}, "float"));
            if (!isChosen)
                names.push_back(other.expression + list);
            if (!site && (!isChosen || lacksArguments(m_choice)))
                guessed.push_back(other.name + list);
        }
        m_output = m_device.compileAll(names, m_compilation.findings);
        if (Findings unused; !m_output.succeeded && !guessed.empty() && m_device.compileAll({}, unused).succeeded)
            blameInstantiations(guessed);
    }

    // An error that only a guessed instantiation brings out may be the guess's fault.
    void blameInstantiations(const std::vector<std::string>& guessed) {
        for (Finding& finding : m_compilation.findings) {
            // These are wrong whatever the template's arguments are.
            const bool isCertain = contains(finding.message, "is undefined") ||
                                   contains(finding.message, "expected a") ||
                                   finding.topic == "needs-newer-architecture";
            if (finding.severity != Severity::Error || isCertain)
                continue;
            finding.facts["guessed"] = "the instantiation " + joined(guessed, ", ");
            if (m_request.checksAll && finding.topic == "static-assertion")
                finding.severity = Severity::Warning;
        }
    }

    Findings attempt() {
        Findings findings;
        m_output = m_device.compileLeniently(m_kernelReach, prepareNames(), m_options, findings);
        return findings;
    }

    bool guessesType() const {
        return std::ranges::any_of(m_templateArguments, [&](const Constant& constant) {
            return constant.text == "float" && !constant.reason.empty();
        });
    }

    bool guessMacros(const Findings& findings, Findings& notes) {
        const size_t before = m_macros.size();
        for (const Finding& finding : findings) {
            const std::optional<Constant> macro = finding.topic == "undefined-constant"
                                                      ? macroFor(finding.facts.at("name"), m_reach, m_request.settings)
                                                      : std::nullopt;
            if (!macro || std::ranges::count(m_macros, macro->name, &Constant::name) > 0 || contains(macro->text, "\n"))
                continue;
            m_macros.push_back(*macro);
            m_options.defines.push_back(fmt::format("{}=({})", macro->name, macro->text));
            if (!macro->reason.empty())
                notes.push_back(
                    {.id = FindingId::Leniency,
                     .severity = Severity::Note,
                     .location = finding.location,
                     .message = fmt::format("{} is not defined, so it was guessed to be {}.", macro->name, macro->text),
                     .topic = "constant-guessed",
                     .facts = {{"name", macro->name}}});
        }
        return m_macros.size() > before;
    }

    void compileForLaunch() {
        const Findings first = attempt();
        Findings findings = first;
        Findings notes;
        while (!m_output.succeeded && guessMacros(findings, notes))
            findings = attempt();
        if (!m_output.succeeded && guessesType()) {
            for (const char* type : {"int", "__half"})
                if (!m_output.succeeded) {
                    instantiate(type);
                    findings = attempt();
                }
            if (!m_output.succeeded)
                instantiate("float");
        }
        if (m_output.succeeded) {
            m_compilation.findings = findings;
            append(m_compilation.findings, notes);
            noteAbsentHeaders();
            return;
        }
        m_compilation.findings = first;
        blameAbsentHeaders();
        if (std::ranges::any_of(m_templateArguments, [](const Constant& constant) { return !constant.reason.empty(); }))
            blameInstantiations({m_choice.name + argumentListOf(m_templateArguments)});
    }

    void noteAbsentHeaders() {
        for (const DeviceHalf::AbsentHeader& header : m_device.absentHeaders()) {
            const bool wasRemoved = isOneOf(absenceOf(header).topic, "cutil-header architecture-header");
            m_compilation.findings.push_back(
                {.id = FindingId::Leniency,
                 .severity = Severity::Note,
                 .location = header.location,
                 .message = fmt::format("{} {}. This kernel compiles without it.", header.name,
                                        wasRemoved ? "is no longer part of CUDA" : "was not found"),
                 .topic = "header-left-out"});
        }
    }

    // What is undefined may well be in one of them.
    void blameAbsentHeaders() {
        Findings& findings = m_compilation.findings;
        const auto isUnknownName = [](const Finding& finding) {
            return finding.severity == Severity::Error &&
                   isOneOf(finding.topic, "undefined-name undefined-constant unknown-namespace not-in-namespace");
        };
        if (m_device.absentHeaders().empty() || std::ranges::none_of(findings, isUnknownName))
            return;
        Finding absence = absenceOf(m_device.absentHeaders().front());
        for (const Finding& finding : findings)
            if (isUnknownName(finding))
                absence.related.push_back(
                    {finding.location, "may follow from it: " + std::string(lineOf(finding.message, 1))});
        std::erase_if(findings, isUnknownName);
        findings.insert(findings.begin(), absence);
    }

    void describe() {
        const KernelResources resources = resourcesOf(m_output, m_output.symbols[0]);
        if (!m_signature || resources.parameterBytes != m_signature->parameterBytes) {
            m_compilation.whyNoKernel = {
                .id = FindingId::UnsupportedParameter,
                .location = m_translation.locationOf(m_choice.declaration),
                .message = m_signature ? "Warpbench cannot work out the layout of this kernel's parameters."
                                       : m_signature.error().message};
            return;
        }
        Signature& signature = *m_signature;
        size_t next = 1;
        for (Argument& argument : signature.arguments)
            if (argument.kind == Argument::Kind::Variable)
                argument.symbol = m_output.symbols[next++];
        signature.constants = constants();
        signature.site = m_site;
        if (m_chunk)
            addRemarks(*m_chunk, signature.hints);
        addTextures(m_output.image.ptx, m_output.symbols[0], m_translation, signature);
        addIndexHints(m_output.image.ptx, m_output.symbols[0], m_kernelReach, signature);
        m_compilation.kernel = {signature, m_output.symbols[0], resources};
    }

    const CompileRequest& m_request;
    const ParsedSource& m_source;
    const Translation& m_translation;
    Compilation& m_compilation;
    DeviceCompilation m_device;
    CompileOptions m_options; ///< With the guessed macros.
    KernelChoice m_choice;
    KernelChoice m_kernel; ///< The same with its template arguments.
    const Chunk* m_chunk = nullptr;
    Reach m_reach;
    Reach m_kernelReach; ///< The same with what its template arguments name.
    std::optional<host::Program> m_program;
    std::optional<LaunchSite> m_site;
    std::vector<Constant> m_templateArguments;
    std::vector<Constant> m_macros;
    std::unique_ptr<Translation> m_reparsed;
    Result<Signature> m_signature;
    NvrtcOutput m_output;
};
} // namespace

Result<> compileKernel(DeviceBuilds& builds, const Nvrtc& nvrtc, const CompileRequest& request,
                       const ParsedSource& source, Compilation& compilation) {
    return KernelCompiler(builds, nvrtc, request, source, compilation).run();
}
} // namespace wb
