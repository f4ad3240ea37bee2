#include "core/source/Chunks.h"

#include "core/support/Text.h"

namespace wb {
namespace {
// The length of `namespace a::b {`, `extern "C" {` or `}` at the front; 0 for anything else.
size_t scopeMarkLength(Tokens tokens) {
    if (tokens[0] == "}")
        return 1;
    if (tokens.size() > 2 && tokens[0] == "extern" && tokens[1].text.starts_with('"') && tokens[2] == "{")
        return 3;
    size_t at = tokens[0] == "inline" ? 1 : 0;
    if (at >= tokens.size() || tokens[at] != "namespace")
        return 0;
    while (at < tokens.size() && (tokens[at].isWord || tokens[at] == "::"))
        ++at;
    return at < tokens.size() && tokens[at] == "{" ? at + 1 : 0;
}

// A declaration ends with a semicolon, or with the braces of a function's body.
size_t declarationLength(Tokens tokens) {
    bool hasParameters = false;
    bool isInitialized = false;
    for (size_t at = 0; at < tokens.size(); ++at) {
        const std::string_view before = at > 0 ? tokens[at - 1].text : "";
        if (tokens[at] == ";")
            return at + 1;
        if (tokens[at] == "}")
            return at;
        if (tokens[at] == "(") {
            hasParameters |= !isOneOf(before, "__align__ alignas __attribute__ decltype __declspec");
            at = closingBracket(tokens, at);
        } else if (tokens[at] == "{") {
            at = closingBracket(tokens, at);
            if (hasParameters && !isInitialized && (at + 1 == tokens.size() || !isOneOf(tokens[at + 1].text, "{ , ;")))
                return at + 1;
        } else if (tokens[at] == "=") {
            isInitialized |= before != "operator" && tokens[0] != "template";
        }
    }
    return tokens.size();
}
} // namespace

std::vector<Chunk> chunksOf(const Translation& translation) {
    std::vector<Chunk> chunks;
    std::map<std::pair<const UserFile*, uint32_t>, size_t> byEnd;
    for (const UserFile& file : translation.files())
        for (Tokens rest = file.code; !rest.empty();) {
            const size_t mark = scopeMarkLength(rest);
            const size_t length = mark > 0 ? mark : declarationLength(rest);
            if (mark == 0) {
                byEnd[{&file, rest[length - 1].end()}] = chunks.size();
                chunks.push_back({&file, rest.first(length)});
            }
            rest = rest.subspan(length);
        }
    const auto chunkAt = [&](const UserFile* file, uint32_t offset) -> Chunk* {
        const auto found = byEnd.upper_bound({file, offset});
        Chunk* chunk = found != byEnd.end() ? &chunks[found->second] : nullptr;
        return chunk && chunk->file == file && chunk->tokens[0].offset <= offset ? chunk : nullptr;
    };
    for (const CXCursor& cursor : translation.declarations()) {
        const Extent extent = translation.extentOf(cursor);
        if (Chunk* chunk = chunkAt(extent.file, extent.begin))
            chunk->cursors.push_back(cursor);
    }
    for (unsigned index = 0, count = clang_getNumDiagnostics(translation.unit()); index < count; ++index) {
        CXDiagnostic diagnostic = clang_getDiagnostic(translation.unit(), index);
        CXFile handle = nullptr;
        unsigned offset = 0;
        clang_getExpansionLocation(clang_getDiagnosticLocation(diagnostic), &handle, nullptr, nullptr, &offset);
        if (Chunk* chunk = handle ? chunkAt(translation.fileOf(handle), offset) : nullptr)
            chunk->hasErrors = true;
        clang_disposeDiagnostic(diagnostic);
    }
    return chunks;
}

std::vector<CXCursor> functionsIn(CXCursor cursor) {
    if (isFunction(cursor))
        return {cursor};
    constexpr std::array holders{CXCursor_StructDecl,
                                 CXCursor_ClassDecl,
                                 CXCursor_UnionDecl,
                                 CXCursor_ClassTemplate,
                                 CXCursor_ClassTemplatePartialSpecialization,
                                 CXCursor_FriendDecl};
    std::vector<CXCursor> functions;
    if (std::ranges::count(holders, cursor.kind) > 0)
        for (const CXCursor& member : childrenOf(cursor))
            std::ranges::copy(functionsIn(member), std::back_inserter(functions));
    return functions;
}

Tokens wholeFunction(const Chunk& chunk, const Translation& translation, CXCursor function) {
    const Tokens own = translation.tokensOf(function);
    if (own.empty() || own.data() < chunk.tokens.data() || own.data() >= chunk.tokens.data() + chunk.tokens.size())
        return {};
    auto first = size_t(own.data() - chunk.tokens.data());
    // Clang's extent leaves out whatever it did not understand, such as an unknown return type.
    const bool isMember = !isFunction(chunk.cursors[0]) || first > 0;
    while (isMember && first > 0 && !isOneOf(chunk.tokens[first - 1].text, "; { } : )"))
        --first;
    const Tokens rest = chunk.tokens.subspan(first);
    return rest.first(declarationLength(rest));
}

bool hasDeviceKeyword(Tokens tokens) {
    return std::ranges::any_of(tokens, [](const Token& token) {
        return token.text.starts_with("__") &&
               isOneOf(token.text, "__global__ __device__ __constant__ __shared__ __managed__");
    });
}

void blank(std::string& text, Tokens tokens) {
    for (const Token& token : tokens)
        std::replace_if(
            text.begin() + token.offset, text.begin() + token.end(),
            [](char character) { return character != '\n' && character != '\r'; }, ' ');
}
} // namespace wb
