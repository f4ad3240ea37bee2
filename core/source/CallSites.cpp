#include "core/source/CallSites.h"

#include "core/source/Types.h"
#include "core/support/Text.h"

namespace wb {
namespace {
// Of `(void**)&a->b, size`, that is "a->b".
void describeTarget(const Translation& translation, const Chunk& chunk, Tokens arguments, CallSite& call) {
    Tokens target(arguments.begin(), std::ranges::find(arguments, ",", &Token::text));
    if (const auto address = std::ranges::find(target, "&", &Token::text); address != target.end())
        target = {address + 1, target.end()};
    while (!target.empty() && (target.front() == "(" || target.back() == ")"))
        target =
            target.front() == "("
                ? target.subspan(std::ranges::count(target, "*", &Token::text) > 0 ? closingBracket(target, 0) + 1 : 1)
                : target.first(target.size() - 1);
    call.variable = replaced(spelled(target), " ", "");
    const auto last = std::ranges::find(target, "[", &Token::text);
    if (last == target.begin())
        return;
    std::vector<CXCursor> candidates = translation.declarations();
    for (const CXCursor& cursor : chunk.cursors)
        std::ranges::copy(descendantsOf(cursor, CXCursor_VarDecl), std::back_inserter(candidates));
    for (const CXCursor& candidate : candidates)
        if (CXType type = clang_getCursorType(candidate); candidate.kind == CXCursor_VarDecl &&
                                                          nameOf(candidate) == (last - 1)->text &&
                                                          !clang_isInvalidDeclaration(candidate)) {
            peelExtents(type);
            if (const auto element =
                    type.kind == CXType_Pointer ? elementTypeOf(clang_getPointeeType(type)) : badInput(""))
                call.element = *element;
        }
}

// A cast to void drops it too, and so does the `if (...)` before a statement.
bool dropsResult(Tokens tokens, size_t name) {
    const size_t close = closingBracket(tokens, name + 1);
    return isOneOf(tokens[name - 1].text, "; { } ) else") && close + 1 < tokens.size() && tokens[close + 1] == ";";
}

// Thrust's `device_vector<float> name(...)` allocates too.
std::optional<CallSite> vectorDeclaredAt(const Translation& translation, const Chunk& chunk, size_t at) {
    static const std::map<std::string, Scalar> scalars{{"float", Scalar::F32},
                                                       {"double", Scalar::F64},
                                                       {"int", Scalar::I32},
                                                       {"unsigned", Scalar::U32},
                                                       {"unsigned int", Scalar::U32}};
    const Tokens tokens = chunk.tokens;
    const std::optional<size_t> close =
        tokens[at] == "device_vector" && tokens[at + 1] == "<" ? closingAngle(tokens, at + 1) : std::nullopt;
    if (!close || *close + 2 >= tokens.size() || !tokens[*close + 1].isWord ||
        !isOneOf(tokens[*close + 2].text, "( { ="))
        return std::nullopt;
    CallSite call{.location = translation.locationAt(*chunk.file, tokens[*close + 1].offset), .function = "cudaMalloc"};
    call.variable = tokens[*close + 1].text;
    if (const auto scalar = scalars.find(spelled(tokens.subspan(at + 2, *close - at - 2))); scalar != scalars.end())
        call.element = ElementType::of(scalar->second);
    return call;
}
} // namespace

std::string spelled(Tokens tokens) {
    std::string text;
    for (size_t at = 0; at < tokens.size(); ++at)
        text.append(at > 0 && tokens[at].offset > tokens[at - 1].end() ? " " : "").append(tokens[at].text);
    return text;
}

std::vector<CallSite> callSitesIn(const ParsedSource& source) {
    std::vector<CallSite> calls;
    for (const Chunk& chunk : source.chunks) {
        const Tokens tokens = chunk.tokens;
        for (size_t at = 1; at + 2 < tokens.size(); ++at) {
            if (std::optional<CallSite> vector = vectorDeclaredAt(source.translation, chunk, at))
                calls.push_back(std::move(*vector));
            if (!tokens[at].text.starts_with("cu") || tokens[at + 1] != "(")
                continue;
            CallSite call{.location = source.translation.locationAt(*chunk.file, tokens[at].offset),
                          .function = std::string(tokens[at].text),
                          .dropsResult = dropsResult(tokens, at)};
            const size_t close = closingBracket(tokens, at + 1);
            if (call.function.starts_with("cudaMalloc") || call.function == "cudaHostAlloc")
                describeTarget(source.translation, chunk, tokens.subspan(at + 2, close - std::min(close, at + 2)),
                               call);
            calls.push_back(std::move(call));
        }
    }
    return calls;
}
} // namespace wb
