#include "core/ptx/Lexer.h"

#include "core/support/Text.h"

#include <algorithm>
#include <array>

namespace wb::ptx {
namespace {
constexpr auto wordCharacters = [] {
    std::array<bool, 256> table{};
    for (const char character : std::string_view("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$%."))
        table[uint8_t(character)] = true;
    return table;
}();

size_t wordLength(std::string_view text) {
    size_t length = 0;
    while (length < text.size()) {
        if (wordCharacters[static_cast<unsigned char>(text[length])])
            ++length;
        else if (text[length] == ':' && length > 0 && text.substr(length).starts_with("::"))
            length += 2;
        else
            break;
    }
    return length;
}
} // namespace

// PTX writes "\303\251" for bytes outside ASCII.
std::string unquoted(std::string_view literal) {
    std::string text;
    for (size_t at = 1; at + 1 < literal.size(); ++at) {
        const auto octal = literal[at] == '\\' ? parseNumber<int>(literal.substr(at + 1, 3), 8) : std::nullopt;
        at += octal ? 3 : size_t(literal[at] == '\\');
        text += octal ? char(*octal) : literal[at];
    }
    return text;
}

void Lexer::skip(size_t length) {
    length = std::min(length, m_rest.size());
    m_line += int(std::ranges::count(m_rest.substr(0, length), '\n'));
    m_rest.remove_prefix(length);
}

void Lexer::skipBlanks() {
    while (!m_rest.empty()) {
        const char first = m_rest.front();
        if (first == ' ' || first == '\t' || first == '\n' || first == '\r') {
            m_line += int(first == '\n');
            m_rest.remove_prefix(1);
        } else if (first == '/' && m_rest.starts_with("//")) {
            skip(m_rest.find('\n'));
        } else if (first == '/' && m_rest.starts_with("/*")) {
            skip(std::min(m_rest.find("*/", 2), m_rest.size()) + 2);
        } else {
            break;
        }
    }
}

void Lexer::advance() {
    skipBlanks();
    size_t length = std::max<size_t>(wordLength(m_rest), 1);
    if (m_rest.starts_with('"'))
        for (bool closed = false; length < m_rest.size() && !closed; length += m_rest[length] == '\\' ? 2 : 1)
            closed = m_rest[length] == '"';
    m_token = m_rest.substr(0, length);
    m_rest.remove_prefix(m_token.size());
}
} // namespace wb::ptx
