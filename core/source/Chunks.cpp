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

bool isAttribute(const Token& token) {
    return isOneOf(token.text, "__align__ alignas __attribute__ decltype __declspec __launch_bounds__ __cluster_dims__ "
                               "__maxnreg__ noexcept");
}

bool startsLine(const UserFile& file, Tokens tokens, size_t at) {
    return std::string_view(file.text).substr(0, tokens[at].offset).find('\n', tokens[at - 1].end()) !=
           std::string_view::npos;
}

struct MacroUse {
    size_t length = 0; ///< 0 unless it stands alone, with no semicolon.
    bool isScopeMark = false;
};

// A macro that writes whole declarations. For one from an absent header, a line break after it must tell.
MacroUse macroUseAt(const UserFile& file, Tokens tokens, const Macros& macros) {
    const Macros::Definition* macro = macros.find(tokens[0].text, &file, tokens[0].offset);
    const bool hasList = tokens.size() > 1 && tokens[1] == "(" && (!macro || macro->takesArguments);
    const size_t length = hasList ? closingBracket(tokens, 1) + 1 : 1;
    if (length < tokens.size() && tokens[length] == ";")
        return {};
    if (!macro) {
        const bool isShouted = tokens[0].isWord && std::ranges::none_of(tokens[0].text, islower);
        const bool standsAlone = length < tokens.size() && tokens[length].isWord && startsLine(file, tokens, length);
        return {hasList && isShouted && standsAlone ? length : 0};
    }
    const std::vector<Token> written = macros.expanded(file, tokens.first(length));
    if (written.empty())
        return {};
    if (scopeMarkLength(written) > 0)
        return {.length = length, .isScopeMark = true};
    return {written.back() == "}" || written.back() == ";" ? length : 0};
}

// No kernel is declared inside a function or a bracket, so one that seems to be shows where the next chunk begins.
std::optional<size_t> kernelWithin(const UserFile& file, Tokens declaration) {
    const auto body = std::ranges::find(declaration, "{", &Token::text);
    auto at = size_t(std::ranges::find(body, declaration.end(), "__global__", &Token::text) - declaration.begin());
    if (at == declaration.size() || !parameterListOf(declaration))
        return std::nullopt;
    while (!isOneOf(declaration[at - 1].text, "; { }") &&
           (!startsLine(file, declaration, at) || declaration[at - 1] == ">"))
        --at;
    return at;
}

void cutIntoChunks(const UserFile& file, const Macros& macros, std::vector<Chunk>& chunks) {
    for (Tokens rest = file.code; !rest.empty();) {
        size_t length = scopeMarkLength(rest);
        if (length == 0) {
            const MacroUse use = macroUseAt(file, rest, macros);
            const Tokens declaration = rest.first(use.length > 0 ? use.length : declarationLength(rest));
            const std::optional<size_t> nextKernel = kernelWithin(file, declaration);
            length = nextKernel.value_or(declaration.size());
            if (!use.isScopeMark)
                chunks.push_back({.file = &file, .tokens = rest.first(length), .isUnclosed = nextKernel.has_value()});
        }
        rest = rest.subspan(length);
    }
}
} // namespace

size_t templateHeaderLength(Tokens tokens) {
    size_t length = 0;
    while (length + 1 < tokens.size() && tokens[length] == "template" && tokens[length + 1] == "<")
        length = closingAngle(tokens, length + 1).value_or(length + 1) + 1;
    return length;
}

size_t declarationLength(Tokens tokens) {
    bool hasParameters = false;
    bool isInitialized = false;
    bool isOperator = false;
    for (size_t at = templateHeaderLength(tokens); at < tokens.size(); ++at) {
        isOperator |= tokens[at] == "operator";
        if (tokens[at] == ";")
            return at + 1;
        if (tokens[at] == "}")
            return at;
        if (tokens[at] == "(") {
            hasParameters |= at == 0 || !isAttribute(tokens[at - 1]);
            at = closingBracket(tokens, at);
        } else if (tokens[at] == "{") {
            at = closingBracket(tokens, at);
            if (hasParameters && !isInitialized && (at + 1 == tokens.size() || !isOneOf(tokens[at + 1].text, "{ , ;")))
                return at + 1;
        } else if (tokens[at] == "=") {
            isInitialized |= !isOperator;
        }
    }
    return tokens.size();
}

std::optional<size_t> parameterListOf(Tokens declaration) {
    bool isOperator = false;
    for (size_t at = templateHeaderLength(declaration); at < declaration.size(); ++at) {
        const Token& token = declaration[at];
        isOperator |= token == "operator";
        if (token == "(" && at > 0 && (isAttribute(declaration[at - 1]) || declaration[at - 1] == "operator"))
            at = closingBracket(declaration, at);
        else if (token == "(") // a pointer to a function is a variable
            return at > 0 && at + 1 < declaration.size() && declaration[at + 1] != "*" ? std::optional(at)
                                                                                       : std::nullopt;
        else if (token == "<" && !isOperator)
            at = closingAngle(declaration, at).value_or(at);
        else if (!isOperator && isOneOf(token.text, "= { ; typedef using static_assert"))
            break;
    }
    return std::nullopt;
}

std::vector<Tokens> membersOf(Tokens declaration) {
    const Tokens head(declaration.begin() + ptrdiff_t(templateHeaderLength(declaration)),
                      std::ranges::find(declaration, "{", &Token::text));
    const auto open = size_t(head.end() - declaration.begin());
    const bool isClass =
        open < declaration.size() && open > templateHeaderLength(declaration) && !parameterListOf(declaration) &&
        !containsToken(head, "=") && !containsToken(head, "enum") &&
        std::ranges::any_of(head, [](const Token& token) { return isOneOf(token.text, "struct class union"); });
    std::vector<Tokens> members;
    if (!isClass)
        return members;
    for (Tokens rest = declaration.first(closingBracket(declaration, open) + 1).subspan(open + 1); !rest.empty();) {
        const bool isLabel = rest.size() > 1 && rest[1] == ":";
        const size_t length = isLabel ? 2 : std::max<size_t>(declarationLength(rest), 1);
        if (!isLabel)
            members.push_back(rest.first(length));
        rest = rest.subspan(length);
    }
    return members;
}

ParsedSource::ParsedSource(const Translation& parsed) : translation(parsed), macros(parsed) {
    for (const UserFile& file : translation.files())
        cutIntoChunks(file, macros, chunks);
    std::map<std::pair<const UserFile*, uint32_t>, Chunk*> byEnd;
    for (Chunk& chunk : chunks)
        byEnd[{chunk.file, chunk.tokens.back().end()}] = &chunk;
    const auto chunkAt = [&](const UserFile* file, uint32_t offset) -> Chunk* {
        const auto found = byEnd.upper_bound({file, offset});
        Chunk* chunk = found != byEnd.end() ? found->second : nullptr;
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
            chunk->errors.push_back(offset);
        clang_disposeDiagnostic(diagnostic);
    }
}

const Chunk* ParsedSource::chunkOf(CXCursor declaration) const {
    const auto found = std::ranges::find_if(chunks, [&](const Chunk& chunk) {
        return std::ranges::any_of(
            chunk.cursors, [&](const CXCursor& cursor) { return clang_equalCursors(cursor, declaration) != 0; });
    });
    return found != chunks.end() ? &*found : nullptr;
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

void blankCode(std::string& text, const UserFile& file, Tokens tokens) {
    if (tokens.empty())
        return;
    blank(text, tokens);
    const auto offsetOf = [](const std::vector<Token>& directive) { return directive[0].offset; };
    for (auto directive = std::ranges::lower_bound(file.directives, tokens[0].offset, {}, offsetOf);
         directive != file.directives.end() && offsetOf(*directive) < tokens.back().offset; ++directive)
        if (directive->size() > 1 && (*directive)[1] == "pragma")
            blank(text, *directive);
}
} // namespace wb
