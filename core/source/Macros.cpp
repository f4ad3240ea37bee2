#include "core/source/Macros.h"

#include "core/support/Text.h"

namespace wb {
namespace {
constexpr size_t mostWrittenTokens = 400'000;
constexpr size_t deepestExpansion = 64;

// Unlike in C++ itself, only round brackets protect a comma.
std::vector<Tokens> macroArguments(Tokens list) {
    std::vector<Tokens> arguments;
    size_t begin = 0;
    for (size_t at = 0; at < list.size(); ++at) {
        if (list[at] == "(") {
            at = closingBracket(list, at);
        } else if (list[at] == ",") {
            arguments.push_back(list.subspan(begin, at - begin));
            begin = at + 1;
        }
    }
    arguments.push_back(list.subspan(begin));
    return arguments;
}

Macros::Definition definitionIn(const UserFile& file, Tokens directive) {
    Macros::Definition definition{.file = &file, .offset = directive[0].offset, .body = directive.subspan(3)};
    definition.takesArguments =
        directive.size() > 3 && directive[3] == "(" && directive[3].offset == directive[2].end();
    if (!definition.takesArguments)
        return definition;
    const size_t close = closingBracket(directive, 3);
    for (size_t at = 4; at < close; ++at)
        if (directive[at] != ",")
            definition.parameters.push_back(directive[at] == "..." ? "__VA_ARGS__" : directive[at].text);
    definition.body = directive.subspan(close + 1);
    return definition;
}
} // namespace

class Macros::Expansion {
public:
    Expansion(const Macros& macros, const UserFile& file, const Filter& isKept)
        : m_macros(macros), m_file(file), m_isKept(isKept) {}

    std::vector<Token> of(Tokens tokens) {
        std::vector<Token> result;
        for (size_t at = 0; at < tokens.size(); ++at) {
            const Token& name = tokens[at];
            const Definition* macro = activeMacro(name);
            const bool hasList = at + 1 < tokens.size() && tokens[at + 1] == "(";
            if (!macro || (macro->takesArguments && !hasList)) {
                result.push_back(name);
                continue;
            }
            std::vector<Tokens> arguments;
            if (macro->takesArguments) {
                const size_t close = std::max(closingBracket(tokens, at + 1), at + 2);
                arguments = macroArguments(tokens.subspan(at + 2, close - at - 2));
                at = close;
            }
            const std::vector<Token> written = substituted(*macro, arguments, name.offset);
            m_written += written.size() + 1;
            m_active.push_back(name.text);
            std::ranges::copy(of(written), std::back_inserter(result));
            m_active.pop_back();
        }
        return result;
    }

private:
    const Definition* activeMacro(const Token& token) const {
        if (!token.isWord || m_written > mostWrittenTokens || m_active.size() > deepestExpansion)
            return nullptr;
        const Definition* macro = m_macros.find(token.text, &m_file, token.offset);
        return macro && std::ranges::count(m_active, token.text) == 0 && !(m_isKept && m_isKept(token.text)) ? macro
                                                                                                             : nullptr;
    }

    static std::optional<Tokens> argumentFor(const Token& token, const Definition& macro,
                                             const std::vector<Tokens>& arguments) {
        const auto index = size_t(std::ranges::find(macro.parameters, token.text) - macro.parameters.begin());
        if (index == macro.parameters.size())
            return std::nullopt;
        if (index >= arguments.size())
            return Tokens();
        return token == "__VA_ARGS__" ? Tokens(arguments[index].begin(), arguments.back().end()) : arguments[index];
    }

    std::vector<Token> substituted(const Definition& macro, const std::vector<Tokens>& arguments, uint32_t offset) {
        std::vector<Token> result;
        const Tokens body = macro.body;
        bool hasLeftOperand = false;
        for (size_t at = 0; at < body.size() && m_written <= mostWrittenTokens; ++at) {
            if (body[at] == "##")
                continue;
            const bool joinsLeft = at > 0 && body[at - 1] == "##";
            const bool joinsRight = at + 1 < body.size() && body[at + 1] == "##";
            std::vector<Token> piece{{body[at].text, offset, body[at].isWord}};
            if (body[at] == "#") { // no reader of ours looks into a string
                piece[0].text = "\"\"";
                ++at;
            } else if (const std::optional<Tokens> argument = argumentFor(body[at], macro, arguments)) {
                m_active.emplace_back(); // nested uses count towards the depth too
                piece = joinsLeft || joinsRight ? std::vector(argument->begin(), argument->end()) : of(*argument);
                m_active.pop_back();
                m_written += piece.size();
            }
            const bool pastes = joinsLeft && hasLeftOperand && !piece.empty() && result.back() != ",";
            if (pastes)
                result.back().text =
                    m_macros.m_pasted.emplace_back(std::string(result.back().text).append(piece[0].text));
            result.insert(result.end(), piece.begin() + int(pastes), piece.end());
            hasLeftOperand = !piece.empty() || (joinsLeft && hasLeftOperand);
        }
        return result;
    }

    const Macros& m_macros;
    const UserFile& m_file;
    const Filter& m_isKept;
    std::vector<std::string_view> m_active;
    size_t m_written = 0;
};

Macros::Macros(const Translation& translation) {
    for (const UserFile& file : translation.files())
        for (const Tokens directive : file.directives)
            if (directive.size() > 2 && directive[1] == "define")
                m_definitions.emplace(directive[2].text, definitionIn(file, directive));
}

const Macros::Definition* Macros::find(std::string_view name, const UserFile* file, uint32_t offset) const {
    const Definition* best = nullptr;
    for (auto [entry, end] = m_definitions.equal_range(name); entry != end; ++entry) {
        const Definition& definition = entry->second;
        if (definition.file == file ? definition.offset < offset : !best)
            best = &definition;
    }
    return best;
}

std::vector<Token> Macros::expanded(const UserFile& file, Tokens tokens, const Filter& isKept) const {
    return Expansion(*this, file, isKept).of(tokens);
}
} // namespace wb
