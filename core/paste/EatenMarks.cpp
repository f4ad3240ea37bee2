// Markdown takes "__" for bold and "#" for a heading, and some formatters take "<<<" apart.
#include "core/paste/Pieces.h"
#include "core/support/Text.h"

#include <algorithm>
#include <set>

namespace wb {
namespace {
constexpr std::string_view qualifiers = "global device host shared constant managed forceinline noinline";

class MarkRepair {
public:
    explicit MarkRepair(RepairedText& repaired)
        : m_repaired(repaired), m_pieces(piecesOf(repaired.text)), m_code(codeAmong(m_pieces)) {
        for (size_t at = 0; at < m_code.size(); ++at) {
            if (isOneOf(text(at), "define struct class using namespace enum typename void"))
                m_declared.insert(text(at + 1));
            if (text(at) == "typedef")
                m_declared.insert(text(next(at, ";") - 1));
        }
    }

    void run() {
        for (size_t at = 0; at < m_code.size(); ++at) {
            restoreHash(at);
            restoreUnderscores(at);
            joinLaunchBrackets(at);
        }
        m_repaired.text = textOf(m_pieces);
    }

private:
    std::string text(size_t at) const { return at < m_code.size() ? m_code[at]->text : ""; }
    bool isWord(size_t at) const { return at < m_code.size() && m_code[at]->kind == Piece::Word; }
    bool startsLine(size_t at) const {
        return at == 0 || at >= m_code.size() || m_code[at - 1]->line != m_code[at]->line;
    }

    size_t next(size_t at, std::string_view wanted) const {
        while (at < m_code.size() && m_code[at]->text != wanted)
            ++at;
        return at;
    }

    void set(size_t at, std::string repaired, const char* what) {
        m_code[at]->text = std::move(repaired);
        m_repaired.changes.push_back({m_code[at]->line, what});
    }

    void restoreHash(size_t at) {
        if (!startsLine(at) || !isWord(at) || m_declared.contains(text(at)) || text(at - 1) == "\\")
            return;
        size_t end = at + 1;
        while (!startsLine(end))
            ++end;
        const std::string word = text(at);
        const bool isInclude = word == "include" && ((end == at + 2 && text(at + 1).starts_with('"')) ||
                                                     (text(at + 1) == "<" && text(end - 1) == ">"));
        const bool takesName = isOneOf(word, "define pragma ifdef ifndef undef") && end > at + 1 && isWord(at + 1);
        const bool closes = word == "endif" && end == at + 1 && m_openConditionals > 0;
        m_openConditionals += int(takesName && word.starts_with("if")) - int(closes);
        if (isInclude || takesName || closes)
            set(at, "#" + word, "a missing #");
    }

    // "shared int tile" can only be a declaration with a qualifier. "shared = 1" and "device d;" are left alone.
    void restoreUnderscores(size_t at) {
        const bool isBold = text(at) == "*" && text(at + 1) == "*" && text(at + 3) == "*" && text(at + 4) == "*" &&
                            isOneOf(text(at + 2), qualifiers);
        const size_t wordAt = isBold ? at + 2 : at;
        const size_t after = isBold ? at + 5 : at + 1;
        if (!isWord(wordAt) || text(wordAt).starts_with("__") || m_declared.contains(text(wordAt)))
            return;
        std::string word = text(wordAt);
        if (word.size() > 2 && word.starts_with('_') && word.ends_with('_'))
            word = word.substr(1, word.size() - 2);
        const std::string before = text(at - 1);
        const bool startsDeclaration = startsLine(at) ||
                                       isOneOf(before, "; { } > static inline extern volatile const \"C\"") ||
                                       before.ends_with("__");
        const bool typeFollows =
            isWord(after) && text(after) != "operator" &&
            (isWord(after + 1) || isOneOf(text(after + 1), "* & : <") || text(after) == "launch_bounds");
        const bool isQualifier = isOneOf(word, qualifiers) && startsDeclaration && typeFollows;
        const bool isAttribute = (word == "restrict" && isOneOf(before, "* const") && isWord(after)) ||
                                 (word == "launch_bounds" && text(after) == "(");
        if (isQualifier || isAttribute) {
            set(wordAt, "__" + word + "__", "missing __");
            for (const size_t star : isBold ? std::vector{at, at + 1, at + 3, at + 4} : std::vector<size_t>())
                m_code[star]->text.clear();
        } else if (isOneOf(word, "syncthreads _syncthreads syncwarp threadfence") && text(after) == "(" &&
                   isOneOf(before, "; { } )")) {
            set(wordAt, "__" + word.substr(word.starts_with('_') ? 1 : 0), "missing __");
        }
    }

    bool isTriple(size_t at, std::string_view mark) const {
        return text(at) == mark && text(at + 1) == mark && text(at + 2) == mark;
    }

    void closeGaps(size_t at) {
        for (Piece* piece = m_code[at]; piece != m_code[at + 2]; ++piece)
            if (piece->kind == Piece::Space && piece[1].kind != Piece::Newline && !piece->text.empty()) {
                piece->text.clear();
                m_repaired.changes.push_back({piece->line, "split <<< >>>"});
            }
    }

    void joinLaunchBrackets(size_t at) {
        if (!isTriple(at, "<") || text(at - 1) == "operator")
            return;
        for (size_t end = at + 3; end < m_code.size() && text(end) != ";"; ++end)
            if (isTriple(end, ">") && text(end + 3) == "(") {
                closeGaps(at);
                return closeGaps(end);
            }
    }

    RepairedText& m_repaired;
    std::vector<Piece> m_pieces;
    std::vector<Piece*> m_code;
    std::set<std::string> m_declared; ///< Words that the text itself gives a meaning.
    int m_openConditionals = 0;
};
} // namespace

void restoreEatenMarks(RepairedText& repaired) {
    MarkRepair(repaired).run();
}
} // namespace wb
