// Answers the editor's questions about a place in the text.
#include "core/compile/Compiler.h"
#include "core/source/Translation.h"
#include "core/support/Text.h"

#include <set>

namespace wb {
namespace {
std::vector<std::string> completionsAt(const Translation& translation, const AssistRequest& request) {
    const std::string& text = translation.files()[0].text;
    CXUnsavedFile unsaved{request.source.path.c_str(), text.data(), text.size()};
    CXCodeCompleteResults* results =
        clang_codeCompleteAt(translation.unit(), unsaved.Filename, unsigned(request.line), unsigned(request.column),
                             &unsaved, 1, CXCodeComplete_IncludeMacros);
    std::set<std::string> names;
    for (const CXCompletionResult& result :
         results ? std::span(results->Results, results->NumResults) : std::span<CXCompletionResult>())
        for (unsigned chunk = 0; chunk < clang_getNumCompletionChunks(result.CompletionString); ++chunk) {
            if (clang_getCompletionChunkKind(result.CompletionString, chunk) != CXCompletionChunk_TypedText)
                continue;
            const std::string name = take(clang_getCompletionChunkText(result.CompletionString, chunk));
            const bool isInternal =
                name.starts_with("WARPBENCH") ||
                (name.starts_with('_') && (result.CursorKind == CXCursor_NotImplemented || name != lowered(name)));
            const bool isImplicit = result.CursorKind == CXCursor_Destructor || name.starts_with("operator") ||
                                    (result.CursorKind == CXCursor_StructDecl &&
                                     contains(lineOf(text, request.line).substr(0, size_t(request.column) - 1), "."));
            if (!isInternal && !isImplicit)
                names.insert(name);
        }
    clang_disposeCodeCompleteResults(results);
    return {names.begin(), names.end()};
}

std::string declarationOf(CXCursor cursor) {
    const std::string type = take(
        clang_getTypeSpelling(isFunction(cursor) ? clang_getCursorResultType(cursor) : clang_getCursorType(cursor)));
    if (!isFunction(cursor))
        return type == nameOf(cursor) ? type : type + " " + nameOf(cursor);
    std::vector<std::string> parameters;
    for (const CXCursor& child : childrenOf(cursor))
        if (child.kind == CXCursor_ParmDecl)
            parameters.push_back(replaced(declarationOf(child), " * ", "* "));
    return fmt::format("{} {}({})", type, nameOf(cursor), joined(parameters, ", "));
}

// Half-typed code has no proper references, so a name is also looked for among the declarations at the top.
std::vector<CXCursor> declarationsAt(const Translation& translation, const AssistRequest& request) {
    const UserFile& file = translation.files()[0];
    const CXSourceLocation place =
        clang_getLocation(translation.unit(), file.handle, unsigned(request.line), unsigned(request.column));
    unsigned offset = 0;
    clang_getFileLocation(place, nullptr, nullptr, nullptr, &offset);
    const auto token = std::ranges::upper_bound(file.code, offset, {}, &Token::end);
    if (token == file.code.end() || token->offset > offset || !token->isWord)
        return {};
    const CXCursor referenced = clang_getCursorReferenced(clang_getCursor(translation.unit(), place));
    if (!clang_Cursor_isNull(referenced) && nameOf(referenced) == token->text && !isFunction(referenced) &&
        referenced.kind != CXCursor_OverloadedDeclRef)
        return {referenced};
    std::vector<CXCursor> named = childrenOf(clang_getTranslationUnitCursor(translation.unit()));
    std::erase_if(named, [&](const CXCursor& cursor) {
        return !clang_isDeclaration(cursor.kind) || nameOf(cursor) != token->text;
    });
    return named.empty() && nameOf(referenced) == token->text ? std::vector{referenced} : named;
}
} // namespace

Result<Assistance> assist(const AssistRequest& request) {
    WB_TRY(translation, Translation::parse(request.source, request.options));
    Assistance assistance;
    if (request.kind == AssistRequest::Kind::Complete) {
        assistance.completions = completionsAt(*translation, request);
        return assistance;
    }
    for (const CXCursor& cursor : declarationsAt(*translation, request)) {
        const std::string signature =
            cursor.kind == CXCursor_MacroDefinition ? "#define " + nameOf(cursor) : declarationOf(cursor);
        if (std::ranges::count(assistance.signatures, signature) == 0)
            assistance.signatures.push_back(signature);
        if (assistance.comment.empty())
            assistance.comment = take(clang_Cursor_getBriefCommentText(cursor));
        if (assistance.definition.line == 0 || clang_isCursorDefinition(cursor))
            assistance.definition = translation->locationOf(cursor);
    }
    return assistance;
}
} // namespace wb
