#include "core/engine/AfterRun.h"

#include "core/support/Text.h"

namespace wb {
namespace {
// A GPU leaves NaN in what was not written.
template <typename Bits>
bool hasFullExponent(const Buffer& buffer, Bits exponent) {
    constexpr size_t chunk = 4096;
    const std::span words(reinterpret_cast<const Bits*>(buffer.bytes.data()), buffer.bytes.size() / sizeof(Bits));
    const size_t wordsPerElement = buffer.type.bytes / sizeof(Bits);
    for (size_t begin = 0; begin < words.size(); begin += chunk) {
        const std::span part = words.subspan(begin, std::min(chunk, words.size() - begin));
        if (std::ranges::count_if(part, [=](Bits word) { return (word & exponent) == exponent; }) == 0)
            continue;
        for (size_t at = 0; at < part.size(); ++at)
            if ((part[at] & exponent) == exponent && buffer.isWritten((begin + at) / wordsPerElement))
                return true;
    }
    return false;
}

bool holdsNonFinite(const Buffer& buffer) {
    switch (buffer.type.isUniform() ? buffer.type.fields[0].scalar : Scalar::U8) {
    case Scalar::F16: return hasFullExponent<uint16_t>(buffer, 0x7c00);
    case Scalar::BF16: return hasFullExponent<uint16_t>(buffer, 0x7f80);
    case Scalar::F32: return hasFullExponent<uint32_t>(buffer, 0x7f80'0000);
    case Scalar::F64: return hasFullExponent<uint64_t>(buffer, 0x7ff0'0000'0000'0000);
    default: return false;
    }
}
} // namespace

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
        if (count < buffer.count())
            findings.back().facts["partly"] = "";
    }
    return findings;
}

bool hasNonFiniteOutput(const std::vector<Buffer>& buffers, const Launch& launch) {
    return std::ranges::any_of(launch.buffers, [&](const BufferRecipe& recipe) {
        const auto buffer = std::ranges::find(buffers, recipe.name, &Buffer::name);
        return !recipe.isConst && buffer != buffers.end() && holdsNonFinite(*buffer);
    });
}

namespace {
bool dependsOnLaunch(const Finding& finding) {
    return finding.topic != "uninitialized-variable" &&
           isAnyOf(finding.id, FindingId::OutOfBounds, FindingId::UnwrittenOutput, FindingId::UninitializedRead,
                   FindingId::Assert, FindingId::Timeout, FindingId::Race, FindingId::WarpMask, FindingId::Misaligned,
                   FindingId::HostPointer, FindingId::GpuFault, FindingId::Trap, FindingId::BarrierDivergence,
                   FindingId::InvalidLaunch);
}

std::string labelOf(const std::string& key) {
    return replaced(replaced(key, "<", ""), ">", "");
}

void noteGuesses(Finding& finding, const LaunchSpec& given, const InferredLaunch& inferred) {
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
            guesses.push_back(fmt::format("{} = {}", labelOf(key), inferred.spec.text(key)));
    if (!guesses.empty())
        finding.facts["guessed"] = joined(guesses, "; ");
}

Finding launchNeeded(const Finding& fault, const std::vector<std::string>& fields) {
    std::vector<std::string> labels(fields.size());
    std::ranges::transform(fields, labels.begin(), labelOf);
    const std::string where = fault.location.line > 0 ? fmt::format(", on line {}", fault.location.line) : "";
    return {.id = FindingId::LaunchNeeded,
            .message = fmt::format("No guessed launch fits this kernel. Set {}.\nWith the best guess{}: {}",
                                   joined(labels, ", "), where, fault.message),
            .facts = {{"fields", joined(fields, " ")}}};
}
} // namespace

void weighGuesses(Findings& findings, const LaunchSpec& given, const InferredLaunch& inferred) {
    const auto isFault = [](const Finding& finding) {
        return finding.severity == Severity::Error && dependsOnLaunch(finding);
    };
    if (const auto fault = std::ranges::find_if(findings, isFault);
        fault != findings.end() && !inferred.doubts.empty()) {
        const Finding needed = launchNeeded(*fault, inferred.doubts);
        std::erase_if(findings, [](const Finding& finding) {
            return dependsOnLaunch(finding) || finding.id == FindingId::LaunchNeeded;
        });
        findings.insert(findings.begin(), needed);
    }
    const auto isMisjudged = [&](const Finding& finding) {
        return finding.topic == "out-of-bounds" && !inferred.showsOverrun && finding.facts.contains("name") &&
               std::ranges::count(inferred.fittedBuffers, finding.facts.at("name")) > 0;
    };
    if (const auto overrun = std::ranges::find_if(findings, isMisjudged); overrun != findings.end()) {
        const Finding needed = launchNeeded(*overrun, {overrun->facts.at("name")});
        std::erase_if(findings, isMisjudged);
        if (!hasErrors(findings))
            findings.insert(findings.begin(), needed);
    }
    for (Finding& finding : findings) {
        if (dependsOnLaunch(finding) && !isAnyOf(finding.id, FindingId::BarrierDivergence, FindingId::InvalidLaunch))
            noteGuesses(finding, given, inferred);
        // Whether a border or a tail is meant to be written, we cannot know of a buffer that we made up.
        if (finding.id == FindingId::UnwrittenOutput && finding.facts.contains("partly") && given.grid.empty() &&
            std::ranges::count(inferred.fittedBuffers, finding.facts.at("name")) > 0)
            finding.severity = Severity::Note;
    }
}
} // namespace wb
