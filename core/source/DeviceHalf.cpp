#include "core/source/DeviceHalf.h"

#include "core/source/Headers.h"
#include "core/source/HostMembers.h"
#include "core/support/Text.h"

namespace wb {
namespace {
class Splitter {
public:
    Splitter(const ParsedSource& source, const Reach& reach, const HeaderPolicy& policy)
        : m_source(source), m_translation(source.translation), m_reach(reach), m_policy(policy) {
        for (const UserFile& file : m_translation.files())
            m_texts[&file] = file.text;
    }

    DeviceHalf run() {
        for (const UserFile& file : m_translation.files())
            disguiseCompiler(file);
        for (const Chunk& chunk : m_source.chunks) {
            if (m_reach.chunks.contains(&chunk))
                adapt(chunk);
            else
                leaveOut(chunk);
        }
        m_half.preamble = preambleOf(m_translation.files()[0]);
        for (const UserFile& file : m_translation.files()) {
            for (const Tokens directive : file.directives)
                rewriteInclude(file, directive);
            leaveOutSkippedHostCode(file);
            std::string& text = m_texts[&file];
            for (const auto& [offset, inserted] : m_insertions[&file])
                text.insert(offset, inserted);
            m_half.files.push_back({file.path, std::string(withoutBom(text))});
        }
        m_half.broughtHeaders = headersBroughtBy(m_included, m_reach);
        if (std::ranges::any_of(m_reach.chunks, [](const Chunk* chunk) {
                return isOneOf(namespaceOpenedBy(*chunk), "cooperative_groups nvcuda cub thrust at torch");
            }))
            m_half.broughtHeaders.emplace_back("warpbench_namespaces.h");
        return m_half;
    }

private:
    // The user's code must see nvcc, while NVIDIA's headers must still see NVRTC. Each name keeps its length.
    void disguiseCompiler(const UserFile& file) {
        const auto disguise = [&](Tokens tokens) {
            for (const Token& token : tokens)
                if (token == "__GNUC__" || token == "__CUDACC_RTC__")
                    m_texts[&file].replace(token.offset, 4, "__wb");
                else if (token == "register") // nvcc only warns of it
                    blank(m_texts[&file], {&token, 1});
        };
        disguise(file.code);
        for (const Tokens directive : file.directives)
            disguise(directive);
        for (const Tokens directive : file.skippedDirectives)
            disguise(directive);
    }

    void adapt(const Chunk& chunk) {
        std::string& text = m_texts[chunk.file];
        // nvcc lets constants come from a host function that is constexpr, and NVRTC has no host functions. The
        // prelude's macro is as long as the word that it replaces.
        for (const Token* word : hostConstexprWordsOf(m_source, chunk))
            text.replace(word->offset, word->text.size(), "__WB_CX__");
        for (const HostMember& member : hostMembersOf(m_source, chunk)) {
            const Token& specifiers = member.tokens[member.specifiers];
            m_half.hostMembers.try_emplace(
                std::string(member.name),
                DeviceHalf::HostName{.start = m_translation.locationAt(*chunk.file, specifiers.offset),
                                     .isFunction = true});
            blankCode(text, *chunk.file, member.removed);
            auto& insertions = m_insertions[chunk.file];
            if (member.isRemovedWhole()) {
                if (member.isVirtual) // the table's pointer stays
                    insertions[specifiers.offset] =
                        fmt::format("__device__ virtual void __wb_slot{}() {{}}", specifiers.offset);
                continue;
            }
            insertions[specifiers.offset] = "__device__ ";
            if (member.removed.empty())
                continue;
            // The table of an object that is made on the device needs every entry.
            insertions[member.removed[0].offset] = member.isVirtual ? "{ __trap(); __builtin_unreachable(); }" : ";";
            for (const Token& token : member.tokens) // an inline function must have a body
                if (isOneOf(token.text, "inline __forceinline__"))
                    blank(text, {&token, 1});
        }
    }

    void leaveOut(const Chunk& chunk) {
        blankCode(m_texts[chunk.file], *chunk.file, chunk.tokens);
        for (const CXCursor& cursor : chunk.cursors)
            if ((isFunction(cursor) || cursor.kind == CXCursor_VarDecl) && m_reach.words.contains(nameOf(cursor)))
                m_half.hostNames.try_emplace(
                    nameOf(cursor),
                    DeviceHalf::HostName{.start = m_translation.locationAt(*chunk.file, chunk.tokens[0].offset),
                                         .isFunction = isFunction(cursor),
                                         .isTemplate = chunk.tokens[0] == "template"});
    }

    void leaveOutSkippedHostCode(const UserFile& file) {
        for (const Tokens directive : file.skippedDirectives)
            if (const std::string_view name = includedName(file, directive);
                !name.empty() && useOf(name, m_reach, m_policy.folders) == HeaderUse::None)
                blank(m_texts[&file], directive);
        for (Tokens rest : file.skippedCode) {
            const auto holdsIt = [&](const Chunk* chunk) {
                return chunk->file == &file && chunk->tokens[0].offset < rest[0].offset &&
                       rest[0].offset < chunk->tokens.back().offset;
            };
            if (rest.empty() || std::ranges::any_of(m_reach.chunks, holdsIt))
                continue;
            const auto isWithinOther = [&](const Chunk& chunk) { return holdsIt(&chunk); };
            if (std::ranges::any_of(m_source.chunks, isWithinOther)) {
                blank(m_texts[&file], rest);
                continue;
            }
            while (!rest.empty()) {
                const Tokens declaration = rest.first(std::max<size_t>(declarationLength(rest), 1));
                if (parameterListOf(declaration) && !hasDeviceKeyword(m_source.macros.expanded(file, declaration)))
                    blank(m_texts[&file], declaration);
                rest = rest.subspan(declaration.size());
            }
        }
    }

    bool isDropped(HeaderUse use) const {
        return use == HeaderUse::None || (use == HeaderUse::Unused && !m_policy.keepsUnusedLibraries) ||
               (use == HeaderUse::Absent && m_policy.leavesOutAbsent);
    }

    void rewriteInclude(const UserFile& file, Tokens directive) {
        const std::string_view name = includedName(file, directive);
        if (name.empty())
            return;
        if (const UserFile* local = includedFile(m_translation, file, directive)) {
            blank(m_texts[&file], directive.subspan(2));
            m_insertions[&file][directive[2].offset] = '"' + local->path + '"';
            return;
        }
        m_included.push_back(name);
        const HeaderUse use = useOf(name, m_reach, m_policy.folders);
        if (!isDropped(use))
            return;
        blank(m_texts[&file], directive);
        m_half.leavesOutLibraries |= use == HeaderUse::Unused;
        if (use == HeaderUse::Absent)
            m_half.absentHeaders.push_back({std::string(name), m_translation.locationAt(file, directive[2].offset)});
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
            const HeaderUse use = name.empty() ? HeaderUse::Needed : useOf(name, m_reach, m_policy.folders);
            if (isDropped(use))
                continue;
            directives +=
                m_texts.at(&file).substr(directive[0].offset, directive.back().end() - directive[0].offset) + "\n";
            if (use == HeaderUse::NeededLarge || use == HeaderUse::Unused)
                lengthThatPays = directives.size();
        }
        return directives.substr(0, lengthThatPays);
    }

    const ParsedSource& m_source;
    const Translation& m_translation;
    const Reach& m_reach;
    const HeaderPolicy& m_policy;
    std::map<const UserFile*, std::string> m_texts;
    std::map<const UserFile*, std::map<uint32_t, std::string, std::greater<>>> m_insertions; ///< The last comes first.
    std::vector<std::string_view> m_included;
    DeviceHalf m_half;
};
} // namespace

DeviceHalf deviceHalfOf(const ParsedSource& source, const Reach& reach, const HeaderPolicy& policy) {
    return Splitter(source, reach, policy).run();
}
} // namespace wb
