#include "core/paste/Pieces.h"

#include "core/support/Text.h"

#include <algorithm>

namespace wb {
size_t protectedLength(std::string_view text, bool followsDigit) {
    const auto through = [&](std::string_view end, size_t from) {
        return std::min(text.find(end, from), text.size() - end.size()) + end.size();
    };
    if (text.starts_with("//"))
        return std::min(text.find('\n'), text.size());
    if (text.starts_with("/*"))
        return through("*/", 2);
    if (const size_t open = text.starts_with("R\"") ? text.substr(0, 19).find('(') : std::string_view::npos;
        open != std::string_view::npos)
        return through(std::string(")").append(text.substr(2, open - 2)) + '"', open);
    if (!text.starts_with('"') && (!text.starts_with('\'') || followsDigit))
        return 0;
    for (size_t at = 1; at < text.size() && text[at] != '\n'; ++at) {
        if (text[at] == text[0])
            return at + 1;
        if (text[at] == '\\')
            at += text.substr(at + 1).starts_with("\r\n") ? 2 : 1;
    }
    return 0;
}

std::vector<Piece> piecesOf(std::string_view text) {
    std::vector<Piece> pieces;
    for (int line = 1; !text.empty();) {
        const bool followsDigit = !pieces.empty() && pieces.back().kind == Piece::Word && pieces.back().text[0] <= '9';
        size_t length = protectedLength(text, followsDigit);
        Piece::Kind kind = text[0] == '/' ? Piece::Comment : Piece::Literal;
        if (length == 0) {
            kind = isWordCharacter(text[0])               ? Piece::Word
                   : text[0] == '\n'                      ? Piece::Newline
                   : contains(" \t\r", text.substr(0, 1)) ? Piece::Space
                                                          : Piece::Mark;
            length = kind == Piece::Word    ? size_t(std::ranges::find_if_not(text, isWordCharacter) - text.begin())
                     : kind == Piece::Space ? text.find_first_not_of(" \t\r")
                                            : 1;
        }
        pieces.push_back({kind, std::string(text.substr(0, length)), line});
        line += int(std::ranges::count(pieces.back().text, '\n'));
        text.remove_prefix(pieces.back().text.size());
    }
    return pieces;
}

std::vector<Piece*> codeAmong(std::vector<Piece>& pieces) {
    std::vector<Piece*> code;
    for (Piece& piece : pieces)
        if (piece.kind == Piece::Word || piece.kind == Piece::Mark || piece.kind == Piece::Literal)
            code.push_back(&piece);
    return code;
}

std::string textOf(const std::vector<Piece>& pieces) {
    std::string text;
    for (const Piece& piece : pieces)
        text += piece.text;
    return text;
}
} // namespace wb
