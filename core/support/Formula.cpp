#include "core/support/Formula.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>

namespace wb {
namespace {
using Values = std::span<const double>;
constexpr int rankOfCall = 9;

struct Operation {
    size_t arity = 2;
    int rank = rankOfCall; ///< Higher binds tighter.
    double (*apply)(Values) = nullptr;
};

const std::map<std::string, Operation>& operations() {
    static const std::map<std::string, Operation> all{
        {"?", {3, 1, [](Values x) { return x[0] != 0 ? x[1] : x[2]; }}},
        {"||", {2, 2, [](Values x) { return double(x[0] != 0 || x[1] != 0); }}},
        {"&&", {2, 3, [](Values x) { return double(x[0] != 0 && x[1] != 0); }}},
        {"==", {2, 4, [](Values x) { return double(x[0] == x[1]); }}},
        {"!=", {2, 4, [](Values x) { return double(x[0] != x[1]); }}},
        {"<", {2, 4, [](Values x) { return double(x[0] < x[1]); }}},
        {"<=", {2, 4, [](Values x) { return double(x[0] <= x[1]); }}},
        {">", {2, 4, [](Values x) { return double(x[0] > x[1]); }}},
        {">=", {2, 4, [](Values x) { return double(x[0] >= x[1]); }}},
        {"+", {2, 5, [](Values x) { return x[0] + x[1]; }}},
        {"-", {2, 5, [](Values x) { return x[0] - x[1]; }}},
        {"*", {2, 6, [](Values x) { return x[0] * x[1]; }}},
        {"/", {2, 6, [](Values x) { return x[0] / x[1]; }}},
        {"%", {2, 6, [](Values x) { return std::fmod(x[0], x[1]); }}},
        {"min", {2, rankOfCall, [](Values x) { return std::min(x[0], x[1]); }}},
        {"max", {2, rankOfCall, [](Values x) { return std::max(x[0], x[1]); }}},
        {"pow", {2, rankOfCall, [](Values x) { return std::pow(x[0], x[1]); }}},
        {"floor", {1, rankOfCall, [](Values x) { return std::floor(x[0]); }}},
        {"ceil", {1, rankOfCall, [](Values x) { return std::ceil(x[0]); }}},
        {"round", {1, rankOfCall, [](Values x) { return std::round(x[0]); }}},
        {"abs", {1, rankOfCall, [](Values x) { return std::fabs(x[0]); }}},
        {"sqrt", {1, rankOfCall, [](Values x) { return std::sqrt(x[0]); }}},
        {"exp", {1, rankOfCall, [](Values x) { return std::exp(x[0]); }}},
        {"log2", {1, rankOfCall, [](Values x) { return std::log2(x[0]); }}}};
    return all;
}

// The n of n + divisor - 1, however that is bracketed.
std::optional<Formula> roundedUp(const Formula& sum, const Formula& divisor) {
    if (sum.head == "+" && sum.parts[1] == Formula::make("-", {divisor, Formula::of(1)}))
        return sum.parts[0];
    if (sum.head != "-" || !sum.parts[1].is(1) || sum.parts[0].head != "+")
        return std::nullopt;
    const std::vector<Formula>& terms = sum.parts[0].parts;
    if (terms[0] != divisor && terms[1] != divisor)
        return std::nullopt;
    return terms[terms[1] == divisor ? 0 : 1];
}

std::optional<Formula> simplified(const std::string& head, const std::vector<Formula>& parts) {
    const Formula& first = parts.front();
    const Formula& last = parts.back();
    if (((head == "+" || head == "-") && last.is(0)) || ((head == "*" || head == "/") && last.is(1)))
        return first;
    if ((head == "+" && first.is(0)) || (head == "*" && first.is(1)))
        return last;
    if (head == "?" && (first.isNumber() || parts[1] == last))
        return first.is(0) ? last : parts[1];
    if ((head == "floor" || head == "ceil") && (first.head == "floor" || first.head == "ceil"))
        return first;
    if (head == "floor" && first.head == "/")
        if (const std::optional<Formula> count = roundedUp(first.parts[0], first.parts[1]))
            return Formula::make("ceil", {Formula::make("/", {*count, first.parts[1]})});
    return std::nullopt;
}

int rankOf(const Formula& formula) {
    if (formula.parts.empty())
        return formula.number < 0 ? 0 : rankOfCall;
    return operations().at(formula.head).rank;
}

std::string bracketedBelow(int rank, const Formula& part) {
    return rankOf(part) < rank ? "(" + part.text() + ")" : part.text();
}
} // namespace

Formula Formula::make(const std::string& head, std::vector<Formula> parts) {
    if (std::optional<Formula> simple = simplified(head, parts))
        return *simple;
    Formula formula{.head = head, .parts = std::move(parts)};
    const bool isConstant = std::ranges::all_of(formula.parts, &Formula::isNumber);
    const std::optional<double> value = isConstant ? formula.valueFor({}) : std::nullopt;
    return value ? of(*value) : formula;
}

bool Formula::isFunction(const std::string& name, size_t arity) {
    const auto found = operations().find(name);
    return found != operations().end() && found->second.rank == rankOfCall && found->second.arity == arity;
}

size_t Formula::nodes() const {
    size_t count = 1;
    for (const Formula& part : parts)
        count += part.nodes();
    return count;
}

std::set<std::string> Formula::names() const {
    std::set<std::string> found;
    if (isName())
        found.insert(head);
    for (const Formula& part : parts)
        found.merge(part.names());
    return found;
}

std::vector<Formula> Formula::factors() const {
    if (head != "*")
        return {*this};
    std::vector<Formula> all = parts[0].factors();
    std::ranges::move(parts[1].factors(), std::back_inserter(all));
    return all;
}

std::optional<double> Formula::valueFor(const Numbers& numbers) const {
    if (isNumber())
        return number;
    if (isName())
        return numbers.contains(head) ? std::optional(numbers.at(head)) : std::nullopt;
    std::vector<double> values;
    for (const Formula& part : parts) {
        const std::optional<double> value = part.valueFor(numbers);
        if (!value)
            return std::nullopt;
        values.push_back(*value);
    }
    const double result = operations().at(head).apply(values);
    return std::isnan(result) ? std::nullopt : std::optional(result);
}

Formula Formula::with(const std::map<std::string, Formula>& replacements) const {
    if (parts.empty())
        return replacements.contains(head) ? replacements.at(head) : *this;
    std::vector<Formula> replaced;
    replaced.reserve(parts.size());
    for (const Formula& part : parts)
        replaced.push_back(part.with(replacements));
    return make(head, std::move(replaced));
}

std::string Formula::text() const {
    if (parts.empty())
        return isName() ? head : fmt::to_string(number);
    const int rank = rankOf(*this);
    if (rank == rankOfCall)
        return fmt::format("{}({}{})", head, parts[0].text(), parts.size() > 1 ? ", " + parts[1].text() : "");
    if (head == "?")
        return fmt::format("{} ? {} : {}", bracketedBelow(rank + 1, parts[0]), bracketedBelow(rank + 1, parts[1]),
                           bracketedBelow(rank + 1, parts[2]));
    const bool isPlainProduct = head == "*" && std::ranges::all_of(parts[1].factors(), [&](const Formula& factor) {
                                    return rankOf(factor) > rank;
                                });
    return bracketedBelow(rank, parts[0]) + head + bracketedBelow(isPlainProduct ? rank : rank + 1, parts[1]);
}

Formula productOf(const std::vector<Formula>& factors) {
    Formula product = Formula::of(1);
    for (const Formula& factor : factors)
        product = Formula::make("*", {product, factor});
    return product;
}

Formula quotientOf(const Formula& dividend, const Formula& divisor) {
    std::vector<Formula> above = dividend.factors();
    std::vector<Formula> below;
    for (const Formula& factor : divisor.factors()) {
        auto match = std::ranges::find(above, factor);
        if (match != above.end()) {
            above.erase(match);
            continue;
        }
        match = std::ranges::find_if(above, [&](const Formula& other) {
            return factor.isNumber() && other.isNumber() && std::fmod(other.number, factor.number) == 0;
        });
        if (match != above.end())
            match->number /= factor.number;
        else
            below.push_back(factor);
    }
    return Formula::make("/", {productOf(above), productOf(below)});
}
} // namespace wb
