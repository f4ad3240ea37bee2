#include "core/source/SourceHints.h"

#include "core/source/Types.h"
#include "core/support/Text.h"

#include <re2/re2.h>

namespace wb {
namespace {
constexpr std::string_view probePrefix = "warpbench_value_";

void addTemplateArguments(const KernelChoice& kernel, Numbers& constants) {
    const std::string_view expression = kernel.expression;
    const size_t open = expression.find('<');
    if (!kernel.isTemplate || open == std::string::npos)
        return;
    const auto given = splitOutsideBrackets(expression.substr(open + 1, expression.rfind('>') - open - 1), ',');
    size_t index = 0;
    for (const CXCursor& parameter : childrenOf(kernel.declaration)) {
        if (parameter.kind == CXCursor_NonTypeTemplateParameter && index < given.size()) {
            const std::string text(given[index]);
            if (const auto value = constants.contains(text) ? constants[text] : parseLiteral(text))
                constants[nameOf(parameter)] = double(*value);
        }
        index += size_t(parameter.kind == CXCursor_NonTypeTemplateParameter ||
                        parameter.kind == CXCursor_TemplateTypeParameter);
    }
}

// By tokens, since the extents of an array in a template are not known to Clang.
Shape extentsAfter(Tokens tokens, const std::string& name, const Numbers& constants) {
    Shape extents;
    auto at = size_t(std::ranges::find(tokens, name, &Token::text) - tokens.begin()) + 1;
    for (; at + 1 < tokens.size() && tokens[at] == "["; at = closingBracket(tokens, at) + 1) {
        const auto constant = constants.find(std::string(tokens[at + 1].text));
        extents.push_back(
            uint64_t(constant != constants.end() ? constant->second : parseLiteral(tokens[at + 1].text).value_or(0)));
    }
    return std::ranges::count(extents, 0) == 0 ? extents : Shape();
}

} // namespace

std::string constantProbes(const Translation& translation, const Words& names) {
    std::string probes;
    for (const CXCursor& cursor : childrenOf(clang_getTranslationUnitCursor(translation.unit()))) {
        if (cursor.kind != CXCursor_MacroDefinition || clang_Cursor_isMacroFunctionLike(cursor) ||
            clang_Location_isInSystemHeader(clang_getCursorLocation(cursor)))
            continue;
        if (const std::string name = nameOf(cursor); names.contains(name) && !name.starts_with("__"))
            probes += fmt::format("namespace {{ const double {}{} = ({}); }}\n", probePrefix, name, name);
    }
    return probes;
}

Numbers constantsOf(const Translation& translation, const KernelChoice& kernel, const Words& usedNames,
                    const Translation* probed) {
    Numbers constants;
    if (probed)
        for (const CXCursor& cursor : probed->declarations())
            if (const std::string name = nameOf(cursor); name.starts_with(probePrefix))
                if (const auto value = constantValueOf(cursor))
                    constants[name.substr(probePrefix.size())] = *value;
    std::vector<CXCursor> candidates = descendantsOf(kernel.declaration, CXCursor_VarDecl);
    std::ranges::copy(translation.declarations(), std::back_inserter(candidates));
    for (const CXCursor& cursor : candidates)
        if (cursor.kind == CXCursor_VarDecl && clang_isConstQualifiedType(clang_getCursorType(cursor)) &&
            usedNames.contains(nameOf(cursor)))
            if (const auto value = constantValueOf(cursor))
                constants[nameOf(cursor)] = *value;
    addTemplateArguments(kernel, constants);
    return constants;
}

std::vector<Argument> sharedVariablesOf(const Translation& translation, CXCursor kernel, const Numbers& constants) {
    std::vector<CXCursor> variables = descendantsOf(kernel, CXCursor_VarDecl);
    std::ranges::copy(translation.declarations(), std::back_inserter(variables));
    std::vector<Argument> shared;
    for (const CXCursor& variable : variables) {
        if (!hasChild(variable, CXCursor_CUDASharedAttr))
            continue;
        CXType type = clang_getCursorType(variable);
        Shape extents = peelExtents(type);
        if (extents.empty())
            extents = extentsAfter(translation.tokensOf(variable), nameOf(variable), constants);
        if (const auto element = elementTypeOf(type))
            shared.push_back({.name = nameOf(variable), .element = *element, .innerShape = extents});
    }
    return shared;
}

void addRemarks(const Chunk& kernel, KernelHints& hints) {
    static const RE2 padding("(?i)pad|halo|ghost|apron|border|\\+ ?\\d+\\)? (elements|entries|values|samples|long)",
                             RE2::Latin1);
    static const RE2 multiples("(?i)multiples? of|divisible|divides|power.of.(two|2)|evenly", RE2::Latin1);
    const Tokens before = kernel.file->between(0, kernel.tokens[0].offset);
    const uint32_t begin = before.empty() ? 0 : before.back().end();
    const std::string text = kernel.file->text.substr(begin, kernel.tokens.back().end() - begin);
    hints.mentionsPadding = RE2::PartialMatch(text, padding);
    hints.mentionsMultiples = RE2::PartialMatch(text, multiples);
}
} // namespace wb
