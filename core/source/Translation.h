#pragma once
#include "core/source/Outline.h"

#include <clang-c/Index.h>

#include <deque>
#include <span>

namespace wb {
struct Token {
    std::string_view text;
    uint32_t offset = 0;
    bool isWord = false; ///< An identifier or a keyword.

    uint32_t end() const { return offset + uint32_t(text.size()); }
    bool operator==(std::string_view other) const { return text == other; }
};
using Tokens = std::span<const Token>;

/// The main file, or a header of the user's own. Comments have no tokens.
struct UserFile {
    std::string path;
    std::string text;
    CXFile handle = nullptr;
    std::vector<Token> code;
    std::vector<std::vector<Token>> directives; ///< Each starts with "#".
    /// Under a false #if. NVRTC may judge otherwise, where the condition tests a macro of NVIDIA's headers.
    std::vector<std::vector<Token>> skippedCode;
    std::vector<std::vector<Token>> skippedDirectives;

    Tokens between(uint32_t begin, uint32_t end) const;
};

struct Extent {
    const UserFile* file = nullptr; ///< Null outside the user's files.
    uint32_t begin = 0;
    uint32_t end = 0;
};

/// A source as libclang sees it. It is parsed with our stand-in headers only, which takes milliseconds and needs no
/// toolkit. Host code that uses the standard library does not parse then, and need not: only its extent matters.
class Translation {
public:
    /// `appendix` is parsed after the text, as if it were part of it. libclang cannot be interrupted, so past
    /// limits::outlineTime an alarm ends the process.
    static Result<std::unique_ptr<Translation>> parse(const Source& source, const CompileOptions& options,
                                                      const std::string& appendix = {});
    Translation(const Translation&) = delete;
    Translation& operator=(const Translation&) = delete;
    ~Translation();

    CXTranslationUnit unit() const { return m_unit; }
    const std::deque<UserFile>& files() const { return m_files; } ///< The main file is the first.
    const UserFile* fileOf(CXFile handle) const;
    Extent extentOf(CXCursor cursor) const;
    Tokens tokensOf(CXCursor cursor) const;
    Location locationOf(CXCursor cursor) const { return locationOf(clang_getCursorLocation(cursor)); }
    Location locationOf(CXSourceLocation place) const;
    Location locationAt(const UserFile& file, uint32_t offset) const {
        return locationOf(clang_getLocationForOffset(m_unit, file.handle, offset));
    }
    /// Of a constant expression at the end of the source. That takes another parse.
    std::optional<double> valueOf(const std::string& expression) const;
    std::optional<Location> whereNestedTooDeeply() const;
    /// Those at namespace scope in the user's files, in order. Namespaces and extern "C" blocks are looked into.
    const std::vector<CXCursor>& declarations() const { return m_declarations; }

private:
    Translation() = default;
    static Result<std::unique_ptr<Translation>> parseAsItIs(const Source& source, const CompileOptions& options,
                                                            const std::string& appendix);
    bool hasSwallowedDeviceCode() const;
    void addFile(CXFile handle);
    void collectDeclarations(CXCursor scope);

    CompileOptions m_options;
    CXIndex m_index = nullptr;
    CXTranslationUnit m_unit = nullptr;
    std::deque<UserFile> m_files;
    std::vector<CXCursor> m_declarations;
};

std::string take(CXString string);
std::string nameOf(CXCursor cursor);
std::string qualifiedNameOf(CXCursor cursor);
std::vector<CXCursor> childrenOf(CXCursor cursor);
std::vector<CXCursor> descendantsOf(CXCursor cursor, CXCursorKind kind);
bool hasChild(CXCursor cursor, CXCursorKind kind);
bool isFunction(CXCursor cursor);
inline bool isKernel(CXCursor cursor) {
    return hasChild(cursor, CXCursor_CUDAGlobalAttr);
}
/// A kernel, a __device__ function, or a variable in device memory.
bool isOnDevice(CXCursor cursor);
std::optional<double> constantValueOf(CXCursor cursor);
/// The index of the bracket that closes the one at `open`, or the last index if none does.
size_t closingBracket(Tokens tokens, size_t open);
/// The same for a "<", if template arguments can begin there.
std::optional<size_t> closingAngle(Tokens tokens, size_t open);
bool containsToken(Tokens tokens, std::string_view text);
} // namespace wb
