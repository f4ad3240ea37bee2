#include "core/source/Reach.h"

#include "core/source/HostMembers.h"
#include "core/support/Text.h"

namespace wb {
namespace {
Tokens headOf(const Chunk& chunk) {
    return chunk.tokens.first(parameterListOf(chunk.tokens).value_or(chunk.tokens.size()));
}

bool isDeviceCode(const Chunk& chunk) {
    return hasDeviceKeyword(chunk.tokens) || std::ranges::any_of(chunk.cursors, [](const CXCursor& cursor) {
               return isOnDevice(cursor) || std::ranges::any_of(functionsIn(cursor), isOnDevice);
           });
}

// A host function that holds a device lambda is still the host's.
bool isHostOnly(const ParsedSource& source, const Chunk& chunk) {
    const std::vector<Token> head = source.macros.expanded(*chunk.file, headOf(chunk));
    const bool isTextureReference = isOneOf(chunk.tokens[0].text, "texture surface");
    if (isTextureReference || hasDeviceKeyword(head) || containsToken(head, "constexpr") ||
        std::ranges::any_of(chunk.cursors, isOnDevice))
        return false;
    if (parameterListOf(chunk.tokens) && chunk.tokens.back() == "}")
        return true;
    return std::ranges::any_of(chunk.cursors, [&](const CXCursor& cursor) {
        const bool isConst = clang_isConstQualifiedType(clang_getCanonicalType(clang_getCursorType(cursor))) != 0 ||
                             (clang_isInvalidDeclaration(cursor) && containsToken(head, "const"));
        return isFunction(cursor) || (cursor.kind == CXCursor_VarDecl && !isConst);
    });
}

bool isExplicitInstantiation(const Chunk& chunk) {
    const Tokens tokens = chunk.tokens.subspan(chunk.tokens[0] == "extern" ? 1 : 0);
    return tokens.size() > 1 && tokens[0] == "template" && tokens[1] != "<";
}

std::vector<std::string> namesDeclaredBy(const Chunk& chunk) {
    std::vector<std::string> names;
    for (const CXCursor& cursor : chunk.cursors) {
        names.push_back(nameOf(cursor));
        if (cursor.kind == CXCursor_EnumDecl)
            for (const CXCursor& constant : childrenOf(cursor))
                names.push_back(nameOf(constant));
    }
    if (!names.empty() && chunk.errors.empty())
        return names;
    // Clang may have dropped or misread it. The name is the last word before the parameters, the initializer or the
    // end.
    const Tokens rest = headOf(chunk).subspan(std::min(templateHeaderLength(chunk.tokens), headOf(chunk).size()));
    const auto end = parameterListOf(chunk.tokens) ? rest.end() : std::ranges::find_if(rest, [](const Token& token) {
        return isOneOf(token.text, "= { [ ; :");
    });
    if (chunk.tokens.size() > 2 && chunk.tokens[0] == "typedef")
        names.emplace_back(chunk.tokens[chunk.tokens.size() - 2].text);
    else if (end - rest.begin() > 1 && rest[0] != "static_assert" && rest[1] != "namespace")
        names.emplace_back((end - 1)->text);
    return names;
}

class Search {
public:
    explicit Search(const ParsedSource& source) : m_source(source) {
        for (const Chunk& chunk : source.chunks) {
            if (isHostOnly(source, chunk) || isExplicitInstantiation(chunk))
                continue;
            m_candidates.push_back(&chunk);
            for (const std::string& name : namesDeclaredBy(chunk))
                m_declarations.emplace(name, &chunk);
        }
    }

    void takeAllDeviceCode() {
        for (const Chunk& chunk : m_source.chunks)
            if (isDeviceCode(chunk) && !isHostOnly(m_source, chunk))
                take(chunk);
    }

    void take(const Chunk& chunk) {
        if (!m_reach.chunks.insert(&chunk).second)
            return;
        std::vector<Token> kept(chunk.tokens.begin(), chunk.tokens.end());
        for (const HostMember& member : hostMembersOf(m_source, chunk))
            std::erase_if(kept, [&](const Token& token) {
                return !member.removed.empty() && token.offset >= member.removed[0].offset &&
                       token.offset <= member.removed.back().offset;
            });
        use(kept);
        use(m_source.macros.expanded(*chunk.file, kept)); // ## makes new words
    }

    void use(std::string_view word) {
        if (m_reach.words.emplace(word).second)
            m_pending.emplace_back(word);
    }

    Reach finish() {
        for (size_t known = 0; known != m_reach.chunks.size() || !m_pending.empty();) {
            known = m_reach.chunks.size();
            followUses();
            for (const Chunk* chunk : m_candidates)
                if (!m_reach.chunks.contains(chunk) && isUsedWithoutName(*chunk))
                    take(*chunk);
        }
        for (const Chunk* chunk : m_candidates) // these ask for nothing themselves
            if (!namespaceOpenedBy(*chunk).empty() && chunk->errors.empty())
                m_reach.chunks.insert(chunk);
        return std::move(m_reach);
    }

private:
    void use(Tokens tokens) {
        for (size_t at = 0; at < tokens.size(); ++at) {
            if (tokens[at].isWord)
                use(tokens[at].text);
            if (at > 0 && tokens[at] == "::")
                m_reach.qualifiers.emplace(tokens[at - 1].text);
            const bool isThread =
                isOneOf(tokens[at].text, "threadIdx thread_index") || contains(tokens[at].text, "%tid.");
            if (!isThread && !isOneOf(tokens[at].text, "blockIdx group_index block_index") &&
                !contains(tokens[at].text, "%ctaid."))
                continue;
            const std::string_view axis = at + 2 < tokens.size() && tokens[at + 1] == "." ? tokens[at + 2].text : "xyz";
            for (size_t index = 0; index < 3; ++index)
                (isThread ? m_reach.namesThreadAxis : m_reach.namesBlockAxis)[index] |=
                    contains(axis, {&"xyz"[index], 1});
        }
    }

    void followUses() {
        while (!m_pending.empty()) {
            const std::string word = std::move(m_pending.back());
            m_pending.pop_back();
            if (const Macros::Definition* macro = m_source.macros.find(word)) {
                m_reach.declared.insert(word);
                use(macro->body);
            }
            for (auto [entry, end] = m_declarations.equal_range(word); entry != end; ++entry) {
                m_reach.declared.insert(word);
                if (!ownerOf(*entry->second))
                    take(*entry->second);
            }
        }
    }

    // The class of a member that is defined outside it.
    static std::optional<std::string> ownerOf(const Chunk& chunk) {
        if (chunk.cursors.empty())
            return std::nullopt;
        const CXCursor parent = clang_getCursorSemanticParent(chunk.cursors.back());
        constexpr std::array classes{CXCursor_StructDecl, CXCursor_ClassDecl, CXCursor_ClassTemplate,
                                     CXCursor_ClassTemplatePartialSpecialization};
        return std::ranges::count(classes, parent.kind) > 0 ? std::optional(nameOf(parent)) : std::nullopt;
    }

    // Members come with their class, and an operator with the types that it is for.
    bool isUsedWithoutName(const Chunk& chunk) const {
        if (const std::optional<std::string> owner = ownerOf(chunk))
            return m_reach.words.contains(*owner);
        const bool isOperator = std::ranges::any_of(chunk.cursors, [](const CXCursor& cursor) {
            const std::string name = nameOf(cursor);
            return name.size() > 8 && name.starts_with("operator") && !isWordCharacter(name[8]);
        });
        if (!isOperator)
            return false;
        const Tokens head(chunk.tokens.begin(), std::ranges::find(chunk.tokens, "{", &Token::text));
        return std::ranges::none_of(head, [&](const Token& token) {
            return token.isWord && m_declarations.contains(token.text) && !m_reach.words.contains(token.text);
        });
    }

    const ParsedSource& m_source;
    std::vector<const Chunk*> m_candidates;
    std::multimap<std::string, const Chunk*, std::less<>> m_declarations;
    std::vector<std::string> m_pending;
    Reach m_reach;
};
} // namespace

std::string_view namespaceOpenedBy(const Chunk& chunk) {
    const Tokens tokens = chunk.tokens;
    return tokens.size() > 2 && tokens[0] == "using" && tokens[1] == "namespace" ? tokens[2].text : "";
}

std::vector<Source> filesWithin(const ParsedSource& source, const Reach& reach) {
    std::vector<Source> files;
    for (const UserFile& file : source.translation.files()) {
        files.push_back({file.path, file.text});
        for (const Chunk& chunk : source.chunks)
            if (chunk.file == &file && !reach.chunks.contains(&chunk))
                blankCode(files.back().text, file, chunk.tokens);
    }
    return files;
}

Reach reachOf(const ParsedSource& source, const Chunk* kernel, std::string_view alsoUsed) {
    Search search(source);
    if (kernel)
        search.take(*kernel);
    else
        search.takeAllDeviceCode();
    for (const std::string_view word : wordsIn(alsoUsed))
        search.use(word);
    return search.finish();
}
} // namespace wb
