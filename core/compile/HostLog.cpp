// Reads the messages of the host's C++ compiler.
#include "core/compile/HostCompiler.h"
#include "core/explain/Catalogue.h"
#include "core/support/Text.h"

#include <re2/re2.h>

#include <set>

namespace wb {
Findings findingsOfHostLog(std::string_view log) {
    static const RE2 placed(R"((.+?):(\d+):(\d+): +(?:(?:fatal )?(error): |(note): )?(.*))", RE2::Latin1);
    Findings findings;
    Location latestUsers; // where the user's code led into a library's template
    std::set<std::string> seen;
    for (const std::string_view line : split(log, '\n')) {
        Location location;
        std::string error;
        std::string note;
        std::string message;
        if (!RE2::FullMatch({line.data(), line.size()}, placed, &location.file, &location.line, &location.column,
                            &error, &note, &message))
            continue;
        location.file = Path(location.file).lexically_normal();
        const bool isUsers = isUsersSource(location.file);
        if (isUsers && note.empty())
            latestUsers = location;
        if (isUsers && !findings.empty() && message.starts_with("in expansion of macro"))
            findings.back().related.push_back({location, message});
        if (error.empty())
            continue;
        Finding finding{.id = FindingId::CompileError, .location = latestUsers, .message = message};
        const auto match = Catalogue::instance().match(Catalogue::Source::Host, message);
        if (match) {
            finding.topic = match->entry->topic;
            finding.facts = match->facts;
        }
        const bool isNewCause = !match || !match->entry->has("derails") || seen.insert(finding.topic).second;
        if (isNewCause && (findings.empty() || findings.back().location.line != finding.location.line) &&
            seen.insert(message).second)
            findings.push_back(std::move(finding));
        else if (!findings.empty())
            findings.back().related.push_back({finding.location, "follows from it: " + message});
    }
    if (findings.empty())
        findings.push_back({.id = FindingId::CompileError, .message = std::string(trimmed(log))});
    return findings;
}
} // namespace wb
