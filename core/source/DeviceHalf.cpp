#include "core/source/DeviceHalf.h"

#include "core/source/Chunks.h"
#include "core/support/Files.h"
#include "core/support/Limits.h"
#include "core/support/Text.h"

#include <set>

namespace wb {
namespace {
bool isHostOnlyHeader(std::string_view name) {
    static const std::string list =
        readFile(resourceFolder() / "outline/host-only-headers.txt", limits::sourceBytes).value_or("");
    for (const std::string_view line : split(list, '\n'))
        for (const std::string_view entry : line.starts_with('#') ? std::vector<std::string_view>() : split(line, ' '))
            if (entry.ends_with('*') ? name.starts_with(entry.substr(0, entry.size() - 1)) : name == entry)
                return true;
    return false;
}

bool isLargeLibrary(std::string_view name) {
    return contains(name, "/")
               ? !name.starts_with("sys/")
               : isOneOf(
                     name,
                     "cooperative_groups.h cuda_fp16.h cuda_bf16.h cuda_fp8.h mma.h curand_kernel.h cuda_pipeline.h "
                     "type_traits utility limits array complex tuple");
}

bool isDeviceCode(const Chunk& chunk) {
    return hasDeviceKeyword(chunk.tokens) || std::ranges::any_of(chunk.cursors, [](const CXCursor& cursor) {
               return isOnDevice(cursor) || std::ranges::any_of(functionsIn(cursor), isOnDevice);
           });
}

std::vector<std::string> namesDeclaredBy(const Chunk& chunk) {
    std::vector<std::string> names;
    for (const CXCursor& cursor : chunk.cursors) {
        names.push_back(nameOf(cursor));
        for (const CXCursor& constant : cursor.kind == CXCursor_EnumDecl ? childrenOf(cursor) : std::vector<CXCursor>())
            names.push_back(nameOf(constant));
    }
    if (!names.empty())
        return names;
    // Clang dropped it. The name is the last word before the initializer, the body or the end.
    const auto end =
        std::ranges::find_if(chunk.tokens, [](const Token& token) { return isOneOf(token.text, "= { ( [ ;"); });
    return end != chunk.tokens.begin() ? std::vector{std::string((end - 1)->text)} : names;
}

class Splitter {
public:
    Splitter(const Translation& translation, std::string_view alsoUsed)
        : m_translation(translation), m_chunks(chunksOf(translation)) {
        for (const UserFile& file : translation.files()) {
            m_texts[&file] = file.text;
            for (const std::vector<Token>& directive : file.directives)
                if (directive.size() > 3 && directive[1] == "define")
                    m_definitions.emplace(directive[2].text, Tokens(directive).subspan(3));
        }
        for (const Chunk& chunk : m_chunks)
            if (!isHostOnly(chunk))
                for (const std::string& name : namesDeclaredBy(chunk))
                    m_definitions.emplace(name, chunk.tokens);
        for (const auto& [name, tokens] : m_definitions)
            if (contains(alsoUsed, name))
                m_pending.push_back(name);
        for (const Chunk& chunk : m_chunks)
            if (isDeviceCode(chunk))
                use(chunk.tokens);
        followUses();
    }

    DeviceHalf run() {
        for (const Chunk& chunk : m_chunks) {
            if (isDeviceCode(chunk) || isNeeded(chunk)) {
                admitConstexprFunctions(chunk);
                blankHostFunctions(chunk);
            } else {
                blankAway(chunk, chunk.tokens, chunk.cursors);
            }
        }
        m_half.preamble = preambleOf(m_translation.files()[0]);
        for (const UserFile& file : m_translation.files()) {
            std::string& text = m_texts[&file];
            for (auto directive = file.directives.rbegin(); directive != file.directives.rend(); ++directive)
                rewriteInclude(file, *directive, text);
            m_half.files.push_back({file.path, std::string(withoutBom(text))});
        }
        return m_half;
    }

private:
    static bool isHostOnly(const Chunk& chunk) {
        return !isDeviceCode(chunk) &&
               !containsToken(chunk.tokens.first(std::min<size_t>(chunk.tokens.size(), 24)), "constexpr") &&
               std::ranges::any_of(chunk.cursors, [](const CXCursor& cursor) {
                   CXType type = clang_getCanonicalType(clang_getCursorType(cursor));
                   return isFunction(cursor) || (cursor.kind == CXCursor_VarDecl && !clang_isConstQualifiedType(type) &&
                                                 !clang_isInvalidDeclaration(cursor));
               });
    }

    void use(Tokens tokens) {
        for (const Token& token : tokens)
            if (token.isWord && !m_used.contains(token.text))
                m_pending.emplace_back(token.text);
    }

    void followUses() {
        while (!m_pending.empty()) {
            const auto [name, isNew] = m_used.insert(std::move(m_pending.back()));
            m_pending.pop_back();
            for (auto [definition, end] = m_definitions.equal_range(*name); isNew && definition != end; ++definition)
                use(definition->second);
        }
    }

    // Sound types stay in any case, since pasted tokens can hide their use.
    bool isNeeded(const Chunk& chunk) const {
        const bool declaresValue = std::ranges::any_of(chunk.cursors, [](const CXCursor& cursor) {
            return isFunction(cursor) || cursor.kind == CXCursor_VarDecl;
        });
        const bool isUsed =
            std::ranges::any_of(namesDeclaredBy(chunk), [&](const std::string& name) { return m_used.contains(name); });
        const bool instantiates = chunk.tokens[0] == "template" && chunk.cursors.empty();
        return !isHostOnly(chunk) &&
               (isUsed || (!chunk.hasErrors && !declaresValue && !instantiates && chunk.tokens[0] != "static_assert"));
    }

    // nvcc lets constants come from a host function that is constexpr, and NVRTC has no host functions. The prelude's
    // macro is as long as the word that it replaces.
    void admitConstexprFunctions(const Chunk& chunk) {
        for (const CXCursor& cursor : chunk.cursors)
            for (const CXCursor& function : functionsIn(cursor)) {
                const Tokens tokens = wholeFunction(chunk, m_translation, function);
                const Tokens head(tokens.begin(), std::ranges::find(tokens, "(", &Token::text));
                if (const auto word = std::ranges::find(head, "constexpr", &Token::text);
                    word != head.end() && !isOnDevice(function) && !hasDeviceKeyword(head))
                    m_texts[chunk.file].replace(word->offset, word->text.size(), "__WB_CX__");
            }
    }

    void blankHostFunctions(const Chunk& chunk) {
        if (chunk.cursors.size() == 1 && isFunction(chunk.cursors[0]))
            return;
        for (const CXCursor& cursor : chunk.cursors)
            for (const CXCursor& function : functionsIn(cursor)) {
                const Tokens tokens = wholeFunction(chunk, m_translation, function);
                const Tokens head(tokens.begin(), std::ranges::find(tokens, "{", &Token::text));
                const bool worksAnywhere = containsToken(head, "constexpr") || containsToken(head, "default") ||
                                           (containsToken(head, "delete") && !containsToken(head, "operator"));
                if (!isOnDevice(function) && !hasDeviceKeyword(head) && !worksAnywhere && containsToken(head, "(") &&
                    !isInMacro(function, head))
                    blankAway(chunk, tokens, {function});
            }
    }

    static bool isInMacro(CXCursor function, Tokens head) {
        const std::string name = nameOf(function);
        return function.kind == CXCursor_FunctionDecl && !name.starts_with("operator") && !containsToken(head, name);
    }

    void blankAway(const Chunk& chunk, Tokens tokens, const std::vector<CXCursor>& cursors) {
        blank(m_texts[chunk.file], tokens);
        for (const CXCursor& cursor : cursors)
            if (isFunction(cursor) || cursor.kind == CXCursor_VarDecl)
                m_half.hostNames.try_emplace(
                    nameOf(cursor), DeviceHalf::HostName{m_translation.locationAt(*chunk.file, tokens[0].offset),
                                                         isFunction(cursor), tokens[0] == "template"});
    }

    bool isDropped(std::string_view header) const {
        // These come from libcu++, which takes a third of a second to compile. Mostly, only host code wants them.
        return isHostOnlyHeader(header) || (isOneOf(header, "type_traits utility limits array complex tuple") &&
                                            !m_used.contains("std") && !usesStandardNames());
    }

    void rewriteInclude(const UserFile& file, Tokens directive, std::string& text) const {
        const std::string_view name = includedName(file, directive);
        if (name.empty())
            return;
        if (const UserFile* local = includedFile(m_translation, file, directive))
            text.replace(directive[2].offset, directive.back().end() - directive[2].offset, '"' + local->path + '"');
        else if (isDropped(name))
            blank(text, directive);
    }

    std::string preambleOf(const UserFile& file) const {
        std::string directives;
        size_t lengthThatPays = 0;
        for (const std::vector<Token>& directive : file.directives) {
            const std::string_view name = includedName(file, directive);
            const bool isRepeatable = name.empty() ? directive.size() > 2 && directive[1] == "define"
                                                   : !includedFile(m_translation, file, directive);
            if (!isRepeatable || (!file.code.empty() && file.code[0].offset < directive[0].offset))
                break;
            if (name.empty() || !isDropped(name))
                directives +=
                    file.text.substr(directive[0].offset, directive.back().end() - directive[0].offset) + "\n";
            if (isLargeLibrary(name) && !isDropped(name))
                lengthThatPays = directives.size();
        }
        return directives.substr(0, lengthThatPays);
    }

    bool usesStandardNames() const {
        return std::ranges::any_of(split("numeric_limits complex array tuple pair swap move forward is_same is_same_v "
                                         "enable_if enable_if_t conditional_t",
                                         ' '),
                                   [&](std::string_view name) { return m_used.contains(name); });
    }

    const Translation& m_translation;
    std::vector<Chunk> m_chunks;
    std::map<const UserFile*, std::string> m_texts;
    std::multimap<std::string, Tokens, std::less<>> m_definitions;
    std::set<std::string, std::less<>> m_used;
    std::vector<std::string> m_pending;
    DeviceHalf m_half;
};
} // namespace

DeviceHalf deviceHalfOf(const Translation& translation, std::string_view alsoUsed) {
    return Splitter(translation, alsoUsed).run();
}

std::string_view includedName(const UserFile& file, Tokens directive) {
    if (directive.size() < 3 || directive[1] != "include" || directive[2].isWord ||
        directive.back().end() - directive[2].offset < 2)
        return {};
    return std::string_view(file.text).substr(directive[2].offset + 1,
                                              directive.back().end() - directive[2].offset - 2);
}

const UserFile* includedFile(const Translation& translation, const UserFile& file, Tokens directive) {
    CXFile handle = clang_getIncludedFile(clang_getCursor(
        translation.unit(), clang_getLocationForOffset(translation.unit(), file.handle, directive[0].offset)));
    return handle ? translation.fileOf(handle) : nullptr;
}
} // namespace wb
