#include "core/ptx/Parser.h"

#include "core/ptx/Lexer.h"
#include "core/support/Limits.h"
#include "core/support/Text.h"

#include <bit>
#include <filesystem>
#include <tuple>

namespace wb::ptx {
namespace {
struct SyntaxError {
    std::string expected;
};

bool startsNumber(std::string_view token) {
    return !token.empty() && token[0] >= '0' && token[0] <= '9';
}

bool startsName(std::string_view token) {
    return !token.empty() && (isWordCharacter(token[0]) || token[0] == '%' || token[0] == '$');
}

template <typename T>
T required(std::optional<T> value, const char* expected) {
    if (!value)
        throw SyntaxError{expected};
    return *value;
}

class Parser {
public:
    explicit Parser(std::string_view text) : m_lexer(text) {}

    Result<Module> parseModule() {
        try {
            while (!m_lexer.peek().empty())
                parseTopLevel();
        } catch (const SyntaxError& error) {
            return badInput("PTX line {}: expected {} near '{:.40}'.", m_lexer.line(), error.expected, m_lexer.peek());
        }
        return std::move(m_module);
    }

private:
    void expect(std::string_view token) {
        if (!m_lexer.accept(token))
            throw SyntaxError{fmt::format("'{}'", token)};
    }

    void skipPast(std::string_view token) {
        while (!m_lexer.peek().empty() && m_lexer.peek() != token)
            m_lexer.take();
        expect(token);
    }

    void skipLine() {
        for (const int line = m_lexer.line(); m_lexer.line() == line && !m_lexer.peek().empty();)
            m_lexer.take();
    }

    std::string_view takeName() {
        if (!startsName(m_lexer.peek()))
            throw SyntaxError{"a name"};
        return m_lexer.take();
    }

    Operand parseNumeral() {
        const bool negative = m_lexer.accept("-");
        if (!startsNumber(m_lexer.peek()))
            throw SyntaxError{"a number"};
        std::string_view digits = m_lexer.take();
        const char base = digits.size() > 2 && digits[0] == '0' ? char(digits[1] | 0x20) : '\0';
        if (base == 'f' || base == 'd') {
            const uint64_t sign = uint64_t(negative) << (base == 'f' ? 31 : 63);
            return {.kind = base == 'f' ? Operand::Float32 : Operand::Float64,
                    .bits = required(parseNumber<uint64_t>(digits.substr(2), 16), "a number") ^ sign};
        }
        if (digits.ends_with('U'))
            digits.remove_suffix(1);
        const auto whole = base == 'x' || base == 'b' ? parseNumber<uint64_t>(digits.substr(2), base == 'x' ? 16 : 2)
                                                      : parseNumber<uint64_t>(digits, digits[0] == '0' ? 8 : 10);
        if (whole)
            return {.kind = Operand::Integer, .bits = negative ? 0 - *whole : *whole};
        const double real = required(parseNumber<double>(digits), "a number");
        return {.kind = Operand::Float64, .bits = std::bit_cast<uint64_t>(negative ? -real : real)};
    }

    int parseInt() { return int(parseNumeral().bits); }

    uint64_t parseOffsets() {
        uint64_t offset = 0;
        while (m_lexer.accept("+") || m_lexer.peek() == "-")
            offset += parseNumeral().bits;
        return offset;
    }

    Operand parseAtom() {
        Lexer ahead = m_lexer;
        const bool negated = ahead.accept("!") || ahead.accept("-");
        Operand atom;
        if (startsNumber(ahead.peek())) {
            atom = parseNumeral();
        } else {
            m_lexer = ahead;
            atom = {.name = takeName(), .negated = negated};
        }
        atom.bits += parseOffsets();
        return atom;
    }

    std::vector<Operand> parseItemsUpTo(std::string_view closing) {
        std::vector<Operand> items;
        for (; !m_lexer.accept(closing); m_lexer.accept(","))
            items.push_back(parseAtom());
        return items;
    }

    std::vector<Operand> parseCoordinates() {
        return m_lexer.accept("{") ? parseItemsUpTo("}") : std::vector{parseAtom()};
    }

    Operand parseOperand() {
        if (m_lexer.accept("[")) {
            Operand address = parseAtom();
            address.kind = Operand::Address;
            if (m_lexer.accept(",")) // a texture or a tensor, and coordinates in it
                address.items = parseCoordinates();
            expect("]");
            return address;
        }
        if (m_lexer.peek() == "{" || m_lexer.peek() == "(") {
            const std::string_view closing = m_lexer.take() == "{" ? "}" : ")";
            return {.kind = Operand::List, .items = parseItemsUpTo(closing)};
        }
        Operand atom = parseAtom();
        return m_lexer.accept("|") ? Operand{.kind = Operand::List, .items = {atom, parseAtom()}} : atom;
    }

    void parseTopLevel() {
        const std::string_view directive = m_lexer.peek();
        if (directive == ".version" || directive == ".target" || directive == ".address_size") {
            skipLine();
        } else if (directive == ".file") {
            Lexer file = m_lexer;
            skipLine();
            file.take();
            const int number = required(parseNumber<int>(file.take()), "a file number");
            m_module.files[number] = std::filesystem::path(unquoted(file.take())).lexically_normal();
        } else if (directive == ".section") {
            skipPast("}");
        } else if (directive == ".pragma" || directive == ".alias") {
            skipPast(";");
        } else {
            const bool isExtern = m_lexer.accept(".extern");
            while (m_lexer.accept(".visible") || m_lexer.accept(".weak") || m_lexer.accept(".common")) {
            }
            if (m_lexer.peek() == ".entry" || m_lexer.peek() == ".func") {
                parseFunction();
            } else {
                parseGlobal(isExtern);
            }
        }
    }

    // In a text that was linked from several, a name may be declared many times. Its first definition counts.
    void parseGlobal(bool isExtern) {
        std::unordered_map<std::string_view, int> declared;
        const int index = parseVariable(declared);
        m_module.variables[index].isExtern = isExtern;
        expect(";");
        const auto [known, isNew] = m_module.globals.emplace(m_module.variables[index].name, index);
        if (!isNew && !isExtern && m_module.variables[known->second].isExtern)
            known->second = index;
    }

    std::string_view parseAttribute() {
        expect("(");
        const std::string_view name = m_lexer.peek();
        skipPast(")");
        return name;
    }

    int parseVariable(std::unordered_map<std::string_view, int>& names) {
        Variable variable;
        uint64_t count = 1;
        if (!m_lexer.peek().starts_with('.'))
            throw SyntaxError{"a directive"};
        variable.space = required(spaceNamed(m_lexer.take().substr(1)), "a state space");
        while (m_lexer.peek().starts_with('.')) {
            const std::string_view word = m_lexer.take().substr(1);
            if (word.ends_with("align"))
                variable.alignment = uint32_t(parseInt());
            else if (word == "attribute")
                variable.isManaged = parseAttribute() == ".managed";
            else if (word == "v2" || word == "v4")
                count = word == "v2" ? 2 : 4;
            else if (const auto type = typeNamed(word))
                variable.typeBytes = type->bytes;
        }
        variable.name = takeName();
        for (; m_lexer.accept("["); expect("]"))
            count *= m_lexer.peek() == "]" ? 0 : parseNumeral().bits;
        if (count > limits::bufferBytes / variable.typeBytes)
            throw SyntaxError{"a variable under 4 GiB"};
        if (m_lexer.accept("="))
            parseInitializer(variable);
        variable.bytes = std::max<uint64_t>(count * variable.typeBytes, variable.initializer.size());
        const int index = int(m_module.variables.size());
        names[variable.name] = index;
        m_module.variables.push_back(std::move(variable));
        return index;
    }

    void parseInitializer(Variable& variable) {
        while (m_lexer.peek() != ";") {
            if (m_lexer.accept(",") || m_lexer.accept("{") || m_lexer.accept("}"))
                continue;
            Operand value;
            if (startsNumber(m_lexer.peek()) || m_lexer.peek() == "-") {
                value = parseNumeral();
                if (m_lexer.accept("(")) { // 0xFF00(symbol) is one byte of an address
                    parseRelocation(variable, uint32_t(std::countr_zero(std::exchange(value.bits, 0))) / 8 % 8);
                    expect(")");
                }
            } else {
                parseRelocation(variable, 0);
            }
            if (value.kind == Operand::Float64 && variable.typeBytes == 4)
                value.bits = std::bit_cast<uint32_t>(float(std::bit_cast<double>(value.bits)));
            for (uint32_t byte = 0; byte < variable.typeBytes; ++byte)
                variable.initializer.push_back(byte < 8 ? uint8_t(value.bits >> (8 * byte)) : 0);
        }
    }

    void parseRelocation(Variable& variable, uint32_t firstByte) {
        std::string_view symbol = takeName();
        if (symbol == "generic" && m_lexer.accept("(")) {
            symbol = takeName();
            expect(")");
        }
        variable.relocations.push_back(
            {variable.initializer.size(), symbol, parseOffsets(), firstByte, std::min(variable.typeBytes, 8U)});
    }

    std::vector<int> parseParameters(Function& function) {
        std::vector<int> parameters;
        if (m_lexer.accept("("))
            for (; !m_lexer.accept(")"); m_lexer.accept(","))
                parameters.push_back(parseVariable(function.scopes[0].variables));
        return parameters;
    }

    void parseFunction() {
        Function function;
        function.isKernel = m_lexer.take() == ".entry";
        function.results = parseParameters(function);
        function.name = takeName();
        function.parameters = parseParameters(function);
        while (m_lexer.peek() != "{" && m_lexer.peek() != ";" && !m_lexer.peek().empty()) {
            const std::string_view word = m_lexer.take();
            function.usesClusters |= word == ".reqnctapercluster" || word == ".explicitcluster";
            if (word == ".maxntid" || word == ".reqntid") {
                uint64_t threads = parseNumeral().bits;
                while (m_lexer.accept(","))
                    threads *= parseNumeral().bits;
                function.maxThreads = int(threads);
            } else if (word == ".pragma") {
                skipPast(";");
            }
        }
        if (!m_lexer.accept(";"))
            parseBody(function);
        const auto [known, isNew] = m_module.functionsByName.emplace(function.name, int(m_module.functions.size()));
        if (isNew)
            m_module.functions.push_back(std::move(function));
        else if (!function.body.empty() && m_module.functions[known->second].body.empty())
            m_module.functions[known->second] = std::move(function);
    }

    void parseBody(Function& function) {
        expect("{");
        m_position = -1;
        for (int scope = 0; scope >= 0;) {
            if (m_lexer.accept("{")) {
                function.scopes.push_back({.parent = scope});
                scope = int(function.scopes.size()) - 1;
            } else if (m_lexer.accept("}")) {
                scope = function.scopes[scope].parent;
            } else if (m_lexer.peek().starts_with('.')) {
                parseDeclaration(function.scopes[scope]);
            } else if (!m_lexer.accept(";")) {
                parseStatement(function, scope);
            }
        }
        function.body.push_back({.opcode = "ret", .position = m_position, .ptxLine = m_lexer.line()});
    }

    void parseDeclaration(Scope& scope) {
        if (m_lexer.accept(".loc")) {
            parsePosition();
        } else if (m_lexer.peek().starts_with(".reg")) {
            std::string_view words = m_lexer.take(); // ".reg .b32" or ".reg.b32"
            while (m_lexer.peek().starts_with('.'))
                words = m_lexer.take();
            const Type type = required(typeNamed(words.substr(words.rfind('.') + 1)), "a register type");
            do {
                const std::string_view name = takeName();
                const bool isRange = m_lexer.accept("<");
                (isRange ? scope.registerRanges : scope.registers)[name] = type;
                if (isRange)
                    skipPast(">");
            } while (m_lexer.accept(","));
        } else if (m_lexer.peek() == ".pragma") {
            skipPast(";");
        } else {
            const bool isExtern = m_lexer.accept(".extern");
            m_module.variables[parseVariable(scope.variables)].isExtern = isExtern;
        }
    }

    void parsePosition() {
        using Place = std::tuple<int, int, int>;
        SourcePosition position{parseInt(), parseInt(), parseInt()};
        while (m_lexer.accept(",")) {
            if (m_lexer.take() != "inlined_at") {
                parseAtom();
                continue;
            }
            // The call site is the latest .loc of that place, which may itself be inlined.
            const SourcePosition site{parseInt(), parseInt(), parseInt()};
            const auto latest = m_latest.find(Place(site.file, site.line, site.column));
            position.inlinedAt = latest != m_latest.end() ? latest->second : intern(site);
        }
        m_hasOwnLine = position.line != 0;
        if (m_hasOwnLine)
            m_position = m_latest[Place(position.file, position.line, position.column)] = intern(position);
    }

    int intern(const SourcePosition& position) {
        const auto [known, isNew] = m_interned.emplace(position, int(m_module.positions.size()));
        if (isNew)
            m_module.positions.push_back(position);
        return known->second;
    }

    void parseStatement(Function& function, int scope) {
        Statement statement{
            .hasOwnLine = m_hasOwnLine, .position = m_position, .scope = scope, .ptxLine = m_lexer.line()};
        if (m_lexer.accept("@"))
            statement.guard = parseAtom();
        const std::string_view word = takeName();
        if (!m_lexer.accept(":")) {
            statement.opcode = word;
            parseOperands(statement);
        } else if (m_lexer.accept(".branchtargets")) {
            for (; !m_lexer.accept(";"); m_lexer.accept(","))
                function.scopes[scope].jumpTables[word].push_back(takeName());
            return;
        } else if (m_lexer.accept(".callprototype") || m_lexer.accept(".calltargets")) {
            return skipPast(";");
        } else {
            statement.label = word;
            if (!function.scopes[scope].labels.emplace(word, int(function.body.size())).second)
                throw SyntaxError{"a label that is new"};
        }
        function.body.push_back(std::move(statement));
    }

    // An instruction that we cannot read matters only if a thread reaches it.
    void parseOperands(Statement& statement) {
        try {
            if (m_lexer.peek() != ";")
                do
                    statement.operands.push_back(parseOperand());
                while (m_lexer.accept(","));
            expect(";");
        } catch (const SyntaxError&) {
            statement.understood = false;
            skipPast(";");
        }
    }

    Lexer m_lexer;
    Module m_module;
    int m_position = -1;
    bool m_hasOwnLine = true;
    std::map<std::tuple<int, int, int>, int> m_latest;
    std::map<SourcePosition, int> m_interned;
};
} // namespace

Result<Module> parse(std::string_view text) {
    return Parser(text).parseModule();
}

bool readKernelHead(std::string_view text, const std::string& symbol, KernelResources& resources) {
    const size_t start = text.find(".entry " + symbol + "(");
    if (start == std::string_view::npos)
        return false;
    const std::string head = std::string(text.substr(start, text.find_first_of("{;", start) - start)) + ";";
    const Result<Module> module = parse(head);
    if (!module || module->functions.empty())
        return false;
    resources.maxThreads = module->functions[0].maxThreads;
    resources.parameterBytes.clear();
    for (const int parameter : module->functions[0].parameters)
        resources.parameterBytes.push_back(uint32_t(module->variables[size_t(parameter)].bytes));
    return true;
}
} // namespace wb::ptx
