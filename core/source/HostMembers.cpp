#include "core/source/HostMembers.h"

#include "core/support/Text.h"

namespace wb {
namespace {
struct Function {
    Tokens tokens;
    size_t parameters = 0;

    Tokens head() const { return tokens.first(parameters); }
};

void collectFunctions(Tokens declaration, std::vector<Function>& functions) {
    if (const std::optional<size_t> parameters = parameterListOf(declaration))
        functions.push_back({declaration, *parameters});
    for (const Tokens member : membersOf(declaration))
        collectFunctions(member, functions);
}

std::vector<Function> hostFunctionsOf(const ParsedSource& source, const Chunk& chunk) {
    std::vector<Function> functions;
    collectFunctions(chunk.tokens, functions);
    std::erase_if(functions, [&](const Function& function) {
        const bool isMacroUse = source.macros.find(function.head().back().text) != nullptr;
        return isMacroUse || hasDeviceKeyword(source.macros.expanded(*chunk.file, function.head()));
    });
    return functions;
}

// It begins at the braces, or at a constructor's initializers.
Tokens bodyOf(const Function& function) {
    const Tokens rest = function.tokens.subspan(closingBracket(function.tokens, function.parameters));
    return {std::ranges::find_if(rest, [](const Token& token) { return token == "{" || token == ":"; }), rest.end()};
}
} // namespace

std::vector<HostMember> hostMembersOf(const ParsedSource& source, const Chunk& chunk) {
    std::vector<HostMember> members;
    if (parameterListOf(chunk.tokens))
        return members;
    for (const Function& function : hostFunctionsOf(source, chunk)) {
        const Tokens body = bodyOf(function);
        const Tokens declaration(function.tokens.begin(), body.begin());
        const bool isImplicit = declaration.size() > 3 && declaration[declaration.size() - 3] == "=" &&
                                declaration[declaration.size() - 2] != "0";
        if (isImplicit || containsToken(function.head(), "constexpr"))
            continue;
        const bool needsHostTypes = std::ranges::any_of(chunk.errors, [&](uint32_t offset) {
            return offset >= declaration[0].offset && offset < declaration.back().end();
        });
        const bool isEmpty = !body.empty() && body[0] == "{" && closingBracket(body, 0) == 1;
        members.push_back(
            {.tokens = function.tokens,
             .name = function.head().back().text,
             .specifiers = templateHeaderLength(function.tokens),
             .removed = needsHostTypes || containsToken(function.head(), "friend") ? function.tokens
                        : isEmpty                                                  ? Tokens()
                                                                                   : body,
             .isVirtual = containsToken(declaration, "virtual") || containsToken(declaration, "override")});
    }
    return members;
}

std::vector<const Token*> hostConstexprWordsOf(const ParsedSource& source, const Chunk& chunk) {
    std::vector<const Token*> words;
    for (const Function& function : hostFunctionsOf(source, chunk)) {
        const Tokens head = function.head();
        // `constexpr Point origin(0, 0);` is a variable
        const bool isDefined = !bodyOf(function).empty() || containsToken(function.tokens, "default");
        if (const auto word = std::ranges::find(head, "constexpr", &Token::text); word != head.end() && isDefined)
            words.push_back(&*word);
    }
    return words;
}
} // namespace wb
