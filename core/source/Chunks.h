#pragma once
#include "core/source/Macros.h"

namespace wb {
/// One declaration at namespace scope. Chunks are cut by their brackets, so they are right even where libclang could
/// make no sense of the code.
struct Chunk {
    const UserFile* file = nullptr;
    Tokens tokens;
    std::vector<CXCursor> cursors;
    std::vector<uint32_t> errors; ///< The offsets at which libclang complained.
    bool isUnclosed = false;      ///< Its braces are still open where the next kernel begins.
};

/// A source, cut into its declarations.
struct ParsedSource {
    const Translation& translation;
    Macros macros;
    std::vector<Chunk> chunks;

    explicit ParsedSource(const Translation& parsed);
    const Chunk* chunkOf(CXCursor declaration) const;
};

/// The number of tokens in the declaration at the front: up to a semicolon, or to the end of a function's body.
size_t declarationLength(Tokens tokens);
/// The number of tokens in any `template <...>` at the front.
size_t templateHeaderLength(Tokens tokens);
/// Where the parameters of a function's declaration open. Nothing for any other declaration.
std::optional<size_t> parameterListOf(Tokens declaration);
/// The declarations between the braces of a class. None for any other declaration.
std::vector<Tokens> membersOf(Tokens declaration);

/// The functions in a declaration: itself, or the members and friends of a class.
std::vector<CXCursor> functionsIn(CXCursor cursor);
/// The tokens of a function, from its template header to its closing brace or semicolon.
Tokens wholeFunction(const Chunk& chunk, const Translation& translation, CXCursor function);
bool hasDeviceKeyword(Tokens tokens);
/// Overwrites tokens with spaces. Line breaks stay, so every line and column keeps its place.
void blank(std::string& text, Tokens tokens);
/// The same, with the pragmas among them, which would be left with no statement to apply to.
void blankCode(std::string& text, const UserFile& file, Tokens tokens);
} // namespace wb
