#pragma once
#include "core/source/Reach.h"

namespace wb::host {
struct Parameter {
    std::string_view name;
    Tokens type;
    Tokens initializer;
};

/// A function with its macros expanded.
struct Function {
    const UserFile* file = nullptr;
    std::string_view name;
    Tokens templateParameters;
    Tokens parameters;
    Tokens body; ///< Without its braces.
    bool isKernel = false;
};

/// The functions and constants of a source. They are read as tokens: host code leans on libraries that libclang is
/// not given, and would drop out of its syntax tree.
class Program {
public:
    /// `compiledIn` are the names that the kernel uses: their values cannot be chosen.
    Program(const ParsedSource& source, const Words& compiledIn);

    const ParsedSource& source() const { return m_source; }
    const std::vector<Function>& functions() const { return m_functions; }
    const Function* functionNamed(std::string_view name, bool isKernel = false) const;
    /// The declaration of a variable at namespace scope, or the body of a macro that is a constant.
    std::optional<Tokens> variable(std::string_view name) const;
    std::optional<Tokens> constantMacro(std::string_view name) const;
    std::optional<double> enumerator(std::string_view name) const;
    /// Such as `Packet::size`.
    std::optional<double> memberConstant(const std::string& qualifiedName) const;
    bool isCompiledIn(std::string_view name) const { return m_compiledIn.contains(name); }
    std::optional<double> sizeOf(std::string_view typeName) const;
    /// Of a struct, in order.
    std::vector<std::string> fieldsOf(std::string_view typeName) const;
    /// Whether device code can name it too.
    bool isGlobalName(std::string_view name) const { return m_cursors.contains(name); }

private:
    void add(const UserFile& file, Tokens declaration);
    bool isConstantMacro(std::string_view name, int depth) const;

    const ParsedSource& m_source;
    const Words& m_compiledIn;
    std::deque<std::vector<Token>> m_expanded;
    std::vector<Function> m_functions;
    std::map<std::string_view, Tokens> m_variables;
    std::map<std::string, CXCursor, std::less<>> m_cursors;
    mutable std::map<std::string, std::optional<double>> m_memberConstants;
};

/// Cut at the commas outside all brackets, those of template arguments too.
std::vector<Tokens> itemsOf(Tokens list);
/// What stands between the bracket at `open` and its partner.
Tokens inside(Tokens tokens, size_t open);
/// Where template arguments that open here close, if that is what they look like.
std::optional<size_t> templateArgumentsEnd(Tokens tokens, size_t open);
/// Of a template parameter's type.
bool isIntegral(Tokens type);
std::vector<Parameter> parametersIn(Tokens list);
} // namespace wb::host
