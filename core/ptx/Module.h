#pragma once
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

/// PTX as it was written. Every string_view points into the parsed text.
namespace wb::ptx {
enum class Space { Generic, Global, Constant, Shared, Local, Parameter };

struct Type {
    enum Kind { Bits, Unsigned, Signed, Float, Predicate };
    std::string_view name; ///< "u32", "f16x2"
    Kind kind = Bits;
    uint32_t bytes = 4;

    bool isInteger() const { return kind <= Signed; }
};

std::optional<Type> typeNamed(std::string_view name);
std::optional<Space> spaceNamed(std::string_view name);

struct Operand {
    enum Kind { Name, Integer, Float32, Float64, Address, List };
    Kind kind = Name;
    std::string_view name;      ///< A register, variable, label or function; the base of an address, if it has one.
    uint64_t bits = 0;          ///< A number, or the offset from `name`.
    bool negated = false;       ///< !p or -r
    std::vector<Operand> items; ///< {a, b}, (a, b), a|b, and the coordinates in [texture, {a, b}]
};

struct SourcePosition {
    int file = 0;
    int line = 0;
    int column = 0;
    int inlinedAt = -1; ///< Index in Module::positions.

    auto operator<=>(const SourcePosition&) const = default;
};

/// An instruction, or a label if `opcode` is empty.
struct Statement {
    std::string_view label;
    std::string_view opcode; ///< With its modifiers: "ld.global.f32".
    std::optional<Operand> guard;
    std::vector<Operand> operands;
    bool understood = true; ///< False if the operands have a form that we do not parse.
    bool hasOwnLine = true; ///< False where the compiler merged code from several lines.
    int position = -1;
    int scope = 0;
    int ptxLine = 0;
};

/// Part of an initializer that holds an address: `bytes` bytes of it, from byte `firstByte` on.
struct Relocation {
    uint64_t offset = 0;
    std::string_view symbol;
    uint64_t addend = 0;
    uint32_t firstByte = 0;
    uint32_t bytes = 8;
};

struct Variable {
    std::string_view name;
    Space space = Space::Global;
    uint64_t bytes = 0;
    uint32_t typeBytes = 1;
    uint32_t alignment = 1;
    bool isExtern = false;
    bool isManaged = false;
    std::vector<uint8_t> initializer; ///< May be shorter than the variable; zeros follow.
    std::vector<Relocation> relocations;
};

/// The names declared between a pair of braces.
struct Scope {
    int parent = -1;
    std::unordered_map<std::string_view, Type> registers;
    std::unordered_map<std::string_view, Type> registerRanges; ///< "%r" for %r<10>.
    std::unordered_map<std::string_view, int> variables;       ///< Index in Module::variables.
    std::unordered_map<std::string_view, int> labels;          ///< Index in Function::body.
    std::unordered_map<std::string_view, std::vector<std::string_view>> jumpTables;
};

struct Function {
    std::string_view name;
    bool isKernel = false;
    std::vector<int> parameters; ///< Indices in Module::variables.
    std::vector<int> results;
    int maxThreads = 0;
    bool usesClusters = false;
    std::vector<Statement> body; ///< Empty for a function that is only declared.
    std::vector<Scope> scopes{1};
};

struct Module {
    std::vector<Variable> variables;
    std::unordered_map<std::string_view, int> globals; ///< The variables at module scope.
    std::vector<Function> functions;
    std::unordered_map<std::string_view, int> functionsByName;
    std::vector<SourcePosition> positions;
    std::map<int, std::string> files;
    std::deque<std::string> madeNames; ///< Those that are not in the text.
};
} // namespace wb::ptx
