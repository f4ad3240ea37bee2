#include "core/engine/AwkwardSizes.h"

#include "core/explain/Catalogue.h"
#include "core/support/Text.h"

namespace wb {
namespace {
bool mentionsAny(const std::string& text, const std::vector<std::string>& names) {
    std::string words = text;
    std::ranges::replace_if(
        words, [](char character) { return !isWordCharacter(character) && character != '.'; }, ' ');
    return std::ranges::any_of(names, [&](const std::string& name) { return isOneOf(name, words); });
}

// What follows the sizes stays as it is. What is fixed in numbers, or comes from a file, is inferred again.
LaunchSpec resizable(const LaunchSpec& given, const Report& plan) {
    LaunchSpec launch = given;
    launch.kernel = plan.inferred.spec.kernel;
    launch.block = plan.inferred.spec.block;
    if (!mentionsAny(launch.grid, plan.inferred.sizes))
        launch.grid.clear();
    for (const BufferRecipe& buffer : plan.launch.buffers) {
        const std::string planned = plan.inferred.spec.text(buffer.name);
        const bool isGenerated = buffer.contents.kind < Contents::Kind::Values;
        if (isGenerated && (mentionsAny(planned, plan.inferred.sizes) || contains(planned, "grid.") ||
                            given.text(buffer.name).empty()))
            launch.set(buffer.name, planned);
        else if (buffer.contents.kind != Contents::Kind::Keep)
            launch.set(buffer.name, isGenerated ? Contents{buffer.contents.kind, buffer.contents.detail}.text() : "");
    }
    return launch;
}
} // namespace

Result<Findings> tryAwkwardSizes(Engine& engine, Request request, const Supervision& supervision) {
    request.goal = Request::Goal::Plan;
    request.device = "sim";
    request.mayRunHostCode = false;
    WB_TRY(plan, engine.handle(request, supervision));
    const std::vector<std::string>& sizes = plan.inferred.sizes;
    if (!plan.isOk())
        return plan.findings;
    Findings findings;
    if (sizes.empty())
        findings.push_back({.id = FindingId::AwkwardSizes,
                            .severity = Severity::Note,
                            .message = "This kernel has no size among its arguments, so there is none to vary."});

    request.goal = Request::Goal::Run;
    request.launch = resizable(request.launch, plan);
    const Dim3 block = plan.launch.geometry.block;
    const bool isFlat = sizes.size() == 1 && block.y == 1;
    for (size_t round = 0; round < 3 && !sizes.empty(); ++round) {
        std::vector<std::string> settings;
        for (size_t axis = 0; axis < sizes.size(); ++axis) {
            constexpr std::array<uint32_t, 3> primes{67, 37, 13};
            const uint32_t size = round == 0 ? 1
                                  : round == 1
                                      ? block[block.y > 1 && axis == 1 ? 1 : 0] % (axis > 1 ? 64 : UINT32_MAX) + 1
                                  : isFlat ? 1009
                                           : primes[axis % primes.size()];
            request.launch.set(sizes[axis], std::to_string(size));
            settings.push_back(fmt::format("{} = {}", sizes[axis], size));
        }
        WB_TRY(report, engine.handle(request, supervision));
        std::erase_if(report.findings, [](const Finding& finding) {
            return finding.severity == Severity::Note || finding.id == FindingId::CompileWarning;
        });
        const auto worst = std::ranges::min_element(report.findings, {}, &Finding::severity);
        const bool isBroken = worst != report.findings.end();
        Finding finding = isBroken ? *worst
                                   : Finding{.id = FindingId::AwkwardSizes,
                                             .severity = Severity::Note,
                                             .message = report.hasRun ? "no problems." : "the launch cannot be made."};
        finding.message = fmt::format("With {}: {}", joined(settings, ", "), finding.message);
        finding.facts.erase("guessed");
        finding.explanation.clear();
        findings.push_back(std::move(finding));
    }
    explain(findings);
    return findings;
}
} // namespace wb
