#include "core/source/HostHalf.h"

#include "core/source/Chunks.h"
#include "core/source/Headers.h"
#include "core/source/Types.h"
#include "core/support/Text.h"

#include <set>

namespace wb {
namespace {
// Our own header has the runtime. The rest is for device code, or a library that we lack and will name if it is used.
bool isNvidiaHeader(std::string_view name) {
    if (isOneOf(name, "cuda_fp16.h cuda_bf16.h mma.h cuComplex.h math_constants.h"))
        return false;
    constexpr std::string_view prefixes =
        "cuda cub/ cublas cufft cusparse cusolver cudnn curand thrust/ cooperative_groups device_ vector_ driver_ "
        "builtin_types math_functions nvtx nvToolsExt nccl nvrtc nvml sm_";
    return std::ranges::any_of(split(prefixes, ' '), [&](std::string_view prefix) { return name.starts_with(prefix); });
}

std::string spelled(Tokens tokens) {
    std::string text;
    for (size_t at = 0; at < tokens.size(); ++at)
        text.append(at > 0 && tokens[at].offset > tokens[at - 1].end() ? " " : "").append(tokens[at].text);
    return text;
}

class Rewriter {
public:
    explicit Rewriter(const Translation& translation)
        : m_translation(translation), m_chunks(ParsedSource(translation).chunks) {
        for (const UserFile& file : translation.files())
            m_texts[&file] = file.text;
        for (const Chunk& chunk : m_chunks)
            if (std::ranges::none_of(chunk.cursors, [](const CXCursor& cursor) {
                    return std::ranges::any_of(functionsIn(cursor), isOnDevice);
                }))
                for (const Token& token : chunk.tokens)
                    m_namedByHost.insert(token.text);
    }

    HostHalf run() {
        for (const Chunk& chunk : m_chunks)
            rewriteChunk(chunk);
        for (const UserFile& file : m_translation.files()) {
            for (const Tokens directive : file.directives) {
                rewriteLaunches(file, directive, true);
                rewriteFunctionsInMacro(file, directive);
                removeNoInline(file, directive);
                rewriteInclude(file, directive);
            }
            removeNoInline(file, file.code);
            std::string& text = m_texts[&file];
            m_hostNamesLibcudacxx |= std::ranges::any_of(file.code, [&](const Token& token) {
                return (token == "cuda" || token == "thrust") && text[token.offset] != ' ';
            });
            std::ranges::stable_sort(m_insertions[&file], std::greater(), &Insertion::first);
            for (const auto& [offset, inserted] : m_insertions[&file])
                text.insert(offset, inserted);
            m_half.files.push_back({file.path, std::string(withoutBom(text))});
        }
        findLeadingIncludes();
        includeLibcudacxx();
        return m_half;
    }

private:
    using Insertion = std::pair<uint32_t, std::string>;

    void replace(const UserFile& file, Tokens tokens, std::string text) {
        blank(m_texts[&file], tokens);
        m_insertions[&file].emplace_back(tokens[0].offset, std::move(text));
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
            rewriteLaunches(*chunk.file, chunk.tokens, false);
            findCalls(chunk);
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
        if (!isKernel(function) && (!m_namedByHost.contains(nameOf(function)) ||
                                    function.kind == CXCursor_Constructor || function.kind == CXCursor_Destructor))
            return blank(m_texts[chunk.file], tokens);
        size_t open = tokens.size() - 1;
        for (int depth = 0; open > 0 && (depth += int(tokens[open] == "}") - int(tokens[open] == "{")) > 0;)
            --open;
        if (tokens[open] == "{")
            replace(*chunk.file, tokens.subspan(open),
                    isKernel(function) ? "{ ::warpbench::stub(" + parameterNames(function) + "); }"
                                       : "{ __builtin_trap(); }");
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

    // k<<<g, b>>>(x) becomes k(x), launch(g, b): the call picks the overload and converts the arguments as ever.
    void rewriteLaunches(const UserFile& file, Tokens tokens, bool inMacro) {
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
            const std::string line =
                inMacro ? "__LINE__" : std::to_string(m_translation.locationAt(file, tokens[open].offset).line);
            const std::string launch = fmt::format(", ::warpbench::launch(::warpbench::Site(__FILE__, {}), {})", line,
                                                   spelled(tokens.subspan(first, last - first)));
            const Tokens brackets = tokens.subspan(open, close - open + 1);
            if (close + 1 < tokens.size() && tokens[close + 1] == "(") {
                blank(m_texts[&file], brackets);
                m_insertions[&file].emplace_back(tokens[closingBracket(tokens, close + 1)].end(), launch);
            } else { // the arguments follow where the macro is used
                const std::string macro = fmt::format("WARPBENCH_LAUNCH_{}", m_half.macros.size());
                m_half.macros += fmt::format("#define {}(...) (__VA_ARGS__){}\n", macro, launch);
                replace(file, brackets, " " + macro);
            }
        }
    }

    void rewriteInclude(const UserFile& file, Tokens directive) {
        const std::string_view name = includedName(file, directive);
        if (name.empty())
            return;
        if (const UserFile* local = includedFile(m_translation, file, directive)) {
            const auto& files = m_translation.files();
            replace(file, directive.subspan(2),
                    includePlaceholder(size_t(std::ranges::find(files, local->path, &UserFile::path) - files.begin())));
        } else if (isNvidiaHeader(name)) {
            blank(m_texts[&file], directive);
            if (name.starts_with("cuda/") || name == "thrust/complex.h")
                m_libcudacxxIncludes += fmt::format("#include <{}>\n", name);
        }
    }

    // It takes a second to compile, and mostly only device code wants it. It must see a plain C++ compiler,
    // and leave our small stand-in for __half alone.
    void includeLibcudacxx() {
        m_half.usesLibcudacxx = m_hostNamesLibcudacxx && !m_libcudacxxIncludes.empty();
        if (m_half.usesLibcudacxx)
            m_half.macros += "#undef __CUDACC__\n#undef __NVCC__\n#define CCCL_DISABLE_FP16_SUPPORT\n" +
                             m_libcudacxxIncludes + "#define __CUDACC__ 1\n#define __NVCC__ 1\n";
    }

    void findLeadingIncludes() {
        const UserFile& file = m_translation.files()[0];
        for (const Tokens directive : file.directives) {
            const std::string_view name = includedName(file, directive);
            if (name.empty() || (!file.code.empty() && directive[0].offset > file.code[0].offset) ||
                includedFile(m_translation, file, directive))
                return;
            if (!isNvidiaHeader(name))
                m_half.leadingIncludes.emplace_back(name);
        }
    }

    void findCalls(const Chunk& chunk) {
        const Tokens tokens = chunk.tokens;
        for (size_t at = 1; at + 2 < tokens.size(); ++at) {
            if (!tokens[at].text.starts_with("cuda") || tokens[at + 1] != "(")
                continue;
            const size_t close = closingBracket(tokens, at + 1);
            CallSite call{m_translation.locationAt(*chunk.file, tokens[at].offset)};
            call.dropsResult =
                isOneOf(tokens[at - 1].text, "; { } ) else") && close + 1 < tokens.size() && tokens[close + 1] == ";";
            if (tokens[at].text.starts_with("cudaMalloc") || tokens[at] == "cudaHostAlloc")
                describeTarget(chunk, tokens.subspan(at + 2, close - std::min(close, at + 2)), call);
            m_half.calls.push_back(std::move(call));
        }
    }

    // Of `(void**)&a->b, size`, that is "a->b".
    void describeTarget(const Chunk& chunk, Tokens arguments, CallSite& call) const {
        Tokens target(arguments.begin(), std::ranges::find(arguments, ",", &Token::text));
        if (const auto address = std::ranges::find(target, "&", &Token::text); address != target.end())
            target = {address + 1, target.end()};
        while (!target.empty() && (target.front() == "(" || target.back() == ")"))
            target = target.front() == "("
                         ? target.subspan(
                               std::ranges::count(target, "*", &Token::text) > 0 ? closingBracket(target, 0) + 1 : 1)
                         : target.first(target.size() - 1);
        call.variable = replaced(spelled(target), " ", "");
        const auto last = std::ranges::find(target, "[", &Token::text);
        if (last == target.begin())
            return;
        std::vector<CXCursor> candidates = m_translation.declarations();
        for (const CXCursor& cursor : chunk.cursors)
            std::ranges::copy(descendantsOf(cursor, CXCursor_VarDecl), std::back_inserter(candidates));
        for (const CXCursor& candidate : candidates)
            if (CXType type = clang_getCursorType(candidate); candidate.kind == CXCursor_VarDecl &&
                                                              nameOf(candidate) == (last - 1)->text &&
                                                              !clang_isInvalidDeclaration(candidate)) {
                peelExtents(type);
                if (const auto element =
                        type.kind == CXType_Pointer ? elementTypeOf(clang_getPointeeType(type)) : badInput(""))
                    call.element = *element;
            }
    }

    const Translation& m_translation;
    std::vector<Chunk> m_chunks;
    std::set<std::string_view> m_namedByHost;
    std::map<const UserFile*, std::string> m_texts;
    std::map<const UserFile*, std::vector<Insertion>> m_insertions;
    std::string m_libcudacxxIncludes;
    bool m_hostNamesLibcudacxx = false;
    HostHalf m_half;
};
} // namespace

HostHalf hostHalfOf(const Translation& translation) {
    return Rewriter(translation).run();
}

std::string includePlaceholder(size_t index) {
    return fmt::format("\"warpbench-file-{}\"", index);
}
} // namespace wb
