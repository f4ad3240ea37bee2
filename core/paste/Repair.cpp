#include "core/paste/Lift.h"
#include "core/paste/Pieces.h"
#include "core/support/Text.h"

#include <fmt/core.h>

#include <map>
#include <set>

namespace wb {
std::string RepairedText::summary() const {
    std::map<std::string, std::set<int>> linesOf;
    for (const Change& change : changes)
        linesOf[change.what].insert(change.line);
    std::vector<std::string> parts;
    parts.reserve(linesOf.size());
    for (const auto& [what, lines] : linesOf)
        parts.push_back(lines.size() == 1 ? fmt::format("{} (line {})", what, *lines.begin())
                                          : fmt::format("{} ({} lines)", what, lines.size()));
    return joined(parts, ", ");
}

RepairedText repairPaste(std::string_view text) {
    if (isPythonWithKernels(text))
        return {std::string(text), {}};
    RepairedText repaired{std::string(withoutBom(text)), {}};
    for (const auto stage : {removeFences, removeLineNumbers, repairCharacters, restoreEatenMarks})
        stage(repaired);
    if (repaired.changes.empty())
        repaired.text = text;
    return repaired;
}

Finding repairedFinding(const RepairedText& repaired, const std::string& file) {
    return {.id = FindingId::Repaired,
            .severity = Severity::Note,
            .location = {file, repaired.changes.at(0).line, 0},
            .message = "Repaired: " + repaired.summary() + "."};
}

Finding damageFinding(const RepairedText& repairable, const std::string& file) {
    return {.id = FindingId::PasteDamage,
            .severity = Severity::Warning,
            .location = {file, repairable.changes.at(0).line, 0},
            .message = "This text was damaged on its way here: " + repairable.summary() + "."};
}
} // namespace wb
