#pragma once
#include "core/explain/FindingId.h"

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace wb {
enum class Severity { Error, Warning, Note };

/// Lines and columns count from 1, and columns count bytes. 0 means unknown.
struct Location {
    std::string file;
    int line = 0;
    int column = 0;

    auto operator<=>(const Location&) const = default;
};

struct RelatedLocation {
    Location location;
    std::string note;
};

/// A cure: replace `length` bytes at `location`.
struct Fix {
    std::string title;
    Location location;
    int length = 0;
    std::string replacement;
    bool isCertain = true; ///< Otherwise it is only likely, and Fix All leaves it out.
};

/// The names and numbers of one finding, which fill the {placeholders} of its catalogue entry.
using Facts = std::map<std::string, std::string>;

/// Anything wrong with the user's code, launch or set-up.
struct Finding {
    FindingId id = FindingId::Unavailable;
    Severity severity = Severity::Error;
    Location location;
    std::string message; ///< What the compiler or the check said.
    std::string topic;   ///< The catalogue entry, where one id has several.
    Facts facts;
    std::vector<RelatedLocation> related;
    std::optional<Fix> fix;
    std::string summary;     ///< The cause in one sentence, from the catalogue.
    std::string explanation; ///< Cause and cure, from the catalogue.
};

using Findings = std::vector<Finding>;

inline bool hasErrors(const Findings& findings) {
    return std::ranges::any_of(findings, [](const Finding& finding) { return finding.severity == Severity::Error; });
}

/// Its message is a compiler's, and its column is exact.
inline bool isFromCompiler(const Finding& finding) {
    return isAnyOf(finding.id, FindingId::CompileError, FindingId::CompileWarning, FindingId::CompileLimit);
}

/// The last in each file comes first, so that no fix moves the place of the next. None overlaps another.
std::vector<Fix> certainFixesOf(const Findings& findings);

inline const char* nameOf(Severity severity) {
    return severity == Severity::Error ? "error" : severity == Severity::Warning ? "warning" : "note";
}

inline void append(Findings& findings, const Findings& more) {
    findings.insert(findings.end(), more.begin(), more.end());
}
} // namespace wb
