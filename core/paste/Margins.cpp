// What surrounds pasted code: Markdown fences with the prose around them, and line numbers.
#include "core/paste/Pieces.h"
#include "core/support/Text.h"

#include <re2/re2.h>

#include <set>

namespace wb {
namespace {
std::vector<std::string> linesOf(const std::string& text) {
    const auto lines = split(text, '\n');
    return {lines.begin(), lines.end()};
}

std::string lineEnding(const std::string& line) {
    return line.ends_with('\r') ? "\r" : "";
}
} // namespace

void removeFences(RepairedText& repaired) {
    static const RE2 fencePattern(R"(\s*(```+|~~~+)\s*[\w+#.-]*\s*|\s*\[/?(?i:code|codebox)(=\w+)?\]\s*)", RE2::Latin1);
    std::vector<std::string> lines = linesOf(repaired.text);
    std::set<int> fences;
    for (const Piece& piece : piecesOf(repaired.text))
        if (piece.kind == Piece::Mark && contains("`~[", piece.text) && lines[piece.line - 1].size() < 40 &&
            RE2::FullMatch(lines[piece.line - 1], fencePattern))
            if (piece.text != "[" || contains(lowered(repaired.text), "[/code"))
                fences.insert(piece.line);
    if (fences.empty())
        return;
    // With an odd number of fences, there is no telling the inside from the outside.
    bool isOutside = fences.size() % 2 == 0;
    for (int number = 1; number <= int(lines.size()); ++number) {
        std::string& line = lines[number - 1];
        if (fences.contains(number)) {
            line = lineEnding(line);
            isOutside = !isOutside && fences.size() % 2 == 0;
            repaired.changes.push_back({number, "code fences"});
        } else if (isOutside && !trimmed(line).empty()) {
            line.insert(0, "// ");
            repaired.changes.push_back({number, "prose made a comment"});
        }
    }
    repaired.text = joined(lines, "\n");
}

void removeLineNumbers(RepairedText& repaired) {
    static const RE2 numbered(
        "(?: |\t|\xc2\xa0)*(\\d{1,6})(?:[.:)]| *\\|)?(?:$|\t|(?: |\xc2\xa0){1,2}|([^\\d.,;]))(.*)", RE2::Latin1);
    std::vector<std::string> lines = linesOf(repaired.text);
    std::vector<RepairedText::Change> changes;
    int previous = 0;
    bool hasCode = false;
    bool isColumnOfItsOwn = false; // some pages put all the numbers first, and the code after them
    for (size_t index = 0; index < lines.size() && !isColumnOfItsOwn; ++index) {
        int number = 0;
        std::string first;
        std::string rest;
        if (trimmed(lines[index]).empty() || lines[index].starts_with("// "))
            continue;
        if (!RE2::FullMatch(lines[index], numbered, &number, &first, &rest) ||
            (!changes.empty() && number != previous + 1)) {
            isColumnOfItsOwn = !hasCode && changes.size() > 2;
            if (isColumnOfItsOwn)
                continue;
            return;
        }
        previous = number;
        lines[index] = first + rest;
        hasCode |= lines[index].find_first_of("(){}#=") != std::string::npos;
        changes.push_back({int(index) + 1, "line numbers"});
    }
    if (changes.size() < 2 || (!hasCode && !isColumnOfItsOwn))
        return;
    repaired.text = joined(lines, "\n");
    repaired.changes.insert(repaired.changes.end(), changes.begin(), changes.end());
}
} // namespace wb
