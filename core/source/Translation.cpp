#include "core/source/Translation.h"

#include "core/support/Files.h"
#include "core/support/Limits.h"
#include "core/support/Text.h"

#include <unistd.h>

#include <ranges>

namespace wb {
namespace {
uint32_t offsetOf(CXSourceLocation location, CXFile* file = nullptr) {
    unsigned offset = 0;
    clang_getExpansionLocation(location, file, nullptr, nullptr, &offset);
    return offset;
}

std::vector<std::string> argumentsFor(const Source& source, const CompileOptions& options) {
    const Path resources = resourceFolder();
    const std::string_view digits =
        std::string_view(options.architecture).substr(std::min<size_t>(3, options.architecture.size()));
    std::vector<std::string> arguments{
        "-xcuda",
        "--cuda-host-only",
        "-nocudainc",
        "-nocudalib",
        "--cuda-path=/nonexistent",
        "-nostdinc",
        "-std=c++20",
        "-w",
        "-fgnuc-version=12",
        "-ferror-limit=0",
        "-fno-spell-checking",
        "-fretain-comments-from-system-headers",
        "-isystem",
        resources / "include",
        "-isystem",
        resources / "outline",
        "-include",
        "cuda_builtins.h",
        fmt::format("-D__CUDA_ARCH__={}0", digits.substr(0, digits.find_first_not_of("0123456789")))};
    arguments.push_back(fmt::format("-D__CUDACC_VER_MAJOR__={}", options.toolkitVersion / 1000));
    arguments.push_back(fmt::format("-D__CUDACC_VER_MINOR__={}", options.toolkitVersion % 1000 / 10));
    // load_inline adds this include itself.
    if (contains(source.text, "at::") || contains(source.text, "c10::") || contains(source.text, "torch::"))
        arguments.insert(arguments.end(), {"-include", "torch/extension.h"});
    for (const std::string& define : options.defines)
        arguments.push_back("-D" + define);
    for (const std::string& folder : options.includeFolders)
        arguments.push_back("-I" + folder);
    return arguments;
}

// Whether a line ends between two tokens, other than by a backslash.
bool breaksLine(std::string_view gap) {
    for (size_t at = gap.find('\n'); at != std::string_view::npos; at = gap.find('\n', at + 1))
        if (!gap.substr(0, at).ends_with('\\') && !gap.substr(0, at).ends_with("\\\r"))
            return true;
    return false;
}

std::vector<bool> skippedBytes(CXTranslationUnit unit, const UserFile& file) {
    std::vector<bool> skipped(file.text.size() + 1);
    CXSourceRangeList* list = clang_getSkippedRanges(unit, file.handle);
    for (const CXSourceRange& range : std::span(list->ranges, list->count))
        std::fill(skipped.begin() + offsetOf(clang_getRangeStart(range)),
                  skipped.begin() + offsetOf(clang_getRangeEnd(range)), true);
    clang_disposeSourceRangeList(list);
    return skipped;
}

void tokenize(CXTranslationUnit unit, UserFile& file) {
    const std::vector<bool> skipped = skippedBytes(unit, file);
    const std::string_view text = file.text;
    CXToken* tokens = nullptr;
    unsigned count = 0;
    clang_tokenize(unit,
                   clang_getRange(clang_getLocationForOffset(unit, file.handle, 0),
                                  clang_getLocationForOffset(unit, file.handle, unsigned(text.size()))),
                   &tokens, &count);
    uint32_t previousEnd = 0;
    bool startsLine = true;
    bool inDirective = false;
    std::vector<std::vector<Token>>* directives = nullptr;
    for (const CXToken& raw : std::span(tokens, count)) {
        const CXSourceRange range = clang_getTokenExtent(unit, raw);
        const uint32_t begin = offsetOf(clang_getRangeStart(range));
        const CXTokenKind kind = clang_getTokenKind(raw);
        const Token token{text.substr(begin, offsetOf(clang_getRangeEnd(range)) - begin), begin,
                          kind == CXToken_Identifier || kind == CXToken_Keyword};
        startsLine |= breaksLine(text.substr(previousEnd, begin - previousEnd));
        previousEnd = token.end();
        if (kind == CXToken_Comment)
            continue;
        inDirective = startsLine ? token == "#" : inDirective;
        const bool startsDirective = std::exchange(startsLine, false) && inDirective;
        if (startsDirective) {
            directives = skipped[begin] ? &file.skippedDirectives : &file.directives;
            directives->emplace_back();
        }
        if (file.skippedCode.empty() || (!skipped[begin] && !file.skippedCode.back().empty()))
            file.skippedCode.emplace_back();
        (inDirective ? directives->back() : skipped[begin] ? file.skippedCode.back() : file.code).push_back(token);
    }
    clang_disposeTokens(unit, tokens, count);
}

// After the body of each function, where one more changes nothing.
std::string withSemicolons(const UserFile& file) {
    const Tokens code = file.code;
    std::string text;
    size_t copied = 0;
    for (size_t at = 1; at < code.size(); ++at) {
        if (code[at] != "(")
            continue;
        const bool isAttribute = isOneOf(code[at - 1].text, "__align__ alignas __attribute__");
        at = closingBracket(code, at);
        if (isAttribute || at + 1 == code.size() || code[at + 1] != "{")
            continue;
        at = closingBracket(code, at + 1);
        if (at + 1 < code.size() && code[at + 1].isWord) {
            text.append(file.text, copied, code[at].end() - copied) += ';';
            copied = code[at].end();
        }
    }
    return text.append(file.text, copied);
}
} // namespace

Tokens UserFile::between(uint32_t begin, uint32_t end) const {
    return {std::ranges::lower_bound(code, begin, {}, &Token::offset),
            std::ranges::lower_bound(code, std::max(begin, end), {}, &Token::offset)};
}

Result<std::unique_ptr<Translation>> Translation::parse(const Source& source, const CompileOptions& options,
                                                        const std::string& appendix) {
    WB_TRY(first, parseAsItIs(source, options, appendix));
    if (!first->hasSwallowedDeviceCode())
        return std::move(first);
    CompileOptions mended = options;
    mended.openFiles.clear();
    for (const UserFile& file : first->m_files | std::views::drop(1))
        mended.openFiles.push_back({file.path, withSemicolons(file)});
    return parseAsItIs({source.path, withSemicolons(first->m_files[0])}, mended, {});
}

// Clang takes a function whose first parameter has an unknown type for a variable, and skips to the next semicolon.
bool Translation::hasSwallowedDeviceCode() const {
    for (auto cursor = m_declarations.begin(); cursor != m_declarations.end(); ++cursor) {
        const Extent own = extentOf(*cursor);
        if (cursor->kind != CXCursor_VarDecl && cursor->kind != CXCursor_UnexposedDecl)
            continue;
        const Extent next = cursor + 1 != m_declarations.end() ? extentOf(cursor[1]) : Extent();
        const Tokens skipped = own.file->between(own.begin, next.file == own.file ? next.begin : UINT32_MAX);
        const Tokens later(std::ranges::find(skipped, "{", &Token::text), skipped.end());
        if (containsToken(later, "__global__") || containsToken(later, "__device__"))
            return true;
    }
    return false;
}

Result<std::unique_ptr<Translation>> Translation::parseAsItIs(const Source& source, const CompileOptions& options,
                                                              const std::string& appendix) {
    const std::vector<std::string> arguments = argumentsFor(source, options);
    std::vector<const char*> pointers(arguments.size());
    std::ranges::transform(arguments, pointers.begin(), &std::string::c_str);
    const std::string text = std::string(withoutBom(source.text)) + appendix;
    std::vector<CXUnsavedFile> unsaved{{source.path.c_str(), text.data(), text.size()}};
    for (const Source& file : options.openFiles)
        unsaved.push_back({file.path.c_str(), file.text.data(), file.text.size()});

    std::unique_ptr<Translation> translation(new Translation);
    translation->m_options = options;
    translation->m_index = clang_createIndex(0, 0);
    // As an incomplete unit, it instantiates no function: a launcher may name a kernel with a hundred sets of
    // arguments.
    alarm(unsigned(limits::outlineTime.count()));
    const CXErrorCode status = clang_parseTranslationUnit2(
        translation->m_index, source.path.c_str(), pointers.data(), int(pointers.size()), unsaved.data(),
        unsigned(unsaved.size()),
        CXTranslationUnit_KeepGoing | CXTranslationUnit_Incomplete | CXTranslationUnit_DetailedPreprocessingRecord |
            CXTranslationUnit_IncludeBriefCommentsInCodeCompletion,
        &translation->m_unit);
    alarm(0);
    if (status != CXError_Success)
        return fail(ErrorCode::OverLimit, "Reading {} went past the limit of the compiler's memory or stack.",
                    source.path);
    translation->addFile(clang_getFile(translation->m_unit, source.path.c_str()));
    clang_getInclusions(
        translation->m_unit,
        [](CXFile file, CXSourceLocation*, unsigned, CXClientData self) {
            static_cast<Translation*>(self)->addFile(file);
        },
        translation.get());
    translation->collectDeclarations(clang_getTranslationUnitCursor(translation->m_unit));
    return translation;
}

Translation::~Translation() {
    clang_disposeTranslationUnit(m_unit);
    clang_disposeIndex(m_index);
}

std::optional<double> Translation::valueOf(const std::string& expression) const {
    const auto probed =
        parse({m_files[0].path, m_files[0].text}, m_options, "\n;const double warpbench_value = " + expression + ";");
    if (!probed || (*probed)->declarations().empty() || nameOf((*probed)->declarations().back()) != "warpbench_value")
        return std::nullopt;
    return constantValueOf((*probed)->declarations().back());
}

std::optional<Location> Translation::whereNestedTooDeeply() const {
    for (const UserFile& file : m_files)
        for (int depth = 0; const Token& token : file.code) {
            depth += int(isOneOf(token.text, "( [ {")) - int(isOneOf(token.text, ") ] }"));
            if (depth > limits::nesting)
                return locationAt(file, token.offset);
        }
    return std::nullopt;
}

void Translation::addFile(CXFile handle) {
    const std::string path = Path(take(clang_getFileName(handle))).lexically_normal();
    if (fileOf(handle) ||
        (!m_files.empty() && clang_Location_isInSystemHeader(clang_getLocationForOffset(m_unit, handle, 0))))
        return;
    size_t size = 0;
    const char* contents = clang_getFileContents(m_unit, handle, &size);
    tokenize(m_unit, m_files.emplace_back(UserFile{path, contents ? std::string(contents, size) : "", handle}));
}

void Translation::collectDeclarations(CXCursor scope) {
    for (const CXCursor& cursor : childrenOf(scope)) {
        if (!clang_isDeclaration(cursor.kind) || !extentOf(cursor).file)
            continue;
        if (cursor.kind == CXCursor_Namespace || cursor.kind == CXCursor_LinkageSpec ||
            (cursor.kind == CXCursor_UnexposedDecl && containsToken(tokensOf(cursor), "\"C\"")))
            collectDeclarations(cursor);
        else
            m_declarations.push_back(cursor);
    }
}

const UserFile* Translation::fileOf(CXFile handle) const {
    const auto found = std::ranges::find_if(
        m_files, [&](const UserFile& file) { return clang_File_isEqual(file.handle, handle) != 0; });
    return found != m_files.end() ? &*found : nullptr;
}

Extent Translation::extentOf(CXCursor cursor) const {
    const CXSourceRange range = clang_getCursorExtent(cursor);
    CXFile handle = nullptr;
    const uint32_t begin = offsetOf(clang_getRangeStart(range), &handle);
    return {handle ? fileOf(handle) : nullptr, begin, std::max(offsetOf(clang_getRangeEnd(range)), begin + 1)};
}

Tokens Translation::tokensOf(CXCursor cursor) const {
    const Extent extent = extentOf(cursor);
    return extent.file ? extent.file->between(extent.begin, extent.end) : Tokens();
}

Location Translation::locationOf(CXSourceLocation place) const {
    CXFile handle = nullptr;
    unsigned line = 0;
    unsigned column = 0;
    clang_getExpansionLocation(place, &handle, &line, &column, nullptr);
    const UserFile* file = handle ? fileOf(handle) : nullptr;
    return file ? Location{file->path, int(line), int(column)} : Location();
}

std::string take(CXString string) {
    const char* characters = clang_getCString(string);
    std::string text = characters ? characters : "";
    clang_disposeString(string);
    return text;
}

std::string nameOf(CXCursor cursor) {
    return take(clang_getCursorSpelling(cursor));
}

std::string qualifiedNameOf(CXCursor cursor) {
    std::string name = nameOf(cursor);
    for (CXCursor scope = clang_getCursorSemanticParent(cursor); clang_isDeclaration(scope.kind);
         scope = clang_getCursorSemanticParent(scope))
        if (const std::string part = nameOf(scope); !part.empty())
            name.insert(0, part + "::");
    return name;
}

std::vector<CXCursor> childrenOf(CXCursor cursor) {
    std::vector<CXCursor> children;
    clang_visitChildren(
        cursor,
        [](CXCursor child, CXCursor, CXClientData list) {
            static_cast<std::vector<CXCursor>*>(list)->push_back(child);
            return CXChildVisit_Continue;
        },
        &children);
    return children;
}

std::vector<CXCursor> descendantsOf(CXCursor cursor, CXCursorKind kind) {
    std::pair<CXCursorKind, std::vector<CXCursor>> search{kind, {}};
    clang_visitChildren(
        cursor,
        [](CXCursor child, CXCursor, CXClientData data) {
            auto& [wanted, found] = *static_cast<decltype(search)*>(data);
            if (child.kind == wanted)
                found.push_back(child);
            return CXChildVisit_Recurse;
        },
        &search);
    return search.second;
}

bool hasChild(CXCursor cursor, CXCursorKind kind) {
    return std::ranges::count(childrenOf(cursor), kind, &CXCursor::kind) > 0;
}

bool isFunction(CXCursor cursor) {
    constexpr std::array kinds{CXCursor_FunctionDecl, CXCursor_FunctionTemplate, CXCursor_CXXMethod,
                               CXCursor_Constructor,  CXCursor_Destructor,       CXCursor_ConversionFunction};
    return std::ranges::count(kinds, cursor.kind) > 0;
}

bool isOnDevice(CXCursor cursor) {
    return std::ranges::any_of(childrenOf(cursor), [](const CXCursor& child) {
        return child.kind == CXCursor_CUDAGlobalAttr || child.kind == CXCursor_CUDADeviceAttr ||
               child.kind == CXCursor_CUDAConstantAttr || child.kind == CXCursor_CUDASharedAttr;
    });
}

std::optional<double> constantValueOf(CXCursor cursor) {
    CXEvalResult result = clang_Cursor_Evaluate(cursor);
    if (!result)
        return std::nullopt;
    std::optional<double> value;
    if (clang_EvalResult_getKind(result) == CXEval_Int)
        value = double(clang_EvalResult_getAsLongLong(result));
    else if (clang_EvalResult_getKind(result) == CXEval_Float)
        value = clang_EvalResult_getAsDouble(result);
    clang_EvalResult_dispose(result);
    return value;
}

size_t closingBracket(Tokens tokens, size_t open) {
    const std::string_view closer = tokens[open] == "(" ? ")" : tokens[open] == "[" ? "]" : "}";
    int depth = 0;
    for (size_t at = open; at < tokens.size(); ++at)
        if (depth += int(tokens[at] == tokens[open].text) - int(tokens[at] == closer); depth == 0)
            return at;
    return tokens.size() - 1;
}

std::optional<size_t> closingAngle(Tokens tokens, size_t open) {
    int depth = 0;
    for (size_t at = open; at < tokens.size() && !isOneOf(tokens[at].text, "; { } ) ] <<<"); ++at) {
        if (tokens[at] == "(" || tokens[at] == "[")
            at = closingBracket(tokens, at);
        else if (tokens[at] == "<")
            ++depth;
        else if (isOneOf(tokens[at].text, "> >> >>>"))
            depth -= int(tokens[at].text.size());
        if (depth <= 0)
            return at;
    }
    return std::nullopt;
}

bool containsToken(Tokens tokens, std::string_view text) {
    return std::ranges::find(tokens, text, &Token::text) != tokens.end();
}
} // namespace wb
