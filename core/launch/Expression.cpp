#include "core/launch/Expression.h"

#include "core/support/Text.h"

#include <muParser.h>

#include <cmath>

namespace wb {
namespace {
void addCFunctions(mu::Parser& parser) {
    parser.DefineNameChars("0123456789_.abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ");
    parser.DefineOprtChars("%");
    parser.DefineFun(
        "ceil", +[](double value) { return std::ceil(value); });
    parser.DefineFun(
        "floor", +[](double value) { return std::floor(value); });
    parser.DefineFun(
        "round", +[](double value) { return std::round(value); });
    parser.DefineFun(
        "pow", +[](double base, double exponent) { return std::pow(base, exponent); });
    parser.DefineFun(
        "hypot", +[](double x, double y) { return std::hypot(x, y); });
    parser.DefineOprt(
        "%", [](double a, double b) { return std::fmod(a, b); }, mu::prMUL_DIV);
}

// Where a shift's operand ends, looking away from the shift: at an unmatched bracket, or at whatever binds less in C.
template <typename Iterator>
Iterator operandEnd(Iterator at, Iterator end, char opening, char closing) {
    for (int depth = 0; at != end; ++at) {
        depth += int(*at == opening) - int(*at == closing);
        if (depth < 0 || (depth == 0 && contains("<>=!&|?:,", {&*at, 1})))
            break;
    }
    return at;
}

// muparser has no shifts, and no rank free for them between sums and comparisons. So they are written out.
std::string withoutShifts(std::string text) {
    for (size_t at = 0; text.size() < mu::MaxLenExpression &&
                        (at = std::min(text.find("<<"), text.find(">>"))) != std::string::npos;) {
        const auto shift = text.begin() + ptrdiff_t(at);
        const auto begin = operandEnd(std::reverse_iterator(shift), text.rend(), ')', '(').base();
        const auto end = operandEnd(shift + 2, text.end(), '(', ')');
        const std::string_view value = trimmed({begin, shift});
        const std::string_view distance = trimmed({shift + 2, end});
        if (value.empty() || distance.empty()) // muparser will point to the shift
            break;
        text.replace(begin, end, fmt::format("floor(({}){}2^({}))", value, *shift == '<' ? '*' : '/', distance));
    }
    return text;
}
} // namespace

Result<Expression> Expression::compile(std::string_view text, const NameLookup& lookup,
                                       const std::vector<std::string>& variables) {
    if (trimmed(text).empty())
        return badInput("A value is missing.");
    Expression expression;
    expression.m_parser = std::make_shared<mu::Parser>();
    expression.m_variables.reset(new double[variables.size() + 1]());
    mu::Parser& parser = *expression.m_parser;
    try {
        addCFunctions(parser);
        parser.SetExpr(withoutShifts(std::string(text)));
        for (const auto& [name, unused] : mu::varmap_type(parser.GetUsedVar())) {
            if (const auto variable = std::ranges::find(variables, name); variable != variables.end()) {
                parser.DefineVar(name, &expression.m_variables[variable - variables.begin()]);
                continue;
            }
            const Result<double> value = lookup(name);
            if (!value && name != "pi" && name != "inf")
                return tl::unexpected(value.error());
            parser.DefineConst(name, value.value_or(name == "pi" ? M_PI : INFINITY));
        }
        parser.Eval();
        if (parser.GetNumResults() != 1)
            return badInput("'{:.60}' is several values, and one is needed. Decimals are written with a point.", text);
    } catch (const mu::ParserError& error) {
        return badInput("Cannot read '{:.60}': {}", text, error.GetMsg());
    }
    return expression;
}

double Expression::evaluate() const {
    return m_parser->Eval();
}

Result<Exact> evaluate(std::string_view text, const NameLookup& lookup) {
    if (const auto literal = parseLiteral(text))
        return *literal;
    if (const std::string name(trimmed(text)); !name.empty() && std::ranges::all_of(name, isWordCharacter))
        if (const auto value = lookup(name))
            return *value;
    return Expression::compile(text, lookup).map([](const Expression& expression) {
        return Exact(expression.evaluate());
    });
}
} // namespace wb
