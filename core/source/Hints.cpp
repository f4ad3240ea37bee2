#include "core/source/Hints.h"

#include "core/source/IndexFlow.h"
#include "core/source/Types.h"
#include "core/support/Text.h"

#include <bit>

namespace wb {
namespace {
constexpr std::string_view probePrefix = "warpbench_value_";

std::multimap<std::string, Tokens, std::less<>> definitionsOf(const Translation& translation) {
    std::multimap<std::string, Tokens, std::less<>> definitions;
    for (const CXCursor& cursor : translation.declarations())
        if (!isKernel(cursor) && (!isFunction(cursor) || isOnDevice(cursor)))
            definitions.emplace(nameOf(cursor), translation.tokensOf(cursor));
    for (const UserFile& file : translation.files())
        for (const Tokens directive : file.directives)
            if (directive.size() > 3 && directive[1] == "define")
                definitions.emplace(directive[2].text, directive.subspan(3));
    return definitions;
}

void addConstants(const Translation& translation, CXCursor kernel, const std::string& instantiation,
                  KernelHints& hints) {
    const std::set<std::string_view> used = namesUsedBy(translation, kernel);
    std::vector<CXCursor> candidates = descendantsOf(kernel, CXCursor_VarDecl);
    std::ranges::copy(translation.declarations(), std::back_inserter(candidates));
    for (const CXCursor& cursor : candidates)
        if (cursor.kind == CXCursor_VarDecl && clang_isConstQualifiedType(clang_getCursorType(cursor)) &&
            used.contains(nameOf(cursor)))
            if (const auto value = constantValueOf(cursor))
                hints.constants[nameOf(cursor)] = *value;

    const size_t open = instantiation.find('<');
    if (open == std::string::npos)
        return;
    const auto given = splitOutsideBrackets(
        std::string_view(instantiation).substr(open + 1, instantiation.rfind('>') - open - 1), ',');
    size_t index = 0;
    for (const CXCursor& parameter : childrenOf(kernel)) {
        if (parameter.kind == CXCursor_NonTypeTemplateParameter) {
            const std::string text(index < given.size() && !given[index].empty()
                                       ? given[index]
                                       : translation.tokensOf(parameter).back().text);
            if (const auto value = hints.constants.contains(text) ? hints.constants[text] : parseLiteral(text))
                hints.constants[nameOf(parameter)] = double(*value);
        }
        index += size_t(parameter.kind == CXCursor_NonTypeTemplateParameter ||
                        parameter.kind == CXCursor_TemplateTypeParameter);
    }
}

// A dim3, a number, or a variable that starts out as either.
Shape constantExtent(CXCursor expression, int depth = 0) {
    if (const auto value = constantValueOf(expression))
        return {uint64_t(*value)};
    std::vector<CXCursor> children =
        childrenOf(expression.kind == CXCursor_DeclRefExpr ? clang_getCursorReferenced(expression) : expression);
    std::erase_if(children, [](const CXCursor& child) { return !clang_isExpression(child.kind); });
    const bool wraps = expression.kind == CXCursor_DeclRefExpr || expression.kind == CXCursor_UnexposedExpr ||
                       expression.kind == CXCursor_CXXFunctionalCastExpr;
    if (depth > 8 || children.empty() || (!wraps && nameOf(expression) != "dim3"))
        return {};
    Shape extent;
    for (const CXCursor& child : children) {
        const Shape part = constantExtent(child, depth + 1);
        if (part.empty())
            return {};
        extent.insert(extent.end(), part.begin(), part.end());
    }
    return extent.size() <= 3 ? extent : Shape();
}

void addLaunchSite(const Translation& translation, CXCursor kernel, const Signature& signature, KernelHints& hints) {
    const std::string name = nameOf(kernel);
    for (const CXCursor& function : translation.declarations()) {
        if (!isFunction(function) || isOnDevice(function) || !containsToken(translation.tokensOf(function), name))
            continue;
        for (const CXCursor& call : descendantsOf(function, CXCursor_CallExpr)) {
            const std::vector<CXCursor> parts = childrenOf(call); // the kernel, the configuration, the arguments
            if (nameOf(call) != name || parts.size() < 2 || clang_Cursor_getNumArguments(parts[1]) < 2)
                continue;
            hints.launchedGrid = constantExtent(clang_Cursor_getArgument(parts[1], 0));
            hints.launchedBlock = constantExtent(clang_Cursor_getArgument(parts[1], 1));
            for (const Argument& argument : signature.arguments)
                if (argument.kind == Argument::Kind::Scalar && !contains(argument.name, ".") &&
                    argument.parameter + 2 < parts.size()) {
                    const CXCursor given = parts[argument.parameter + 2];
                    const Shape variable = isFloat(argument.element.fields[0].scalar) ? Shape() : constantExtent(given);
                    if (const auto value = variable.size() == 1 ? double(variable[0]) : constantValueOf(given))
                        hints.launchedScalars[argument.name] = *value;
                }
            return;
        }
    }
}

// By tokens, since the extents of an array in a template are not known to Clang.
Shape extentsAfter(Tokens tokens, const std::string& name, const KernelHints& hints) {
    Shape extents;
    auto at = size_t(std::ranges::find(tokens, name, &Token::text) - tokens.begin()) + 1;
    for (; at + 1 < tokens.size() && tokens[at] == "["; at = closingBracket(tokens, at) + 1) {
        const auto constant = hints.constants.find(std::string(tokens[at + 1].text));
        extents.push_back(uint64_t(constant != hints.constants.end() ? constant->second
                                                                     : parseLiteral(tokens[at + 1].text).value_or(0)));
    }
    return std::ranges::count(extents, 0) == 0 ? extents : Shape();
}

void addShared(const Translation& translation, CXCursor kernel, const IndexFlow* flow, KernelHints& hints) {
    std::vector<CXCursor> variables = descendantsOf(kernel, CXCursor_VarDecl);
    std::ranges::copy(translation.declarations(), std::back_inserter(variables));
    for (const CXCursor& variable : variables) {
        if (!hasChild(variable, CXCursor_CUDASharedAttr))
            continue;
        CXType type = clang_getCursorType(variable);
        hints.hasDynamicShared |= type.kind == CXType_IncompleteArray;
        Shape extents = peelExtents(type);
        if (extents.empty())
            extents = extentsAfter(translation.tokensOf(variable), nameOf(variable), hints);
        if (const auto element = elementTypeOf(type))
            hints.sharedVariables.push_back({.name = nameOf(variable), .element = *element, .innerShape = extents});
        if (!extents.empty() && flow && flow->isIndexedByThread(nameOf(variable)))
            hints.sharedArrays.push_back(extents);
    }
}
} // namespace

std::set<std::string_view> namesUsedBy(const Translation& translation, CXCursor kernel) {
    const auto definitions = definitionsOf(translation);
    std::set<std::string_view> names;
    for (std::vector<Tokens> pending{translation.tokensOf(kernel)}; !pending.empty();) {
        const Tokens tokens = pending.back();
        pending.pop_back();
        for (const Token& token : tokens)
            if (token.isWord && names.insert(token.text).second)
                for (auto [definition, end] = definitions.equal_range(token.text); definition != end; ++definition)
                    pending.push_back(definition->second);
    }
    return names;
}

std::string constantProbes(const Translation& translation, const std::set<std::string_view>& names) {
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

KernelHints hintsOf(const Translation& translation, CXCursor kernel, const Signature& signature,
                    const Translation* probed) {
    KernelHints hints;
    for (const CXCursor& cursor : probed ? probed->declarations() : std::vector<CXCursor>())
        if (const std::string name = nameOf(cursor); name.starts_with(probePrefix))
            if (const auto value = constantValueOf(cursor))
                hints.constants[name.substr(probePrefix.size())] = *value;
    addConstants(translation, kernel, signature.name, hints);
    addLaunchSite(translation, kernel, signature, hints);

    const Tokens body = translation.tokensOf(kernel);
    const IndexFlow flow(body, definitionsOf(translation));
    flow.addHints(signature.arguments, hints);
    // libclang is not given the header of cooperative groups, so it cannot follow an index through a warp's rank.
    if (containsToken(body, "meta_group_rank"))
        for (KernelHints::Bound& bound : hints.bounds)
            bound.dependsOn |= depends::perWarp;
    addShared(translation, kernel, &flow, hints);
    return hints;
}

KernelHints sharedHintsOf(const Translation& translation, CXCursor kernel) {
    KernelHints hints;
    addShared(translation, kernel, nullptr, hints);
    return hints;
}
} // namespace wb
