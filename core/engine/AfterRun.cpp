#include "core/engine/AfterRun.h"

#include "core/support/Text.h"

namespace wb {
Findings findUnwritten(const std::vector<Buffer>& buffers) {
    Findings findings;
    for (const Buffer& buffer : buffers) {
        const std::string_view map = buffer.written.view();
        const size_t first = map.find('\0');
        if (first == std::string_view::npos)
            continue;
        const auto count = uint64_t(std::ranges::count(map.substr(first), '\0'));
        const std::string message =
            count == buffer.count()
                ? fmt::format("The kernel wrote none of the {} of {}.", counted(count, "element"), buffer.name)
                : fmt::format("{} of the {} of {} {} never written. The first is {}{}.", groupedDigits(count),
                              counted(buffer.count(), "element"), buffer.name, count == 1 ? "was" : "were", buffer.name,
                              formatIndex(buffer.shape, first));
        findings.push_back({.id = FindingId::UnwrittenOutput,
                            .severity = Severity::Warning,
                            .message = message,
                            .facts = {{"name", buffer.name}}});
    }
    return findings;
}

void noteGuesses(Finding& finding, const LaunchSpec& given, const InferredLaunch& inferred) {
    if (!isAnyOf(finding.id, FindingId::OutOfBounds, FindingId::UnwrittenOutput, FindingId::UninitializedRead,
                 FindingId::Assert, FindingId::Timeout, FindingId::Race, FindingId::WarpMask, FindingId::Misaligned))
        return;
    std::vector<std::string> keys{field::grid, field::block};
    if (finding.topic == "out-of-bounds-dynamic-shared")
        keys.emplace_back(field::shared);
    const auto named = finding.facts.find("name");
    for (const auto& [name, text] : inferred.spec.arguments)
        if (finding.id != FindingId::Race &&
            (named == finding.facts.end() || name == named->second || !Contents::parse(text)))
            keys.push_back(name);
    std::vector<std::string> guesses;
    for (const std::string& key : keys)
        if (given.text(key).empty())
            guesses.push_back(
                fmt::format("{} = {}", replaced(replaced(key, "<", ""), ">", ""), inferred.spec.text(key)));
    if (!guesses.empty())
        finding.facts["guessed"] = joined(guesses, "; ");
}
} // namespace wb
