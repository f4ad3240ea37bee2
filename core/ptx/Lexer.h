#pragma once
#include <string>

namespace wb::ptx {
/// Cuts PTX into words (names, numbers, directives, whole opcodes), strings and single punctuation marks.
class Lexer {
public:
    explicit Lexer(std::string_view text) : m_rest(text) { advance(); }

    /// Empty at the end of the text.
    std::string_view peek() const { return m_token; }
    int line() const { return m_line; }

    std::string_view take() {
        const std::string_view token = m_token;
        advance();
        return token;
    }

    bool accept(std::string_view token) {
        if (m_token != token)
            return false;
        advance();
        return true;
    }

private:
    void advance();
    void skipBlanks();
    void skip(size_t length);

    std::string_view m_rest;
    std::string_view m_token;
    int m_line = 1;
};

/// The text of a string token.
std::string unquoted(std::string_view literal);
} // namespace wb::ptx
