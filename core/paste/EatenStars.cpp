#include "core/paste/EatenStars.h"

#include "core/paste/Pieces.h"
#include "core/support/Text.h"

#include <re2/re2.h>

#include <set>

namespace wb {
namespace {
constexpr std::string_view typeWords = "float double int char short long unsigned bool void size_t half __half";
constexpr std::string_view builtIns = "threadIdx blockIdx blockDim gridDim warpSize sizeof";
constexpr size_t longestProduct = 80;

class StarRepair {
public:
    explicit StarRepair(RepairedText& repaired)
        : m_repaired(repaired), m_pieces(piecesOf(repaired.text)), m_code(codeAmong(m_pieces)) {
        for (const std::string_view name : split(builtIns, ' '))
            m_declared.emplace(name);
        bool isInList = false; // of `int i = 0, j = 1;`
        for (size_t at = 1; at < m_code.size(); ++at) {
            isInList = isType(at - 1) || (isInList && text(at - 1) != ";" && text(at - 1) != "{");
            const bool followsType = isWord(at - 1)
                                         ? !isOneOf(text(at - 1), "return else case")
                                         : isOneOf(text(at - 1), "* &") && (isType(at - 2) || text(at - 2) == "*");
            const bool isListed = isInList && text(at - 1) == "," && isOneOf(text(at + 1), "= , ;") && m_depth == 0;
            m_depth += int(text(at) == "(") - int(text(at) == ")");
            if (isWord(at) && (followsType || isListed))
                m_declared.insert(text(at));
        }
    }

    void run() {
        for (size_t at = 0; at < m_code.size(); ++at)
            restoreProduct(at);
        for (size_t at = 1; at < m_code.size(); ++at)
            restorePointer(at);
        m_repaired.text = textOf(m_pieces);
    }

private:
    const std::string& text(size_t at) const {
        static const std::string none;
        return at < m_code.size() ? m_code[at]->text : none;
    }
    bool isWord(size_t at) const { return at < m_code.size() && m_code[at]->kind == Piece::Word; }
    bool isType(size_t at) const {
        static const RE2 type(R"(\w+_t|u?(char|short|int|long|float|double)[1-4]|T|uint|uchar)", RE2::Latin1);
        return isOneOf(text(at), typeWords) || (isWord(at) && RE2::FullMatch(text(at), type));
    }
    bool touches(size_t at) const { return at > 0 && m_code[at - 1] + 1 == m_code[at]; }

    void set(size_t at, std::string repaired) {
        m_code[at]->text = std::move(repaired);
        m_repaired.changes.push_back({m_code[at]->line, "eaten asterisks"});
    }

    bool isFactor(const std::string& word, bool isCalled) const {
        static const RE2 number(R"(\d+[fu]?)", RE2::Latin1);
        static const RE2 function("(sqrt|sin|cos|tan|exp|log|pow|fabs|tanh)f?", RE2::Latin1);
        return m_declared.contains(word) || RE2::FullMatch(word, number) ||
               (isCalled && RE2::FullMatch(word, function));
    }

    // The ways to read a word as up to `most` factors.
    std::vector<std::string> readingsOf(const std::string& word, bool isCalled, int most) const {
        if (isFactor(word, isCalled))
            return {word};
        std::vector<std::string> readings;
        for (size_t cut = 1; most > 1 && cut < word.size(); ++cut)
            if (isFactor(word.substr(0, cut), false) && !(isdigit(word[cut - 1]) && isdigit(word[cut])))
                for (const std::string& rest : readingsOf(word.substr(cut), isCalled, most - 1))
                    readings.push_back(word.substr(0, cut) + "*" + rest);
        return readings;
    }

    void restoreProduct(size_t at) {
        const std::string word = text(at);
        const bool isOperand = isWord(at) && isFactor(word, text(at + 1) == "(");
        if (touches(at) && ((isOperand && text(at - 1) == "]") ||
                            (isOperand && text(at - 1) == ")" && !closesCastOrCondition(at - 1))))
            return set(at, "*" + word);
        if (!isWord(at) || word.size() > longestProduct || isOperand || isType(at))
            return;
        const bool isCalled = text(at + 1) == "(";
        const bool isAxis = text(at - 1) == "." && isOneOf(text(at - 2).substr(text(at - 2).rfind('*') + 1), builtIns);
        if (isAxis && !isOneOf(word.substr(0, 1), "x y z"))
            return;
        const bool isOtherMember = text(at - 1) == "." && !isAxis && !isdigit(word[0]);
        if (isOtherMember || text(at - 1) == ":" || text(at - 1) == "#")
            return;
        for (int most = 2; most <= 3; ++most) {
            const std::vector<std::string> readings =
                readingsOf(word.substr(isAxis ? 1 : 0), isCalled, most - int(isAxis));
            const bool isMisreadCall = isCalled && !readings.empty() &&
                                       !isOneOf(readings[0].substr(readings[0].rfind('*') + 1), "sizeof") &&
                                       m_declared.contains(readings[0].substr(readings[0].rfind('*') + 1));
            if (readings.size() == 1 && !isMisreadCall && !isOneOf(word, "if do for int in min max"))
                return set(at, isAxis ? word.substr(0, 1) + "*" + readings[0] : readings[0]);
            if (!readings.empty())
                return;
        }
    }

    bool closesCastOrCondition(size_t close) const {
        size_t open = close;
        for (int depth = 1; open > 0 && depth > 0;) {
            --open;
            depth += int(text(open) == ")") - int(text(open) == "(");
        }
        return isOneOf(text(open - 1), "if while for") || text(close - 1) == "*" ||
               (isType(close - 1) && text(open - 1) != "sizeof");
    }

    // Up to the end of the function or block that declares it.
    bool isIndexedAfter(size_t at) const {
        const std::string& name = text(at);
        int depth = 0;
        bool isInParameters = isOneOf(text(at + 1), ", )");
        for (size_t later = at + 1; later < m_code.size(); ++later) {
            if (text(later) == ";" && depth == 0 && isInParameters && text(later - 1) == ")")
                return false;
            depth += int(text(later) == "{") - int(text(later) == "}");
            if (depth < 0 || (depth == 0 && text(later) == "}" && isInParameters))
                return false;
            isInParameters &= depth > 0 || text(later) != ";";
            const std::string& word = text(later);
            const bool isNamed = word == name || word.ends_with("*" + name);
            if (isNamed && isType(later - 1))
                return false;
            if (isNamed && (text(later - 1) != "." || word != name) &&
                (text(later + 1) == "[" || (text(later - 1) == "(" && text(later - 2).starts_with("atomic")) ||
                 (text(later - 1) == "(" && isOneOf(text(later - 2), "cudaFree free"))))
                return true;
        }
        return false;
    }

    void restorePointer(size_t at) {
        if (isWord(at) && !isType(at) && isOneOf(text(at + 1), ", ) ; =") && isType(at - 1) && isIndexedAfter(at))
            set(at, "*" + text(at));
        else if (text(at) == "__restrict__" && isType(at - 1))
            set(at, "* __restrict__");
        else if (text(at) == ")" && isType(at - 1) && text(at - 2) == "(" && isOneOf(text(at + 1), "malloc calloc"))
            set(at, "*)");
        else if (text(at) == ")" && text(at - 1) == "void" && text(at - 2) == "(" && text(at + 1) == "&")
            set(at, "**)");
    }

    RepairedText& m_repaired;
    std::vector<Piece> m_pieces;
    std::vector<Piece*> m_code;
    std::set<std::string> m_declared;
    int m_depth = 0;
};
} // namespace

RepairedText restoreEatenStars(std::string_view text) {
    RepairedText repaired{std::string(text), {}};
    StarRepair(repaired).run();
    return repaired;
}

Findings eatenStarFindings(std::string_view text, const RepairedText& repaired, const std::string& file) {
    const std::vector<std::string_view> before = split(withoutBom(text), '\n');
    const std::vector<std::string_view> after = split(withoutBom(repaired.text), '\n');
    Findings findings;
    for (size_t line = 0; line < std::min(before.size(), after.size()); ++line) {
        if (before[line] == after[line])
            continue;
        const auto same = size_t(std::ranges::mismatch(before[line], after[line]).in1 - before[line].begin());
        const Location start{file, int(line) + 1, int(same) + 1};
        const auto restOf = [&](std::string_view whole) { return whole.substr(same, whole.find('\r', same) - same); };
        findings.push_back(
            {.id = FindingId::PasteDamage,
             .severity = Severity::Warning,
             .location = start,
             .message = "This line has lost asterisks. It compiles as: " + std::string(trimmed(after[line])),
             .topic = eatenStarsTopic,
             .fix = Fix{.title = "Put the asterisks back",
                        .location = start,
                        .length = int(restOf(before[line]).size()),
                        .replacement = std::string(restOf(after[line]))}});
    }
    return findings;
}
} // namespace wb
