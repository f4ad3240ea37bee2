// The part of a Frame that follows statements.
#include "core/host/Frame.h"
#include "core/support/Limits.h"
#include "core/support/Text.h"

namespace wb::host {
namespace {
constexpr std::string_view assignments = "= += -= *= /= %= <<= >>= &= |= ^=";

size_t conditionOf(Tokens statement) {
    return std::min(size_t(std::ranges::find(statement, "(", &Token::text) - statement.begin()), statement.size() - 1);
}

size_t statementLength(Tokens tokens, int depth = 0) {
    if (tokens.empty() || depth > limits::nesting)
        return tokens.size();
    const auto followedBy = [&](size_t length) { return length + statementLength(tokens.subspan(length), depth + 1); };
    if (tokens[0] == "{")
        return closingBracket(tokens, 0) + 1;
    if (isOneOf(tokens[0].text, "if for while switch catch")) {
        const size_t length = followedBy(closingBracket(tokens, conditionOf(tokens)) + 1);
        return tokens[0] == "if" && length < tokens.size() && tokens[length] == "else" ? followedBy(length + 1)
                                                                                       : length;
    }
    if (isOneOf(tokens[0].text, "do try"))
        return followedBy(1);
    const std::string_view end = isOneOf(tokens[0].text, "case default") ? ":" : ";";
    for (size_t at = 0; at < tokens.size(); ++at) {
        if (tokens[at].text == end)
            return at + 1;
        if (isOneOf(tokens[at].text, "( [ {"))
            at = closingBracket(tokens, at);
        // A macro from an absent header may have brought its own semicolon.
        if (tokens[at] == ")" && at + 1 < tokens.size() && tokens[at + 1].isWord && tokens[1] == "(" &&
            closingBracket(tokens, 1) == at)
            return at + 1;
    }
    return tokens.size();
}

bool givesUp(Tokens branch) {
    return std::ranges::any_of(
        branch, [](const Token& token) { return isOneOf(token.text, "return throw exit abort continue"); });
}

Value negated(const Value& condition) {
    return applied("==", condition, Value::of(0));
}

// Where the first declared name stands, if the statement is a declaration.
std::optional<size_t> declaratorOf(Tokens statement) {
    size_t words = 0;
    size_t at = 0;
    for (; at < statement.size(); ++at) {
        if (statement[at].isWord)
            words += size_t(at == 0 || statement[at - 1] != "::");
        else if (statement[at] == "<" && at > 0)
            at = closingAngle(statement, at).value_or(statement.size());
        else if (!isOneOf(statement[at].text, ":: * &"))
            break;
    }
    const bool isDeclaration = words > 1 && at <= statement.size() && statement[at - 1].isWord &&
                               (at == statement.size() || isOneOf(statement[at].text, "= ( { [ ,"));
    return isDeclaration ? std::optional(at - 1) : std::nullopt;
}
} // namespace

void Frame::enter(const Function& function, Frame* caller, Tokens call) {
    const std::optional<size_t> close = templateArgumentsEnd(call, 1);
    const std::vector<Tokens> templateArguments = close ? itemsOf(call.subspan(2, *close - 2)) : std::vector<Tokens>();
    const std::vector<Tokens> arguments =
        close.value_or(0) + 1 < call.size() ? itemsOf(inside(call, close.value_or(0) + 1)) : std::vector<Tokens>();
    const auto bindAll = [&](Tokens list, const std::vector<Tokens>& given) {
        const std::vector<Parameter> parameters = parametersIn(list);
        for (size_t index = 0; index < parameters.size(); ++index) {
            const Parameter& parameter = parameters[index];
            const bool isGiven = caller && index < given.size();
            Frame& frame = isGiven ? *caller : *this;
            const Tokens argument = isGiven ? given[index] : parameter.initializer;
            const std::string name(parameter.name);
            if (list.data() == function.templateParameters.data() && !isIntegral(parameter.type))
                m_types[name] = frame.typeIn(argument);
            else
                bind(name, stored(name, parameter.type, frame.evaluate(argument)));
        }
    };
    bindAll(function.templateParameters, templateArguments);
    bindAll(function.parameters, arguments);
}

bool Frame::runTo(Tokens statements, const Token* target) {
    m_target = target;
    return run(statements) == Flow::Arrived;
}

bool Frame::holdsTarget(Tokens tokens) const {
    return m_target && std::less_equal()(tokens.data(), m_target) &&
           std::less()(m_target, tokens.data() + tokens.size());
}

Frame::Flow Frame::run(Tokens statements) {
    while (!statements.empty()) {
        const size_t length = statementLength(statements);
        if (const Flow flow = runStatement(statements.first(length)); flow != Flow::Next)
            return flow;
        statements = statements.subspan(length);
    }
    return Flow::Next;
}

Frame::Flow Frame::runStatement(Tokens statement) {
    const std::string_view word = statement[0].text;
    if (word == "{")
        return run(inside(statement, 0));
    if (word == "do" || word == "try")
        return run(statement.subspan(1));
    if (word == "if")
        return runIf(statement);
    if (word == "for" || word == "while")
        return runLoop(statement);
    if (word == "switch")
        return runSwitch(statement);
    if (isOneOf(word, "case default catch break continue goto throw delete"))
        return Flow::Next;
    return runSimple(statement.first(statement.size() - size_t(statement.back() == ";")));
}

Frame::Flow Frame::runIf(Tokens statement) {
    const size_t open = conditionOf(statement);
    if (holdsTarget(inside(statement, open)))
        return Flow::Arrived;
    const Value condition = evaluate(inside(statement, open));
    const Tokens branches = statement.subspan(closingBracket(statement, open) + 1);
    const Tokens whenTrue = branches.first(statementLength(branches));
    const Tokens whenFalse = branches.subspan(std::min(whenTrue.size() + 1, branches.size()));
    if (holdsTarget(branches)) {
        m_reading.knowledge.require(holdsTarget(whenTrue) ? condition : negated(condition));
        return run(holdsTarget(whenTrue) ? whenTrue : whenFalse);
    }
    if (m_target && givesUp(whenTrue)) {
        m_reading.knowledge.require(negated(condition));
        return run(whenFalse);
    }
    if (condition.formula && condition.formula->isNumber())
        return run(condition.formula->is(0) ? whenFalse : whenTrue);
    return runEither(condition, whenTrue, whenFalse);
}

// What depends on something unknown, such as the command line, is taken not to happen.
Frame::Flow Frame::runEither(const Value& condition, Tokens whenTrue, Tokens whenFalse) {
    if (!condition.formula)
        return run(whenFalse);
    const auto before = m_variables;
    const size_t conditions = m_reading.knowledge.conditions.size();
    const bool returns = run(whenTrue) == Flow::Returned;
    if (returns)
        m_earlyResults.emplace_back(condition, m_result);
    const auto afterTrue = std::exchange(m_variables, before);
    const Flow flow = run(whenFalse);
    m_reading.knowledge.conditions.resize(conditions);
    constexpr size_t largestChoice = 60;
    for (auto& [name, value] : m_variables) {
        const auto other = afterTrue.find(name);
        const std::optional<Formula> alternative = other != afterTrue.end() ? other->second.formula : std::nullopt;
        if (!returns && value.formula && alternative && value.formula->nodes() + alternative->nodes() < largestChoice)
            value.formula = Formula::make("?", {*condition.formula, *alternative, *value.formula});
    }
    return flow;
}

Frame::Flow Frame::runLoop(Tokens statement) {
    const size_t open = conditionOf(statement);
    const Tokens header = inside(statement, open);
    const Tokens body = statement.subspan(closingBracket(statement, open) + 1);
    if (!holdsTarget(statement)) {
        forgetAssigned(statement);
        return Flow::Next;
    }
    const auto range = std::ranges::find(header, ":", &Token::text);
    if (containsToken(header, ";")) {
        const Tokens start = header.first(statementLength(header));
        run(start);
        const auto equals = std::ranges::find(start, "=", &Token::text);
        const std::string counter(equals != start.begin() && equals != start.end() ? (equals - 1)->text : "");
        // As an index into a list of settings, it need not stay at the first.
        if (!counter.empty() && lookUp(counter).formula == Formula::of(0)) {
            bind(counter, m_reading.knowledge.newOrigin(counter, 0));
            m_reading.knowledge.origins[lookUp(counter).origin()].isFixed = true;
        }
    } else if (range != header.begin() && range != header.end()) {
        const std::vector<Value> items = evaluate({range + 1, header.end()}).members;
        const std::string name((range - 1)->text);
        bind(name, stored(name, {}, items.empty() ? Value() : items[items.size() / 2]));
    }
    return holdsTarget(body) ? run(body) : Flow::Arrived;
}

Frame::Flow Frame::runSwitch(Tokens statement) {
    const size_t open = conditionOf(statement);
    const size_t brace = closingBracket(statement, open) + 1;
    if (!holdsTarget(statement) || brace >= statement.size()) {
        forgetAssigned(statement);
        return Flow::Next;
    }
    Tokens chosen = inside(statement, brace);
    for (Tokens rest = chosen; holdsTarget(rest); rest = rest.subspan(statementLength(rest)))
        if (rest[0] == "case" || rest[0] == "default")
            chosen = rest;
    if (const size_t label = statementLength(chosen); label > 2 && chosen[0] == "case")
        m_reading.knowledge.require(
            applied("==", evaluate(inside(statement, open)), evaluate(chosen.subspan(1, label - 2))));
    return run(chosen);
}

Frame::Flow Frame::runSimple(Tokens statement) {
    if (statement.empty())
        return Flow::Next;
    if (holdsTarget(statement)) {
        for (size_t at = 0; &statement[at] != m_target; ++at) // the body of a lambda, as in PyTorch's dispatch
            if (statement[at] == "{" && holdsTarget(inside(statement, at)))
                return run(inside(statement, at));
        return Flow::Arrived;
    }
    if (statement[0] == "return") {
        m_result = evaluate(statement.subspan(1));
        return m_target ? Flow::Next : Flow::Returned;
    }
    if (statement.size() > 3 && statement[0] == "using" && statement[2] == "=") {
        m_types[std::string(statement[1].text)] = typeIn(statement.subspan(3));
    } else if (statement.size() > 2 && statement[0] == "enum" && statement[1] == "{") {
        for (const Parameter& constant : parametersIn(inside(statement, 1)))
            if (!constant.type.empty())
                bind(constant.type[0].text, evaluate(constant.initializer));
    } else if (statement.size() > 2 && statement[0] == "typedef") {
        m_types[std::string(statement.back().text)] = typeIn(statement.subspan(1, statement.size() - 2));
    } else if (!declare(statement)) {
        const auto op = std::ranges::find_if(
            statement, [](const Token& token) { return token == "(" || isOneOf(token.text, assignments); });
        if (op == statement.end() || *op == "(") {
            evaluate(statement);
            return Flow::Next;
        }
        const Tokens place(statement.begin(), op);
        const Value value = evaluate({op + 1, statement.end()});
        assign(place, *op == "=" ? value : applied(op->text.substr(0, op->text.size() - 1), evaluate(place), value));
    }
    return Flow::Next;
}

bool Frame::declare(Tokens statement) {
    const std::optional<size_t> first = declaratorOf(statement);
    if (!first)
        return false;
    const Tokens type = statement.first(*first);
    for (Tokens item : itemsOf(statement.subspan(*first))) {
        while (!item.empty() && !item[0].isWord)
            item = item.subspan(1);
        if (item.empty())
            continue;
        const auto equals = std::ranges::find(item, "=", &Token::text);
        Value value;
        if (item.size() > 1 && (item[1] == "(" || item[1] == "{")) {
            const std::vector<Tokens> arguments = itemsOf(inside(item, 1));
            for (size_t index = 0; index < arguments.size(); ++index)
                value.setMember(std::to_string(index), evaluate(arguments[index]));
            if (arguments.size() == 1 && !containsToken(type, ">"))
                value = Value(value.members[0]);
        } else if (equals != item.end()) {
            value = evaluate({equals + 1, item.end()});
        } else if (type.back() == "dim3") {
            value = extentOf({});
        }
        const std::string name(item[0].text);
        bind(name, stored(name, item.size() > 1 && item[1] == "[" ? Tokens() : type, value));
    }
    return true;
}

// What a variable holds once it is given the value.
Value Frame::stored(const std::string& name, Tokens type, Value value) {
    Knowledge& knowledge = m_reading.knowledge;
    const auto isOfType = [&](std::string_view names) {
        return !containsToken(type, "*") && !containsToken(type, ">") &&
               std::ranges::any_of(type, [&](const Token& token) { return isOneOf(token.text, names); });
    };
    if (isOfType("dim3"))
        return extentOf({value});
    if (!value.members.empty()) {
        for (Value& item : value.members) // so that a size in a list or a struct can be made smaller too
            if (item.formula && item.formula->isNumber() && item.formula->number > 1024 && !item.isReal)
                item.formula = knowledge.newOrigin(name, item.formula->number).formula;
        const std::vector<std::string> fields =
            type.empty() ? std::vector<std::string>() : m_reading.program.fieldsOf(type.back().text);
        for (size_t index = 0; index < std::min(fields.size(), value.members.size()); ++index)
            if (value.members[index].name == std::to_string(index))
                value.members[index].name = fields[index];
        if (!value.formula)
            value.formula = knowledge.newOrigin(name).formula;
        return value;
    }
    if (!value.formula || (containsToken(type, "*") && value.formula->isNumber()))
        value = knowledge.newOrigin(name);
    value = pointingAs(type, value);
    if (isOfType("float double"))
        return converted(value, true);
    if (isOfType("int unsigned long size_t uint int64_t uint32_t"))
        value = converted(value, false);
    if (const std::optional<double> number = value.formula->valueFor({}); number && *number > 1 && !value.isReal)
        return knowledge.newOrigin(name, number);
    if (!value.origin().empty() && knowledge.origins[value.origin()].label.empty())
        knowledge.origins[value.origin()].label = name;
    return value;
}

void Frame::assign(Tokens place, const Value& value) {
    const bool isMember = place.size() == 3 && isOneOf(place[1].text, ". ->");
    if (place.size() != 1 && !isMember)
        return;
    const std::string name(place.back().text);
    Value whole = lookUp(place[0].text);
    const std::string type = whole.type;
    const bool isExtent = !whole.formula && whole.members.size() == 3;
    if (isMember)
        whole.setMember(name, isExtent && value.formula ? converted(value, false) : stored(name, {}, value));
    else
        whole = isExtent ? extentOf({value}) : stored(name, {}, whole.isReal ? converted(value, true) : value);
    whole.type = type;
    const bool isGlobal = !m_variables.contains(place[0].text);
    (isGlobal ? m_reading.globals : m_variables)[std::string(place[0].text)] = whole;
}

void Frame::forgetAssigned(Tokens code) {
    for (size_t at = 1; at + 1 < code.size(); ++at)
        if (code[at].isWord && m_variables.contains(code[at].text) && !code[at - 1].isWord &&
            !isOneOf(code[at - 1].text, ". -> *") &&
            (isOneOf(code[at + 1].text, assignments) || isOneOf(code[at + 1].text, "++ --")))
            assign(code.subspan(at, 1), {});
}
} // namespace wb::host
