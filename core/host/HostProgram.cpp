#include "core/host/HostProgram.h"

#include "core/buffer/ElementType.h"
#include "core/support/Text.h"

namespace wb::host {
Program::Program(const ParsedSource& source, const Words& compiledIn) : m_source(source), m_compiledIn(compiledIn) {
    const Macros::Filter isKept = [&](std::string_view name) { return isConstantMacro(name, 0); };
    for (const Chunk& chunk : source.chunks)
        for (Tokens rest = m_expanded.emplace_back(source.macros.expanded(*chunk.file, chunk.tokens, isKept));
             !rest.empty();) { // one macro may write many
            const size_t length = std::max<size_t>(declarationLength(rest), 1);
            add(*chunk.file, rest.first(length));
            rest = rest.subspan(length);
        }
    std::vector<CXCursor> cursors = childrenOf(clang_getTranslationUnitCursor(source.translation.unit()));
    std::ranges::copy(source.translation.declarations(), std::back_inserter(cursors));
    for (const CXCursor& cursor : cursors) {
        if (clang_isDeclaration(cursor.kind) && cursor.kind != CXCursor_Namespace)
            m_cursors[nameOf(cursor)] = cursor;
        if (cursor.kind == CXCursor_EnumDecl)
            for (const CXCursor& constant : childrenOf(cursor))
                m_cursors[nameOf(constant)] = constant;
    }
}

void Program::add(const UserFile& file, Tokens declaration) {
    for (const Tokens member : membersOf(declaration))
        if (parameterListOf(member))
            add(file, member);
    const std::optional<size_t> open = parameterListOf(declaration);
    if (!open) {
        for (size_t at = 1; at < declaration.size() && declaration[at] != "{"; ++at)
            if (declaration[at] == "=" && declaration[at - 1].isWord && declaration[0] != "template")
                m_variables.try_emplace(declaration[at - 1].text, declaration);
        return;
    }
    const Tokens rest = declaration.subspan(closingBracket(declaration, *open));
    const auto body = size_t(std::ranges::find(rest, "{", &Token::text) - rest.begin());
    const size_t header = templateHeaderLength(declaration);
    if (body < rest.size())
        m_functions.push_back({.file = &file,
                               .name = declaration[*open - 1].text,
                               .templateParameters = header > 2 ? declaration.subspan(2, header - 3) : Tokens(),
                               .parameters = inside(declaration, *open),
                               .body = inside(rest, body),
                               .isKernel = containsToken(declaration.first(*open), "__global__")});
}

bool Program::isConstantMacro(std::string_view name, int depth) const {
    constexpr int deepest = 4;
    const Macros::Definition* macro = m_source.macros.find(name);
    return macro && !macro->takesArguments && !macro->body.empty() && depth <= deepest &&
           (macro->body.size() > 1 || macro->body[0].isWord || parseLiteral(macro->body[0].text)) &&
           std::ranges::all_of(macro->body, [&](const Token& token) {
               return token.isWord ? isConstantMacro(token.text, depth + 1)
                                   : parseLiteral(token.text) || isOneOf(token.text, "( ) + - * / << >>");
           });
}

const Function* Program::functionNamed(std::string_view name, bool isKernel) const {
    const auto found = std::ranges::find_if(
        m_functions, [&](const Function& function) { return function.name == name && function.isKernel == isKernel; });
    return found != m_functions.end() ? &*found : nullptr;
}

std::optional<Tokens> Program::variable(std::string_view name) const {
    const auto found = m_variables.find(name);
    return found != m_variables.end() ? std::optional(found->second) : std::nullopt;
}

std::optional<Tokens> Program::constantMacro(std::string_view name) const {
    return isConstantMacro(name, 0) ? std::optional(m_source.macros.find(name)->body) : std::nullopt;
}

std::optional<double> Program::enumerator(std::string_view name) const {
    const auto found = m_cursors.find(name);
    if (found == m_cursors.end() || found->second.kind != CXCursor_EnumConstantDecl)
        return std::nullopt;
    return double(clang_getEnumConstantDeclValue(found->second));
}

std::optional<double> Program::memberConstant(const std::string& qualifiedName) const {
    constexpr size_t mostProbes = 3;
    if (!m_memberConstants.contains(qualifiedName) && m_memberConstants.size() < mostProbes)
        m_memberConstants[qualifiedName] = m_source.translation.valueOf(qualifiedName);
    const auto known = m_memberConstants.find(qualifiedName);
    return known != m_memberConstants.end() ? known->second : std::nullopt;
}

std::optional<double> Program::sizeOf(std::string_view typeName) const {
    static const std::map<std::string_view, double> builtIn{{"bool", 1},     {"char", 1}, {"short", 2}, {"int", 4},
                                                            {"unsigned", 4}, {"long", 8}, {"float", 4}, {"double", 8}};
    if (builtIn.contains(typeName))
        return builtIn.at(typeName);
    const auto found = m_cursors.find(typeName);
    if (found == m_cursors.end() || isFunction(found->second) || clang_isInvalidDeclaration(found->second))
        return std::nullopt;
    const long long bytes = clang_Type_getSizeOf(clang_getCursorType(found->second));
    return bytes > 0 ? std::optional(double(bytes)) : std::nullopt;
}

std::vector<std::string> Program::fieldsOf(std::string_view typeName) const {
    std::vector<std::string> fields;
    if (const auto found = m_cursors.find(typeName); found != m_cursors.end())
        for (const CXCursor& child :
             childrenOf(clang_getTypeDeclaration(clang_getCanonicalType(clang_getCursorType(found->second)))))
            if (child.kind == CXCursor_FieldDecl)
                fields.push_back(nameOf(child));
    return fields;
}

std::optional<size_t> templateArgumentsEnd(Tokens tokens, size_t open) {
    if (open == 0 || open >= tokens.size() || tokens[open] != "<" || !tokens[open - 1].isWord)
        return std::nullopt;
    const std::optional<size_t> close = closingAngle(tokens, open);
    if (!close || containsToken(tokens.subspan(open, *close - open), "&&"))
        return std::nullopt;
    return *close + 1 == tokens.size() || isOneOf(tokens[*close + 1].text, "( :: <<< { , ) ; * &") ? close
                                                                                                   : std::nullopt;
}

std::vector<Tokens> itemsOf(Tokens list) {
    std::vector<Tokens> items;
    size_t begin = 0;
    for (size_t at = 0; at < list.size(); ++at) {
        if (isOneOf(list[at].text, "( [ {")) {
            at = closingBracket(list, at);
        } else if (list[at] == ",") {
            items.push_back(list.subspan(begin, at - begin));
            begin = at + 1;
        } else {
            at = templateArgumentsEnd(list, at).value_or(at);
        }
    }
    if (begin < list.size())
        items.push_back(list.subspan(begin));
    return items;
}

Tokens inside(Tokens tokens, size_t open) {
    return tokens.subspan(open + 1, std::max(closingBracket(tokens, open), open + 1) - open - 1);
}

bool isIntegral(Tokens type) {
    return std::ranges::any_of(type, [](const Token& token) {
        return token.text.ends_with("_t") || isOneOf(token.text, "int unsigned uint long short bool char");
    });
}

std::vector<Parameter> parametersIn(Tokens list) {
    std::vector<Parameter> parameters;
    size_t begin = 0;
    for (size_t at = 0; at <= list.size() && !list.empty(); ++at) {
        if (at < list.size() && list[at] != ",") {
            const bool isInitialized = containsToken(list.subspan(begin, at - begin), "=");
            at = isOneOf(list[at].text, "( [ {")     ? closingBracket(list, at)
                 : list[at] == "<" && !isInitialized ? closingAngle(list, at).value_or(at)
                                                     : templateArgumentsEnd(list, at).value_or(at);
            continue;
        }
        const Tokens item = list.subspan(begin, at - begin);
        const auto equals = std::ranges::find(item, "=", &Token::text);
        const Tokens declarator(item.begin(), std::ranges::find(item.begin(), equals, "[", &Token::text));
        const bool isNamed = declarator.size() > 1 && declarator.back().isWord;
        parameters.push_back({.name = isNamed ? declarator.back().text : "",
                              .type = declarator.first(declarator.size() - size_t(isNamed)),
                              .initializer = equals != item.end() ? Tokens(equals + 1, item.end()) : Tokens()});
        begin = at + 1;
    }
    return parameters;
}
} // namespace wb::host
