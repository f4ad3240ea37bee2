#include "core/source/HostHalf.h"

#include "core/source/CallSites.h"
#include "core/source/Headers.h"
#include "core/source/Kernels.h"
#include "core/support/Text.h"

#include <set>

namespace wb {
namespace {
// A C++ compiler has no use for these. If the host's code names something in them, it fails, and nvcc takes over.
bool isForDeviceOnly(std::string_view header) {
    constexpr std::string_view prefixes =
        "cub/ cooperative_groups device_ sm_ cuda_pipeline cuda_awbarrier math_functions";
    return std::ranges::any_of(split(prefixes, ' '),
                               [&](std::string_view prefix) { return header.starts_with(prefix); });
}

// Where the name of the kernel before <<< begins: `a::b<int>`, `name##Kernel`, `table[i]` or `(*pointer)`.
std::optional<size_t> startOfCallee(Tokens tokens, size_t end) {
    size_t at = end;
    int depth = 0;
    while (at > 0) {
        const Token& token = tokens[--at];
        if (isOneOf(token.text, ") ] > >>"))
            depth += token == ">>" ? 2 : 1;
        else if (isOneOf(token.text, "( [ <"))
            --depth;
        else if (isOneOf(token.text, "; { }"))
            return std::nullopt;
        const bool isJoined = at > 0 && (isOneOf(tokens[at - 1].text, ":: ## . ->") ||
                                         (token == "::" && tokens[at - 1].isWord && tokens[at - 1] != "else"));
        if (depth == 0 && !isJoined &&
            (token.isWord || token == "::" || (token == "(" && (at == 0 || !tokens[at - 1].isWord))))
            return at;
    }
    return std::nullopt;
}

class Rewriter {
public:
    explicit Rewriter(const ParsedSource& source) : m_translation(source.translation), m_chunks(source.chunks) {
        for (const UserFile& file : m_translation.files())
            m_texts[&file] = file.text;
        for (const KernelChoice& kernel : choicesOf(m_translation))
            m_kernels.insert(nameOf(kernel.declaration));
        for (const CXCursor& cursor : m_translation.declarations())
            if (isFunction(cursor) && !isKernel(cursor))
                m_functions.insert(nameOf(cursor));
        for (const DeviceVariable& variable : deviceVariablesOf(m_translation))
            m_variables.insert(variable.name.substr(variable.name.rfind(':') + 1));
    }

    HostHalf run() {
        for (const Chunk& chunk : m_chunks)
            rewriteChunk(chunk);
        for (const UserFile& file : m_translation.files())
            m_hostNamesLibcudacxx |= std::ranges::any_of(file.code, [&](const Token& token) {
                return (token == "cuda" || token == "thrust") && m_texts[&file][token.offset] != ' ';
            });
        for (const UserFile& file : m_translation.files()) {
            for (const Tokens directive : file.directives) {
                rewriteLaunches(file, directive);
                rewriteFunctionsInMacro(file, directive);
                removeNoInline(file, directive);
                rewriteInclude(file, directive);
                doubtWords(directive);
            }
            removeNoInline(file, file.code);
            doubtWords(file.code);
            doubtSkippedCode(file);
            std::string& text = m_texts[&file];
            std::ranges::stable_sort(m_insertions[&file], std::greater(), &Insertion::first);
            for (const auto& [offset, inserted] : m_insertions[&file])
                text.insert(offset, inserted);
            m_half.files.push_back({file.path, std::string(withoutBom(text))});
        }
        findLeadingIncludes();
        return m_half;
    }

private:
    using Insertion = std::pair<uint32_t, std::string>;

    void replace(const UserFile& file, Tokens tokens, std::string text) {
        blank(m_texts[&file], tokens);
        m_insertions[&file].emplace_back(tokens[0].offset, std::move(text));
    }

    void doubt(std::string reason) {
        if (m_half.doubt.empty())
            m_half.doubt = std::move(reason);
    }

    // They depend on what only nvcc does, or defines.
    void doubtWords(Tokens tokens) {
        for (const Token& token : tokens)
            if (isOneOf(token.text,
                        "__managed__ virtual omp __NVCC__ __CUDA_ARCH_LIST__ CUDA_API_PER_THREAD_DEFAULT_STREAM") ||
                token.text.starts_with("__CUDACC"))
                doubt(fmt::format("it uses {}", token.text));
    }

    // The source was read as the device sees it. What only the host sees has not been rewritten.
    void doubtSkippedCode(const UserFile& file) {
        for (const Tokens directive : file.skippedDirectives)
            if (directive.size() > 2 && directive[1] == "include" && directive[2].text.starts_with('"'))
                doubt("it includes a header under a condition");
        for (const Tokens code : file.skippedCode)
            if (containsToken(code, "__global__"))
                doubt("it has a kernel under a condition");
    }

    // A C++ compiler would let these pass, and they would do nothing.
    void doubtUsesOfDeviceNames(Tokens tokens) {
        std::vector<std::string_view> callees{""};
        for (size_t at = 1; at + 1 < tokens.size(); ++at) {
            if (tokens[at] == "(")
                callees.push_back(tokens[at - 1].text);
            else if (tokens[at] == ")" && callees.size() > 1)
                callees.pop_back();
            if (m_variables.contains(tokens[at].text) && !contains(callees.back(), "Symbol") &&
                callees.back() != "sizeof")
                doubt(fmt::format("its host code names the device variable {}", tokens[at].text));
            if (!m_kernels.contains(tokens[at].text) || tokens[at - 1] == "void")
                continue;
            const size_t next = (tokens[at + 1] == "<" ? closingAngle(tokens, at + 1).value_or(at) : at) + 1;
            if (next < tokens.size() && tokens[next] == "(")
                doubt(fmt::format("it calls the kernel {} like a function", tokens[at].text));
        }
    }

    void rewriteChunk(const Chunk& chunk) {
        bool isDeviceOnly = false;
        for (const CXCursor& cursor : chunk.cursors)
            for (const CXCursor& function : functionsIn(cursor))
                if (isOnDevice(function) && !hasChild(function, CXCursor_CUDAHostAttr) && !isWrittenByMacro(function)) {
                    rewriteDeviceFunction(chunk, function);
                    isDeviceOnly = isFunction(cursor);
                }
        // Types of device libraries are unknown here.
        const bool isLibraryAlias =
            isOneOf(chunk.tokens[0].text, "using typedef") && !chunk.errors.empty() &&
            std::ranges::any_of(split("cub cg cooperative_groups wmma cuda thrust", ' '),
                                [&](std::string_view name) { return containsToken(chunk.tokens, name); });
        if (isLibraryAlias ||
            (chunk.cursors.empty() && containsToken(chunk.tokens, "__device__") && chunk.tokens.back() == "}")) {
            blank(m_texts[chunk.file], chunk.tokens);
        } else if (!isDeviceOnly) {
            rewriteLaunches(*chunk.file, chunk.tokens);
            if (!hasDeviceKeyword(chunk.tokens))
                doubtUsesOfDeviceNames(chunk.tokens);
        }
    }

    // It cannot be a macro here, because the standard library uses the same word in attributes.
    void removeNoInline(const UserFile& file, Tokens tokens) {
        for (size_t at = 0; at < tokens.size(); ++at)
            if (tokens[at] == "__noinline__" && (at == 0 || !isOneOf(tokens[at - 1].text, "( , define")))
                blank(m_texts[&file], tokens.subspan(at, 1));
    }

    bool isWrittenByMacro(CXCursor function) const {
        const Tokens tokens = m_translation.tokensOf(function);
        return tokens.size() > 2 && tokens[0] != nameOf(function) && tokens[1] == "(" &&
               closingBracket(tokens, 1) == tokens.size() - 1;
    }

    // A macro's text has no syntax tree, so its functions are found by their brackets.
    void rewriteFunctionsInMacro(const UserFile& file, Tokens directive) {
        for (size_t at = 1; at < directive.size(); ++at) {
            if (!isOneOf(directive[at].text, "__global__ __device__"))
                continue;
            const Tokens head(directive.begin() + at - 1, std::ranges::find(directive.subspan(at), "{", &Token::text));
            const size_t body = at - 1 + head.size();
            if (body == directive.size() || head.back() != ")" || containsToken(head, "__host__") ||
                containsToken(head.subspan(1), ";") || closingBracket(directive, body) >= directive.size())
                continue;
            std::vector<std::string> names;
            for (size_t token = 1, depth = 0; token < head.size(); ++token) {
                if (head[token] == "(" && depth++ == 0)
                    names.clear();
                if (depth == 1 && isOneOf(head[token].text, ", )") && head[token - 1].isWord &&
                    head[token - 1] != "void")
                    names.emplace_back(head[token - 1].text);
                depth -= size_t(head[token] == ")");
            }
            const size_t end = closingBracket(directive, body);
            // The line continuations stay, or the macro would end early.
            std::string& text = m_texts[&file];
            for (uint32_t offset = directive[body].offset + 1; offset < directive[end].end() - 1; ++offset)
                if (const std::string_view rest = std::string_view(text).substr(offset);
                    !contains("\r\n", rest.substr(0, 1)) && !rest.starts_with("\\\n") && !rest.starts_with("\\\r"))
                    text[offset] = ' ';
            m_insertions[&file].emplace_back(
                directive[body].end(), directive[at] == "__global__" ? "::warpbench::stub(" + joined(names, ", ") + ");"
                                                                     : "__builtin_trap();");
            at = end;
        }
    }

    void rewriteDeviceFunction(const Chunk& chunk, CXCursor function) {
        const Tokens tokens = wholeFunction(chunk, m_translation, function);
        if (tokens.empty() ||
            (!isKernel(function) && containsToken(tokens.first(std::min<size_t>(tokens.size(), 8)), "constexpr")))
            return;
        if (containsToken(tokens, "<<<"))
            doubt("a kernel launches kernels");
        if (!isKernel(function))
            return blank(m_texts[chunk.file], tokens);
        const size_t parameters = parameterListOf(tokens).value_or(0);
        const auto body = std::ranges::find(tokens.subspan(closingBracket(tokens, parameters)), "{", &Token::text);
        if (body != tokens.end())
            replace(*chunk.file, {body, tokens.end()}, "{ ::warpbench::stub(" + parameterNames(function) + "); }");
    }

    std::string parameterNames(CXCursor kernel) {
        std::vector<std::string> names;
        for (const CXCursor& parameter : childrenOf(kernel)) {
            if (parameter.kind != CXCursor_ParmDecl)
                continue;
            names.push_back(nameOf(parameter));
            if (const Extent extent = m_translation.extentOf(parameter); names.back().empty()) {
                names.back() = fmt::format("warpbench_unnamed{}", names.size());
                m_insertions[extent.file].emplace_back(extent.end, " " + names.back());
            }
            names.back() += containsToken(m_translation.tokensOf(parameter), "...") ? "..." : "";
        }
        return joined(names, ", ");
    }

    // Formatters write "<< <" and ">> >", which nvcc takes too. Returns how many tokens the brackets at `at` have, or
    // 0.
    static size_t tripleBracketAt(Tokens tokens, size_t at, std::string_view triple) {
        const bool isSplit = tokens[at] == triple.substr(1) && at + 1 < tokens.size() &&
                             tokens[at + 1] == triple.substr(2) && at > 0 && tokens[at - 1] != "operator";
        return isSplit ? 2 : size_t(tokens[at] == triple);
    }

    // k<<<g, b>>>(x) becomes (push(g, b) ? (void)0 : k(x)), as with nvcc.
    void rewriteLaunches(const UserFile& file, Tokens tokens) {
        for (size_t open = 0; open < tokens.size(); ++open) {
            const size_t first = open + tripleBracketAt(tokens, open, "<<<");
            if (first == open)
                continue;
            size_t last = first;
            while (last < tokens.size() && tripleBracketAt(tokens, last, ">>>") == 0)
                ++last;
            if (last == tokens.size())
                return;
            const size_t close = last + tripleBracketAt(tokens, last, ">>>") - 1;
            const std::optional<size_t> callee = startOfCallee(tokens, open);
            if (!callee || close + 1 == tokens.size() || tokens[close + 1] != "(")
                return doubt("a macro writes a part of a launch");
            for (const Token& token : tokens.subspan(*callee, open - *callee))
                if (m_functions.contains(token.text) && !m_kernels.contains(token.text))
                    doubt(fmt::format("it launches {}, which is no kernel", token.text));
            blank(m_texts[&file], tokens.subspan(open, close - open + 1));
            m_insertions[&file].emplace_back(tokens[*callee].offset,
                                             fmt::format("(__cudaPushCallConfiguration({}) ? (void)0 : ",
                                                         spelled(tokens.subspan(first, last - first))));
            m_insertions[&file].emplace_back(tokens[closingBracket(tokens, close + 1)].end(), ")");
        }
    }

    void rewriteInclude(const UserFile& file, Tokens directive) {
        const std::string_view name = includedName(file, directive);
        if (name.empty())
            return;
        // libcu++ takes a second to compile, and mostly only device code wants it.
        const bool isLibcudacxx = name.starts_with("cuda/") || name == "thrust/complex.h";
        if (const UserFile* local = includedFile(m_translation, file, directive)) {
            const auto& files = m_translation.files();
            replace(file, directive.subspan(2),
                    includePlaceholder(size_t(std::ranges::find(files, local->path, &UserFile::path) - files.begin())));
        } else if (name == "mma.h") {
            replace(file, directive.subspan(2), "<cuda_fp16.h>");
        } else if (isForDeviceOnly(name) || (isLibcudacxx && !m_hostNamesLibcudacxx)) {
            blank(m_texts[&file], directive);
        } else if (name.starts_with("thrust/") && !isLibcudacxx) {
            doubt("it uses Thrust");
        }
    }

    void findLeadingIncludes() {
        const UserFile& file = m_translation.files()[0];
        for (const Tokens directive : file.directives) {
            const std::string_view name = includedName(file, directive);
            if (name.empty() || (!file.code.empty() && directive[0].offset > file.code[0].offset) ||
                includedFile(m_translation, file, directive))
                return;
            if (!isForDeviceOnly(name) && !name.starts_with("cuda/"))
                m_half.leadingIncludes.emplace_back(name);
        }
    }

    const Translation& m_translation;
    const std::vector<Chunk>& m_chunks;
    std::set<std::string, std::less<>> m_kernels;
    std::set<std::string, std::less<>> m_functions;
    std::set<std::string, std::less<>> m_variables;
    std::map<const UserFile*, std::string> m_texts;
    std::map<const UserFile*, std::vector<Insertion>> m_insertions;
    bool m_hostNamesLibcudacxx = false;
    HostHalf m_half;
};
} // namespace

HostHalf hostHalfOf(const ParsedSource& source) {
    return Rewriter(source).run();
}

std::string includePlaceholder(size_t index) {
    return fmt::format("\"warpbench-file-{}\"", index);
}
} // namespace wb
