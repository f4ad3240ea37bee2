#include "core/explain/Catalogue.h"

#include "core/support/Files.h"
#include "core/support/Limits.h"
#include "core/support/Text.h"

#include <re2/re2.h>
#include <re2/set.h>

#include <array>
#include <deque>
#include <mutex>
#include <set>

namespace wb {
// Compiled on first use: a finding of the simulator needs none of them.
struct Catalogue::Patterns {
    struct OfSource {
        std::once_flag once;
        std::deque<std::pair<const CatalogueEntry*, RE2>> list;
        RE2::Set all{RE2::Options(RE2::Latin1), RE2::UNANCHORED}; ///< One pass tells which of the list occur.
    };
    std::array<OfSource, 4> bySource;
};

std::string CatalogueEntry::setting(const std::string& key) const {
    const auto found = settings.find(key);
    return found != settings.end() ? found->second : "";
}

CatalogueEntry parseCatalogueEntry(std::string topic, std::string_view text) {
    CatalogueEntry entry{std::move(topic)};
    bool inSettings = false;
    bool inExample = false;
    for (const std::string_view line : split(text, '\n')) {
        inExample = inExample != line.starts_with("```");
        if (line.starts_with("```") && inExample) {
            const auto words = split(line.substr(3), ' ');
            const std::string_view arguments =
                words.size() > 2 ? std::string_view(words[2].data(), line.data() + line.size()) : "";
            entry.examples.push_back(
                {std::string(words[0]), words.size() > 1 && words[1] == "fails", std::string(arguments)});
        } else if (inExample) {
            entry.examples.back().text.append(line) += '\n';
        } else if (line == "---") {
            inSettings = !inSettings;
        } else if (const size_t colon = line.find(": "); inSettings && colon != std::string_view::npos) {
            entry.settings.emplace(line.substr(0, colon), line.substr(colon + 2));
        } else if (line.starts_with("# ")) {
            entry.summary = line.substr(2);
        } else if (entry.examples.empty()) {
            entry.account.append(line) += '\n';
        }
    }
    entry.account = trimmed(entry.account);
    return entry;
}

Catalogue::Catalogue() : m_patterns(std::make_shared<Patterns>()) {
    std::error_code missing;
    for (const auto& file : std::filesystem::recursive_directory_iterator(resourceFolder() / "explain/", missing))
        if (file.path().extension() == ".md")
            m_entries.push_back(
                parseCatalogueEntry(file.path().stem(), readFile(file, limits::sourceBytes).value_or("")));
    std::ranges::sort(m_entries, {}, &CatalogueEntry::topic);
}

const Catalogue& Catalogue::instance() {
    static const Catalogue catalogue;
    return catalogue;
}

const CatalogueEntry* Catalogue::find(std::string_view topic) const {
    const auto found = std::ranges::find(m_entries, topic, &CatalogueEntry::topic);
    return found != m_entries.end() ? &*found : nullptr;
}

std::optional<Catalogue::Match> Catalogue::match(Source source, std::string_view text) const {
    constexpr std::array keys{"compiler", "fallback", "log", "host"};
    Patterns::OfSource& patterns = m_patterns->bySource[size_t(source)];
    std::call_once(patterns.once, [&] {
        for (const CatalogueEntry& entry : m_entries)
            for (auto [setting, end] = entry.settings.equal_range(keys[size_t(source)]); setting != end; ++setting)
                patterns.list.emplace_back(std::piecewise_construct, std::tuple(&entry),
                                           std::tuple(setting->second, RE2::Options(RE2::Latin1)));
        for (const auto& [entry, pattern] : patterns.list)
            patterns.all.Add(pattern.pattern(), nullptr);
        patterns.all.Compile();
    });
    std::vector<int> found;
    patterns.all.Match({text.data(), text.size()}, &found);
    std::ranges::sort(found);
    std::optional<Match> best;
    size_t longest = 0;
    for (const int index : found) {
        const auto& [entry, pattern] = patterns.list[size_t(index)];
        std::vector<re2::StringPiece> groups(size_t(pattern.NumberOfCapturingGroups() + 1));
        if (!pattern.Match({text.data(), text.size()}, 0, text.size(), RE2::UNANCHORED, groups.data(),
                           int(groups.size())) ||
            (best && groups[0].size() <= longest))
            continue;
        Match match{entry, {}};
        for (const auto& [name, group] : pattern.NamedCapturingGroups())
            match.facts[name] = std::string(groups[size_t(group)]);
        if (source != Source::Log)
            return match;
        best = match; // a library's message holds the runtime's, and says more
        longest = groups[0].size();
    }
    return best;
}

std::string withFacts(std::string_view text, const Facts& facts) {
    std::string result;
    for (size_t open = text.find('{'); open != std::string_view::npos; open = text.find('{')) {
        const size_t close = text.find_first_of("{} ", open + 1);
        const auto fact = close != std::string_view::npos && text[close] == '}'
                              ? facts.find(std::string(text.substr(open + 1, close - open - 1)))
                              : facts.end();
        result.append(text.substr(0, open)).append(fact != facts.end() ? fact->second : "{");
        text.remove_prefix((fact != facts.end() ? close : open) + 1);
    }
    return result.append(text);
}

void explain(Findings& findings) {
    for (Finding& finding : findings) {
        if (!finding.explanation.empty())
            continue;
        const CatalogueEntry* entry =
            Catalogue::instance().find(finding.topic.empty() ? nameOf(finding.id) : finding.topic);
        if (!entry) {
            finding.summary = lineOf(finding.message, 1);
            finding.explanation = finding.message;
            continue;
        }
        finding.topic = entry->topic;
        // Our own checks already speak the user's terms, so their message leads. A compiler's does not.
        const bool messageLeads = !isFromCompiler(finding) && finding.id != FindingId::Log;
        const std::string cause = withFacts(entry->summary, finding.facts);
        finding.summary = messageLeads ? std::string(lineOf(finding.message, 1)) : cause;
        finding.explanation =
            (messageLeads ? finding.message + "\n\n" : "") + cause + " " + withFacts(entry->account, finding.facts);
        if (const auto guessed = finding.facts.find("guessed"); guessed != finding.facts.end())
            finding.explanation += fmt::format(
                "\n\nWarpbench guessed {}, so the launch may be at fault and not the kernel.", guessed->second);
    }
}

Findings explainLog(std::string_view log) {
    constexpr size_t longestLine = 4000;
    const Catalogue& catalogue = Catalogue::instance();
    std::string text(withoutBom(log));
    static const RE2 colours("\x1b\\[[0-9;]*[mK]", RE2::Latin1);
    RE2::GlobalReplace(&text, colours, "");
    for (const auto& [fancy, plain] : {std::pair("‘", "'"), {"’", "'"}, {"“", "\""}, {"”", "\""}, {"\u00a0", " "}})
        text = replaced(text, fancy, plain);

    Findings findings;
    std::set<std::string> seen;
    const auto lines = split(text, '\n');
    for (size_t index = 0; index < lines.size(); ++index) {
        const std::string line(trimmed(lines[index]).substr(0, longestLine));
        auto match = catalogue.match(Catalogue::Source::Log, line);
        for (const auto source : {Catalogue::Source::Compiler, Catalogue::Source::CompilerFallback})
            if (!match && (contains(line, "error") || contains(line, "warning") || contains(line, "fatal")))
                match = catalogue.match(source, line);
        if (match && !contains(text, match->entry->setting("needs")))
            match = catalogue.match(Catalogue::Source::Compiler, line);
        if (match && seen.insert(match->entry->topic).second)
            findings.push_back({.id = FindingId::Log,
                                .location = {"", int(index) + 1, 0},
                                .message = line,
                                .topic = match->entry->topic,
                                .facts = match->facts});
    }
    if (findings.empty())
        findings.push_back({.id = FindingId::UnknownLog,
                            .severity = Severity::Note,
                            .message = "Nothing in this log is in Warpbench's catalogue."});
    explain(findings);
    return findings;
}
} // namespace wb
