#pragma once
#include "core/explain/Finding.h"

#include <memory>
#include <span>

namespace re2 {
class RE2;
}

namespace wb {
struct Example {
    std::string language; ///< "cuda" or "log"
    bool fails = false;
    std::string arguments; ///< Of the warpbench command that shows it.
    std::string text;
};

/// One file of resources/explain. docs/explanations.md describes the format.
struct CatalogueEntry {
    std::string topic;
    std::string summary;
    std::string account;
    std::vector<Example> examples;
    std::multimap<std::string, std::string> settings;

    bool has(const std::string& key) const { return settings.contains(key); }
    /// "" if it has no such setting.
    std::string setting(const std::string& key) const;
};

class Catalogue {
public:
    enum class Source { Compiler, CompilerFallback, Log, Host };
    struct Match {
        const CatalogueEntry* entry = nullptr;
        Facts facts;
    };

    /// Read from the resources on first use.
    static const Catalogue& instance();

    std::span<const CatalogueEntry> entries() const { return m_entries; }
    const CatalogueEntry* find(std::string_view topic) const;
    /// The first entry with a pattern for that source that occurs in `text`. Its named groups become facts.
    std::optional<Match> match(Source source, std::string_view text) const;

private:
    struct Patterns;
    Catalogue();

    std::vector<CatalogueEntry> m_entries;
    std::shared_ptr<Patterns> m_patterns;
};

CatalogueEntry parseCatalogueEntry(std::string topic, std::string_view text);
/// Replaces each {name} that is among the facts. The facts themselves are taken as they are.
std::string withFacts(std::string_view text, const Facts& facts);
/// Fills in the summary and the explanation of each finding that has none yet.
void explain(Findings& findings);
/// What a log from a compiler, a build tool or a CUDA program means: a finding for each distinct cause.
Findings explainLog(std::string_view log);
} // namespace wb
