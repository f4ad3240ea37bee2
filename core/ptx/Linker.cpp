#include "core/ptx/Linker.h"

#include "core/ptx/Lexer.h"
#include "core/support/Text.h"

#include <fmt/format.h>

#include <filesystem>

namespace wb::ptx {
namespace {
struct Declaration {
    std::string_view name;
    bool isVisible = false;
    bool isExtern = false;
    bool isKernel = false;
};

bool startsIdentifier(std::string_view token) {
    return token[0] == '$' || (isWordCharacter(token[0]) && (token[0] < '0' || token[0] > '9'));
}

// A declaration's name is its first word that is no directive and stands in no brackets.
std::vector<Declaration> declarationsIn(std::string_view text) {
    std::vector<Declaration> declarations;
    Declaration next;
    bool awaitsName = false;
    int depth = 0;
    for (Lexer lexer(text); !lexer.peek().empty();) {
        const std::string_view token = lexer.take();
        depth += int(token == "{" || token == "(") - int(token == "}" || token == ")");
        if (depth > 0)
            continue;
        if (awaitsName && startsIdentifier(token)) {
            next.name = token;
            declarations.push_back(std::exchange(next, {}));
            awaitsName = false;
        }
        next.isVisible |= isOneOf(token, ".visible .weak .common");
        next.isExtern |= token == ".extern";
        next.isKernel |= token == ".entry";
        awaitsName |= isOneOf(token, ".entry .func .global .const .shared");
    }
    return declarations;
}
} // namespace

Linker::Renamings Linker::add(std::string_view part, bool isRelocatable) {
    Renamings renamings;
    const std::vector<Declaration> declarations = declarationsIn(part);
    ++m_partCount;
    const auto isShared = [&](const Declaration& declaration) {
        return declaration.isExtern || (isRelocatable && declaration.isVisible);
    };
    for (const Declaration& declaration : declarations)
        if (m_privateNames.contains(declaration.name) ||
            (!isShared(declaration) && m_sharedNames.contains(declaration.name)))
            renamings.emplace(declaration.name, fmt::format("{}$part{}", declaration.name, m_partCount));
    for (const Declaration& declaration : declarations)
        if (!renamings.contains(declaration.name))
            (isShared(declaration) ? m_sharedNames : m_privateNames).emplace(declaration.name);

    const int earlierFiles = m_fileCount;
    const char* copied = part.data();
    const auto substitute = [&](std::string_view token, const std::string& replacement) {
        m_text.append(copied, token.data()).append(replacement);
        copied = token.data() + token.size();
    };
    std::string_view previous;
    for (Lexer lexer(part); !lexer.peek().empty();) {
        const std::string_view token = lexer.take();
        const bool numbersFile = previous == ".loc" || previous == ".file" || previous == "inlined_at";
        if (const std::optional<int> number = numbersFile ? parseNumber<int>(token) : std::nullopt) {
            substitute(token, std::to_string(*number + earlierFiles));
            m_fileCount = std::max(m_fileCount, *number + earlierFiles);
            if (previous == ".file")
                m_files.insert(std::filesystem::path(unquoted(lexer.peek())).lexically_normal());
        } else if (const auto renamed = renamings.find(token); renamed != renamings.end()) {
            substitute(token, renamed->second);
        }
        previous = token;
    }
    m_text.append(copied, part.data() + part.size()) += '\n';
    return renamings;
}

std::set<std::string> kernelsIn(std::string_view text) {
    std::set<std::string> symbols;
    for (const Declaration& declaration : declarationsIn(text))
        if (declaration.isKernel && !declaration.isExtern)
            symbols.emplace(declaration.name);
    return symbols;
}
} // namespace wb::ptx
