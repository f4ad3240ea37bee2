#include "core/compile/DeviceCompilation.h"

#include "core/compile/Causes.h"
#include "core/compile/CompilerLog.h"
#include "core/explain/Catalogue.h"
#include "core/support/Text.h"

#include <re2/re2.h>

namespace wb {
namespace {
CompileOptions including(CompileOptions options, const std::vector<std::string>& headers) {
    for (const std::string& header : headers)
        options.flags.push_back("--pre-include=" + header);
    return options;
}

bool mayCompileAsCpp17(const Findings& findings, const CompileOptions& options) {
    return std::ranges::none_of(options.flags, [](const std::string& flag) { return contains(flag, "std="); }) &&
           std::ranges::none_of(findings, [](const Finding& finding) {
               return finding.message.starts_with("identifier") && finding.message.ends_with("is undefined");
           });
}

bool needsDeviceRuntime(const Finding& finding) {
    static const RE2 call(
        R"re(identifier "cuda(Malloc|Free|(Stream|Event)[A-Z]\w+|Mem\w+Async|\w+LastError)" is undefined)re");
    return finding.topic == "dynamic-parallelism" || RE2::FullMatch(finding.message, call);
}

std::string forgottenHeader(const Finding& finding) {
    const CatalogueEntry* entry = Catalogue::instance().find(finding.topic);
    return entry && finding.severity == Severity::Error ? entry->setting("fix-include") : "";
}
} // namespace

bool isPlainSlip(const Findings& findings) {
    return std::ranges::any_of(findings, [](const Finding& finding) {
        return finding.severity == Severity::Error && isOneOf(finding.topic, "missing-semicolon unclosed-brace");
    });
}

HeaderPolicy DeviceCompilation::policy(bool isLenient) const {
    return {.folders = m_nvrtc.toolkit().includeFolders, .leavesOutAbsent = isLenient};
}

NvrtcOutput DeviceCompilation::compile(const Reach& reach, const std::vector<std::string>& names,
                                       const CompileOptions& given, bool isLenient, Findings& findings) {
    const DeviceHalf half = deviceHalfOf(m_source, reach, policy(isLenient));
    const CompileOptions options = including(given, half.broughtHeaders);
    m_absentHeaders = half.absentHeaders;
    NvrtcOutput output = m_builds.compile(m_nvrtc, half, names, options, m_request);
    const auto examine = [&] {
        findings = findingsOf(output);
        findCauses(findings, {m_source.translation, half, m_nvrtc, names, options});
    };
    examine();
    if (output.succeeded || isPlainSlip(findings) ||
        std::ranges::count(findings, "missing-header", &Finding::topic) > 0)
        return output;
    NvrtcOutput other;
    if (std::ranges::any_of(findings, needsDeviceRuntime)) {
        CompileOptions relocatable =
            m_nvrtc.toolkit().includeFolders.empty() ? options : including(options, {"cuda_device_runtime_api.h"});
        relocatable.flags.emplace_back("--relocatable-device-code=true");
        output = m_nvrtc.compile(half.files, names, relocatable);
        output.image.deviceRuntime = Path(m_nvrtc.toolkit().library).parent_path() / "libcudadevrt.a";
        examine();
        return output;
    }
    if (mayCompileAsCpp17(findings, options)) {
        CompileOptions older = options;
        older.flags.emplace_back("-std=c++17");
        other = m_nvrtc.compile(half.files, names, older);
    }
    if (!other.succeeded && half.leavesOutLibraries) {
        HeaderPolicy generous = policy(isLenient);
        generous.keepsUnusedLibraries = true;
        other = m_nvrtc.compile(deviceHalfOf(m_source, reach, generous).files, names, options);
    }
    if (other.succeeded) {
        output = std::move(other);
        examine();
    }
    return output;
}

NvrtcOutput DeviceCompilation::compileAll(const std::vector<std::string>& names, Findings& findings) {
    return compile(reachOf(m_source, nullptr, joined(names, " ")), names, m_request.options, false, findings);
}

void DeviceCompilation::prepare(const std::vector<std::string>& names) {
    const DeviceHalf half = deviceHalfOf(m_source, reachOf(m_source, nullptr, joined(names, " ")), policy(false));
    m_builds.compile(m_nvrtc, half, names, including(m_request.options, half.broughtHeaders), m_request);
}

NvrtcOutput DeviceCompilation::compileLeniently(const Reach& reach, const std::vector<std::string>& names,
                                                CompileOptions options, Findings& findings) {
    Findings notes;
    std::set<std::string> supplied;
    while (true) {
        NvrtcOutput output = compile(reach, names, options, true, findings);
        const size_t before = notes.size();
        for (const Finding& finding : findings) {
            const std::string header = forgottenHeader(finding);
            if (header.empty() || !supplied.insert(header).second)
                continue;
            options = including(options, {header});
            notes.push_back({.id = FindingId::Leniency,
                             .severity = Severity::Note,
                             .location = finding.location,
                             .message = fmt::format("<{}> was included for you.", header),
                             .topic = "header-supplied",
                             .facts = {{"header", header}},
                             .fix = finding.fix});
        }
        if (notes.size() == before) {
            append(findings, notes);
            return output;
        }
    }
}
} // namespace wb
