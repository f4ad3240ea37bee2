// Characters that typesetting or HTML put in place of the ones that were typed.
#include "core/paste/Pieces.h"
#include "core/support/Text.h"

#include <algorithm>
#include <array>
#include <set>

namespace wb {
namespace {
struct Substitution {
    std::string_view damaged; ///< Alternatives, with "|" between them.
    std::string_view plain;
    const char* what;
};

constexpr const char* spaces = "odd spaces";
constexpr const char* symbols = "typographic symbols";
constexpr const char* entities = "HTML entities";
constexpr const char* quotes = "typographic quotes";
constexpr std::string_view doubleQuotes = "“|”|„|″|«|»|&quot;|&#34;|&#8220;|&#8221;|&ldquo;|&rdquo;";
constexpr std::string_view singleQuotes = "‘|’|′|´|&#39;|&#039;|&#x27;|&apos;|&#8216;|&#8217;";

constexpr auto substitutions = std::to_array<Substitution>({
    {"\u00a0|\u2002|\u2003|\u2004|\u2005|\u2006|\u2007|\u2008|\u2009|\u200a|\u202f|\u205f|\u3000|\u2028", " ", spaces},
    {"\u200b|\u200c|\u200d|\u200e|\u200f|\u2060|\ufeff|\u00ad", "", spaces},
    {"–|—|−|‐|‑|‒|&#8211;|&ndash;|&minus;", "-", "dashes"},
    {"×|∗|＊|&#42;", "*", symbols},
    {"≤", "<=", symbols},
    {"≥", ">=", symbols},
    {"≠", "!=", symbols},
    {"…", "...", symbols},
    {"→", "->", symbols},
    {"ˆ", "^", symbols},
    {"˜|∼", "~", symbols},
    {"；|\u037e", ";", symbols},
    {"，", ",", symbols},
    {"（", "(", symbols},
    {"）", ")", symbols},
    {"：", ":", symbols},
    {"ﬁ", "fi", symbols},
    {"ﬂ", "fl", symbols},
    {"ﬀ", "ff", symbols},
    {"ﬃ", "ffi", symbols},
    {"ﬄ", "ffl", symbols},
    {"&lt;|&#60;|&#x3C;|&#x3c;|&amp;lt;", "<", entities},
    {"&gt;|&#62;|&#x3E;|&#x3e;|&amp;gt;", ">", entities},
    {"&amp;amp;|&amp;|&#38;|&#038;", "&", entities},
    {"&nbsp;|&#160;", " ", entities},
    {"&#91;", "[", entities},
    {"&#93;", "]", entities},
    {"&#43;", "+", entities},
});

class CharacterRepair {
public:
    explicit CharacterRepair(RepairedText& repaired)
        : m_repaired(repaired), m_source(std::move(repaired.text)), m_rest(m_source) {
        // With a variable called lt, "a&lt;" is an AND.
        const std::vector<Piece> pieces = piecesOf(m_source);
        for (size_t index = 0; index < pieces.size(); ++index)
            if (pieces[index].kind == Piece::Word && pieces[index].text.size() < 6 &&
                (index == 0 || (pieces[index - 1].text != "&" && (index < 2 || pieces[index - 2].text != "amp"))))
                m_names.insert("&" + pieces[index].text + ";");
    }

    void run() {
        m_repaired.text.clear();
        while (!m_rest.empty()) {
            const bool followsDigit =
                !m_repaired.text.empty() && m_repaired.text.back() >= '0' && m_repaired.text.back() <= '9';
            const bool mayBeDamaged = m_rest[0] == '&' || m_rest[0] == '"' || m_rest[0] == '\'' ||
                                      static_cast<unsigned char>(m_rest[0]) >= 0x80;
            if (const size_t length = protectedLength(m_rest, followsDigit))
                keep(length);
            else if (!mayBeDamaged ||
                     !(repairLiteral(doubleQuotes, '"') || repairLiteral(singleQuotes, '\'') || substitute()))
                keep(1);
        }
    }

private:
    size_t lengthOfAny(std::string_view text, std::string_view alternatives) const {
        for (const std::string_view damaged : split(alternatives, '|'))
            if (text.starts_with(damaged) && !m_names.contains(damaged))
                return damaged.size();
        return 0;
    }

    void keep(size_t length) {
        m_line += int(std::ranges::count(m_rest.substr(0, length), '\n'));
        m_repaired.text += m_rest.substr(0, length);
        m_rest.remove_prefix(length);
    }

    void replace(size_t length, std::string_view plain, const char* what) {
        m_repaired.text += plain;
        m_repaired.changes.push_back({m_line, what});
        m_rest.remove_prefix(length);
    }

    // Only the delimiters change. But between quotes that were entities, the other entities are damage too.
    bool repairLiteral(std::string_view delimiters, char quote) {
        constexpr size_t longest = 2000;
        const auto delimiterAt = [&](size_t at) {
            return m_rest[at] == quote ? 1 : lengthOfAny(m_rest.substr(at), delimiters);
        };
        const size_t opening = delimiterAt(0);
        size_t end = opening;
        for (; opening > 0 && end < std::min(m_rest.size(), longest) && m_rest[end] != '\n' && delimiterAt(end) == 0;
             ++end)
            end += m_rest[end] == '\\' && end + 1 < m_rest.size() && m_rest[end + 1] != '\n'
                       ? std::max<size_t>(delimiterAt(end + 1), 1)
                       : 0;
        if (opening == 0 || end >= m_rest.size() || delimiterAt(end) == 0)
            return false;
        if (m_rest[0] == quote && m_rest[end] == quote) // they are intact, as in 1'000'000
            return false;
        const bool isEscaped = m_rest[0] == '&';
        const size_t closing = delimiterAt(end);
        const size_t after = m_rest.size() - end;
        replace(opening, {&quote, 1}, isEscaped ? entities : quotes);
        while (m_rest.size() > after) {
            if (const size_t inner = lengthOfAny(m_rest, delimiters))
                replace(inner, {&quote, 1}, isEscaped ? entities : quotes);
            else if (!isEscaped || m_rest[0] != '&' || !substitute())
                keep(1);
        }
        replace(closing, {&quote, 1}, isEscaped ? entities : quotes);
        return true;
    }

    // Typesetting also makes one dash of "--". A minus cannot end an operand or start a statement, so there it was
    // that.
    bool wasDecrement(size_t length) const {
        const std::string_view before = trimmed(m_repaired.text);
        const std::string_view after = m_rest.substr(std::min(m_rest.find_first_not_of(' ', length), m_rest.size()));
        const std::string_view afterName(std::ranges::find_if_not(after, isWordCharacter), after.end());
        const auto startsWithAny = [](std::string_view text, std::string_view marks) {
            return !text.empty() && contains(marks, text.substr(0, 1));
        };
        return startsWithAny(after, ");],") || (!before.empty() && contains(";}", before.substr(before.size() - 1)) &&
                                                afterName.size() < after.size() && startsWithAny(afterName, ");"));
    }

    bool substitute() {
        return std::ranges::any_of(substitutions, [&](const Substitution& substitution) {
            const size_t length = lengthOfAny(m_rest, substitution.damaged);
            if (length > 0)
                replace(length, substitution.plain == "-" && wasDecrement(length) ? "--" : substitution.plain,
                        substitution.what);
            return length > 0;
        });
    }

    RepairedText& m_repaired;
    const std::string m_source;
    std::string_view m_rest;
    std::set<std::string, std::less<>> m_names;
    int m_line = 1;
};
} // namespace

void repairCharacters(RepairedText& repaired) {
    CharacterRepair(repaired).run();
}
} // namespace wb
