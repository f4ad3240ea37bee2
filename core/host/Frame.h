#pragma once
#include "core/host/HostProgram.h"
#include "core/host/HostValues.h"

namespace wb::host {
/// What the frames of one reading share.
struct Reading {
    const Program& program;
    Knowledge knowledge;
    std::map<std::string, Value, std::less<>> globals;
    size_t steps = 0; ///< Every reading ends, whatever the source.
};

/// One call of a host function, followed without running it: numbers are formulas, a loop is entered once at most,
/// and branches are taken as they lead to a target.
class Frame {
public:
    explicit Frame(Reading& reading, int depth = 0) : m_reading(reading), m_depth(depth) {}

    /// `call` begins at the function's name, and is in the caller's frame. Without a caller, the parameters are
    /// unknown.
    void enter(const Function& function, Frame* caller, Tokens call);
    /// Stops before the statement that holds `target`. Tells whether it got there.
    bool runTo(Tokens statements, const Token* target);

    Value evaluate(Tokens expression);
    /// With the aliases and template parameters of this frame replaced. "" if device code could not name it.
    std::string typeIn(Tokens type) const;
    void bind(std::string_view name, Value value) { m_variables[std::string(name)] = std::move(value); }

private:
    class Parser;
    enum class Flow { Next, Returned, Arrived };

    Value lookUp(std::string_view name);
    Value call(std::string_view name, Tokens whole, const std::vector<Value>& arguments);
    std::optional<Value> callOfLibrary(std::string_view name, Tokens list, const std::vector<Value>& arguments);
    Value method(const Value& object, std::string_view name, const std::vector<Value>& arguments);
    Value tensor(std::string_view maker, const std::vector<Value>& arguments);
    Value sizeOf(Tokens type) const;
    Value pointingAs(Tokens type, Value pointer) const;

    Flow run(Tokens statements);
    Flow runStatement(Tokens statement);
    Flow runIf(Tokens statement);
    Flow runEither(const Value& condition, Tokens whenTrue, Tokens whenFalse);
    Flow runLoop(Tokens statement);
    Flow runSwitch(Tokens statement);
    Flow runSimple(Tokens statement);
    bool declare(Tokens statement);
    void assign(Tokens place, const Value& value);
    Value stored(const std::string& name, Tokens type, Value value);
    void forgetAssigned(Tokens code);
    bool holdsTarget(Tokens tokens) const;

    Reading& m_reading;
    const int m_depth;
    std::map<std::string, Value, std::less<>> m_variables;
    std::map<std::string, std::string, std::less<>> m_types;
    const Token* m_target = nullptr;
    Value m_result;
    std::vector<std::pair<Value, Value>> m_earlyResults; ///< Each with its condition.
};
} // namespace wb::host
