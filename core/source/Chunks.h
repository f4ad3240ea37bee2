#pragma once
#include "core/source/Translation.h"

namespace wb {
/// One declaration at namespace scope. Chunks are cut by their brackets, so they are right even where libclang could
/// make no sense of the code.
struct Chunk {
    const UserFile* file = nullptr;
    Tokens tokens;
    std::vector<CXCursor> cursors;
    bool hasErrors = false;
};

std::vector<Chunk> chunksOf(const Translation& translation);
/// The functions in a declaration: itself, or the members and friends of a class.
std::vector<CXCursor> functionsIn(CXCursor cursor);
/// The tokens of a function, from its template header to its closing brace or semicolon.
Tokens wholeFunction(const Chunk& chunk, const Translation& translation, CXCursor function);
bool hasDeviceKeyword(Tokens tokens);
/// Overwrites tokens with spaces. Line breaks stay, so every line and column keeps its place.
void blank(std::string& text, Tokens tokens);
} // namespace wb
