// The part of a Frame that works out expressions.
#include "core/buffer/ElementType.h"
#include "core/host/Frame.h"
#include "core/support/Text.h"

#include <cmath>

namespace wb::host {
namespace {
constexpr int deepestCall = 4;
constexpr size_t longestHelper = 400;
constexpr std::string_view integerTypes =
    "int unsigned long short char size_t uint int32_t uint32_t int64_t uint64_t ptrdiff_t";

int rankOf(std::string_view op) {
    constexpr std::array ranks{"||", "&&", "|", "^", "&", "== !=", "< <= > >=", "<< >>", "+ -", "* / %"};
    const auto* found = std::ranges::find_if(ranks, [&](std::string_view ops) { return isOneOf(op, ops); });
    return found != ranks.end() ? int(found - ranks.begin()) + 1 : 0;
}

Value castTo(Tokens type, const Value& value) {
    if (type.empty() || type.back() == "*")
        return value;
    if (isOneOf(type.back().text, "float double"))
        return converted(value, true);
    return isOneOf(type.back().text, integerTypes) ? converted(value, false) : value;
}

Value listOf(const std::vector<Value>& items) {
    Value list;
    for (size_t index = 0; index < items.size(); ++index)
        list.setMember(std::to_string(index), items[index]);
    return list;
}

// Grids that are sized by the device get a small one.
Value propertyOr(const Value& object, const std::string& member) {
    static const Numbers properties{{"multiProcessorCount", 4},
                                    {"maxThreadsPerMultiProcessor", 2048},
                                    {"maxThreadsPerBlock", 1024},
                                    {"warpSize", 32},
                                    {"sharedMemPerBlock", 49152},
                                    {"major", 8},
                                    {"minor", 0}};
    if (member == "maxGridSize")
        return listOf({Value::of(INT32_MAX), Value::of(UINT16_MAX), Value::of(UINT16_MAX)});
    return properties.contains(member) ? Value::of(properties.at(member)) : object.member(member);
}

// sqrtf is sqrt, and fmax is max.
std::optional<Value> mathFunction(std::string name, const std::vector<Value>& arguments) {
    if (name.ends_with('f'))
        name.pop_back();
    if (isOneOf(name, "fmin fmax fabs"))
        name.erase(0, 1);
    const bool isReciprocal = name == "rsqrt";
    name = isReciprocal ? "sqrt" : lowered(name);
    if (!Formula::isFunction(name, arguments.size()))
        return std::nullopt;
    std::vector<Formula> parts;
    for (const Value& argument : arguments) {
        if (!argument.formula)
            return Value();
        parts.push_back(*argument.formula);
    }
    const Value result{.formula = Formula::make(name, parts),
                       .isReal = !isOneOf(name, "min max abs") || std::ranges::any_of(arguments, &Value::isReal)};
    return isReciprocal ? applied("/", Value::of(1, true), result) : result;
}
} // namespace

class Frame::Parser {
public:
    Parser(Frame& frame, Tokens tokens) : m_frame(frame), m_tokens(tokens) {}

    Value whole() {
        const Value value = conditional();
        return m_at == m_tokens.size() ? value : Value();
    }

private:
    std::string_view next() const { return m_at < m_tokens.size() ? m_tokens[m_at].text : ""; }

    bool skip(std::string_view text) {
        const bool isThere = next() == text;
        m_at += size_t(isThere);
        return isThere;
    }

    Tokens takeBracket() {
        const Tokens content = inside(m_tokens, m_at);
        m_at = closingBracket(m_tokens, m_at) + 1;
        return content;
    }

    Tokens takeTemplateArguments() {
        const size_t open = m_at;
        const std::optional<size_t> close = templateArgumentsEnd(m_tokens, open);
        if (!close)
            return {};
        m_at = *close + 1;
        return m_tokens.subspan(open + 1, *close - open - 1);
    }

    std::vector<Value> valuesOf(Tokens list) {
        std::vector<Value> values;
        for (const Tokens item : itemsOf(list))
            values.push_back(m_frame.evaluate(item));
        return values;
    }

    Value conditional() {
        Value condition = binary(1);
        if (!skip("?"))
            return condition;
        const Value whenTrue = conditional();
        const Value whenFalse = skip(":") ? conditional() : Value();
        if (condition.formula && condition.formula->isNumber())
            return condition.formula->is(0) ? whenFalse : whenTrue;
        // Where the command line may set it, the other branch has the default.
        if (!whenTrue.formula || !whenFalse.formula || !condition.formula)
            return whenFalse.formula ? whenFalse : whenTrue;
        return {.formula = Formula::make("?", {*condition.formula, *whenTrue.formula, *whenFalse.formula}),
                .isReal = whenTrue.isReal || whenFalse.isReal};
    }

    Value binary(int lowestRank) {
        Value left = unary();
        while (rankOf(next()) >= lowestRank) {
            const std::string_view op = m_tokens[m_at++].text;
            const Value right = binary(rankOf(op) + 1);
            left = applied(op, left, right);
        }
        return left;
    }

    bool isCast() const {
        const Tokens type = inside(m_tokens, m_at);
        const size_t after = m_at + type.size() + 2;
        if (type.empty() || after >= m_tokens.size() || !type[0].isWord || m_frame.m_variables.contains(type[0].text) ||
            !std::ranges::all_of(type,
                                 [](const Token& token) { return token.isWord || isOneOf(token.text, ":: * < >"); }))
            return false;
        return type.back() == "*" || isOneOf(type.back().text, integerTypes) ||
               isOneOf(type.back().text, "float double") || m_tokens[after].isWord || m_tokens[after] == "(" ||
               parseLiteral(m_tokens[after].text);
    }

    Value unary() {
        if (skip("-"))
            return applied("-", Value::of(0), unary());
        if (skip("!"))
            return applied("==", unary(), Value::of(0));
        if (skip("~"))
            return applied("-", Value::of(-1), unary());
        if (skip("+") || skip("&") || skip("*"))
            return unary();
        if (next() != "(" || !isCast())
            return postfix(primary());
        const Tokens type = takeBracket();
        return m_frame.pointingAs(type, castTo(type, unary()));
    }

    Value postfix(Value value) {
        while (true) {
            if (next() == "[") {
                value = element(value, m_frame.evaluate(takeBracket()));
            } else if ((skip(".") || skip("->")) && m_at < m_tokens.size()) {
                skip("template");
                const std::string name(next());
                m_at += size_t(!name.empty());
                takeTemplateArguments();
                value = next() == "(" ? m_frame.method(value, name, valuesOf(takeBracket())) : propertyOr(value, name);
            } else {
                return value;
            }
        }
    }

    // A list that a loop goes through is one of settings to try, such as block sizes: we take a middling one.
    static Value element(const Value& list, const Value& index) {
        if (index.formula && index.formula->isNumber())
            return list.member(index.formula->text());
        return list.members.empty() ? Value() : list.members[list.members.size() / 2];
    }

    Value primary() {
        if (next() == "(")
            return m_frame.evaluate(takeBracket());
        if (next() == "{")
            return listOf(valuesOf(takeBracket()));
        skip("::");
        if (m_at >= m_tokens.size())
            return {};
        if (m_tokens[m_at].isWord && !isOneOf(next(), "true false"))
            return name();
        const std::string text = replaced(m_tokens[m_at++].text, "'", "");
        const std::optional<Exact> number = parseLiteral(text);
        const bool isReal = !text.starts_with("0x") && isdigit(text[0]) + (text[0] == '.') > 0 &&
                            text.find_first_of(".eE") != std::string::npos;
        return number ? Value::of(double(*number), isReal) : Value();
    }

    Value name() {
        if (skip("sizeof"))
            return next() == "(" ? m_frame.sizeOf(takeBracket()) : Value();
        const size_t first = m_at;
        size_t last = m_at;
        Tokens templateArguments;
        do {
            last = m_at;
            if (++m_at > m_tokens.size())
                return {};
            if (!m_frame.m_variables.contains(m_tokens[last].text))
                templateArguments = takeTemplateArguments();
        } while (skip("::"));
        const Token& word = m_tokens[last];
        if (next() != "(" && next() != "{") {
            const Program& program = m_frame.m_reading.program;
            const bool isMember =
                last > first && program.isGlobalName(m_tokens[first].text) && !program.enumerator(word.text);
            const std::string owner = isMember ? m_frame.typeIn(m_tokens.subspan(first, last - first - 1)) : "";
            const std::optional<double> constant =
                owner.empty() ? std::nullopt : program.memberConstant(fmt::format("{}::{}", owner, word.text));
            return constant ? Value::of(*constant) : m_frame.lookUp(word.text);
        }
        const Tokens list = takeBracket();
        const std::vector<Value> arguments = valuesOf(list);
        if (word.text.ends_with("_cast") && arguments.size() == 1)
            return m_frame.pointingAs(templateArguments, castTo(templateArguments, arguments[0]));
        if ((isOneOf(word.text, integerTypes) || isOneOf(word.text, "float double")) && arguments.size() == 1)
            return castTo({&word, 1}, arguments[0]);
        if (std::optional<Value> result = m_frame.callOfLibrary(word.text, list, arguments))
            return *result;
        return m_frame.call(word.text, m_tokens.subspan(last, m_at - last), arguments);
    }

    Frame& m_frame;
    Tokens m_tokens;
    size_t m_at = 0;
};

Value Frame::evaluate(Tokens expression) {
    constexpr size_t longestExpression = 2000;
    constexpr size_t mostSteps = 2'000'000;
    m_reading.steps += expression.size();
    if (expression.size() > longestExpression || m_reading.steps > mostSteps)
        return {};
    return Parser(*this, expression).whole();
}

Value Frame::lookUp(std::string_view name) {
    if (const auto local = m_variables.find(name); local != m_variables.end())
        return local->second;
    const auto [global, isNew] = m_reading.globals.try_emplace(std::string(name));
    if (!isNew)
        return global->second;
    const Program& program = m_reading.program;
    Frame outside(m_reading, m_depth + 1);
    Value value;
    if (const std::optional<Tokens> body = program.constantMacro(name))
        value = stored(global->first, {}, outside.evaluate(*body));
    else if (const std::optional<double> number = program.enumerator(name))
        value = Value::of(*number);
    else if (const std::optional<Tokens> declaration = program.variable(name);
             declaration && outside.run(*declaration) == Flow::Next)
        value = outside.m_variables[global->first];
    else if (name == "INFINITY" || name == "warpSize")
        value = name == "warpSize" ? Value::of(32) : Value::of(INFINITY, true);
    else if (!isOneOf(name, "NULL nullptr"))
        value = m_reading.knowledge.newOrigin(global->first);
    if (program.isCompiledIn(name) && value.formula) {
        std::map<std::string, Formula> stated;
        for (const std::string& origin : value.formula->names())
            if (const std::optional<double> number = m_reading.knowledge.origins[origin].stated)
                stated[origin] = Formula::of(*number);
        value.formula = value.formula->with(stated);
    }
    return global->second = value;
}

Value Frame::sizeOf(Tokens type) const {
    if (type.empty())
        return {};
    if (type.back() == "*")
        return Value::of(sizeof(void*));
    const auto alias = m_types.find(type.back().text);
    const std::string_view name = alias != m_types.end() ? alias->second : type.back().text;
    if (m_variables.contains(name))
        return {};
    // A type that a dispatch or a template leaves open is guessed to be float.
    return Value::of(m_reading.program.sizeOf(containsToken(type, "long") ? "long" : name).value_or(sizeof(float)));
}

std::string Frame::typeIn(Tokens type) const {
    std::string text;
    for (size_t at = 0; at < type.size(); ++at) {
        const Token& token = type[at];
        const auto alias = m_types.find(token.text);
        const bool isQualified = (at > 0 && type[at - 1] == "::") || (at + 1 < type.size() && type[at + 1] == "::");
        const bool isKeyword =
            isOneOf(token.text, integerTypes) || isOneOf(token.text, "float double bool signed const true false");
        if (alias != m_types.end()
                ? alias->second.empty()
                : token.isWord && !isQualified && !isKeyword && !m_reading.program.isGlobalName(token.text))
            return {};
        text += at > 0 && token.isWord && type[at - 1].isWord ? " " : "";
        text += alias != m_types.end() ? alias->second : token.text;
    }
    return text;
}

Value Frame::pointingAs(Tokens type, Value pointer) const {
    std::vector<Token> target(type.begin(), std::ranges::find(type, "*", &Token::text));
    const bool isPointer = target.size() < type.size();
    std::erase_if(target, [](const Token& token) { return isOneOf(token.text, "const static"); });
    if (const std::string name = isPointer ? typeIn(target) : ""; !name.empty())
        pointer.type = name;
    return pointer;
}

std::optional<Value> Frame::callOfLibrary(std::string_view name, Tokens list, const std::vector<Value>& arguments) {
    Knowledge& knowledge = m_reading.knowledge;
    const std::string plain = lowered(name);
    if (name == "dim3")
        return extentOf(arguments);
    if (arguments.empty())
        return std::nullopt;
    const std::string first = arguments[0].origin();
    if (contains(plain, "assert") || isOneOf(name, "TORCH_CHECK AT_CHECK")) {
        knowledge.require(arguments[0]);
    } else if (isOneOf(name, "cudaMalloc cudaMallocManaged cudaMallocAsync cudaMallocHost cudaHostAlloc") &&
               arguments.size() > 1) {
        if (!first.empty())
            knowledge.origins[first].array = {.bytes = arguments[1].formula};
    } else if (name.starts_with("cudaMemset") && arguments.size() > 2) {
        if (!first.empty() && arguments[1].formula == Formula::of(0))
            knowledge.origins[first].array.contents = "zeros";
    } else if (name.starts_with("cudaMemcpy")) {
        if (!first.empty())
            knowledge.origins[first].array.contents.clear();
    } else if (name.starts_with("make_") && isdigit(name.back())) {
        Value vector;
        for (size_t index = 0; index < std::min<size_t>(arguments.size(), 4); ++index)
            vector.setMember({"xyzw"[index]}, arguments[index]);
        return vector;
    } else if (isOneOf(replaced(name, "_like", ""), "empty zeros ones full rand randn")) {
        return tensor(name, arguments);
    } else if (isOneOf(plain, "ceil_div ceildiv divup cdiv") && arguments.size() == 2 &&
               !m_reading.program.functionNamed(name)) {
        return applied("/", applied("-", applied("+", arguments[0], arguments[1]), Value::of(1)), arguments[1]);
    } else {
        for (const Tokens item : itemsOf(list)) // it may set what it is given the address of
            if (item.size() == 2 && item[0] == "&" && m_variables.contains(item[1].text) &&
                lookUp(item[1].text).members.empty())
                assign(item.subspan(1), {});
        return mathFunction(std::string(name), arguments);
    }
    return Value();
}

Value Frame::tensor(std::string_view maker, const std::vector<Value>& arguments) {
    Value made = m_reading.knowledge.newOrigin("");
    Origin& origin = m_reading.knowledge.origins[made.origin()];
    if (arguments[0].members.empty() && maker.ends_with("_like"))
        origin.shapedLike = arguments[0].origin();
    if (std::ranges::all_of(arguments[0].members, [](const Value& extent) { return extent.formula.has_value(); }))
        for (const Value& extent : arguments[0].members)
            origin.array.extents.push_back(extent.formula.value_or(Formula()));
    const std::optional<Formula> filling = arguments.size() > 1 ? arguments[1].formula : std::nullopt;
    if (maker.starts_with("zeros") || maker.starts_with("ones"))
        origin.array.contents = replaced(maker, "_like", "");
    else if (maker.starts_with("full") && filling && filling->isNumber())
        origin.array.contents = "formula(" + filling->text() + ")";
    return made;
}

Value Frame::method(const Value& object, std::string_view name, const std::vector<Value>& arguments) {
    if (object.origin().empty())
        return {};
    if (name.starts_with("data") || name.starts_with("packed_accessor") || name.ends_with("data_ptr") ||
        isOneOf(name, "get to cuda contiguous sizes clone"))
        return object;
    const Origin origin = m_reading.knowledge.origins[object.origin()];
    if (!origin.shapedLike.empty())
        return method(Value::named(origin.shapedLike), name, arguments);
    const std::vector<Formula>& extents = origin.array.extents;
    if (isOneOf(name, "numel size") && arguments.empty())
        return extents.empty() ? object.member("numel") : Value{.formula = productOf(extents)};
    const std::optional<Formula> axis = arguments.size() == 1 ? arguments[0].formula : std::nullopt;
    if (name != "size" || !axis || !axis->isNumber())
        return {};
    if (axis->number >= 0 && axis->number < double(extents.size()))
        return {.formula = extents[size_t(axis->number)]};
    return object.member("size" + replaced(axis->text(), "-", "_"));
}

Value Frame::call(std::string_view name, Tokens whole, const std::vector<Value>& arguments) {
    const Function* helper = m_reading.program.functionNamed(name);
    if (!helper) // as __float2half does
        return arguments.size() == 1 && arguments[0].isReal && name.starts_with("__") ? arguments[0] : Value();
    const std::vector<Tokens> given =
        itemsOf(inside(whole, size_t(std::ranges::find(whole, "(", &Token::text) - whole.begin()) % whole.size()));
    Frame frame(m_reading, m_depth + 1);
    const bool isFollowed =
        m_depth < deepestCall && helper->body.size() <= longestHelper && !containsToken(helper->body, "<<<");
    if (isFollowed) {
        const size_t conditions = m_reading.knowledge.conditions.size();
        frame.enter(*helper, this, whole);
        frame.run(helper->body);
        m_reading.knowledge.conditions.resize(conditions);
    }
    const std::vector<Parameter> parameters = parametersIn(helper->parameters);
    for (size_t index = 0; index < std::min(parameters.size(), given.size()); ++index)
        if (const Tokens type = parameters[index].type; !type.empty() && type.back() == "&" && type[0] != "const")
            assign(given[index], isFollowed ? frame.lookUp(parameters[index].name) : Value());
    Value result = frame.m_result;
    for (auto early = frame.m_earlyResults.rbegin(); early != frame.m_earlyResults.rend(); ++early) {
        const auto& [condition, value] = *early;
        result.formula = condition.formula && value.formula && result.formula
                             ? std::optional(Formula::make("?", {*condition.formula, *value.formula, *result.formula}))
                             : std::nullopt;
    }
    return result;
}
} // namespace wb::host
