#pragma once
#include "core/paste/Repair.h"

namespace wb {
/// Damaged code cannot go through a real lexer, so repair has its own: one that never fails and loses no byte.
struct Piece {
    enum Kind { Word, Mark, Space, Newline, Literal, Comment };
    Kind kind = Mark;
    std::string text;
    int line = 0;
};

/// The length of the comment or the well-formed literal that starts `text`, or 0.
size_t protectedLength(std::string_view text, bool followsDigit);
std::vector<Piece> piecesOf(std::string_view text);
/// All but the spaces, line breaks and comments.
std::vector<Piece*> codeAmong(std::vector<Piece>& pieces);
std::string textOf(const std::vector<Piece>& pieces);

/// The stages of repairPaste, in their order.
void removeLineNumbers(RepairedText& repaired);
void removeFences(RepairedText& repaired);
void repairCharacters(RepairedText& repaired);
void restoreEatenMarks(RepairedText& repaired);
} // namespace wb
