#include "core/host/HostValues.h"

#include "core/support/Text.h"

#include <fmt/format.h>

#include <bit>
#include <cmath>

namespace wb::host {
namespace {
constexpr size_t largestFormula = 120;

Formula integerQuotient(const Formula& dividend, const Formula& divisor) {
    const Formula exact = quotientOf(dividend, divisor);
    if (exact.isNumber())
        return Formula::of(std::trunc(exact.number));
    return exact.head == "/" ? Formula::make("floor", {Formula::make("/", {dividend, divisor})}) : exact;
}

// Masks mostly take a remainder, or round down.
std::optional<Formula> masked(const Formula& value, const Formula& mask) {
    if (!mask.isNumber() || std::fabs(mask.number) > 0x1p62)
        return std::nullopt;
    const auto bits = int64_t(mask.number);
    if (bits >= 0 && std::has_single_bit(uint64_t(bits + 1)))
        return Formula::make("%", {value, Formula::of(double(bits + 1))});
    if (bits < 0 && std::has_single_bit(uint64_t(-bits)))
        return productOf({integerQuotient(value, Formula::of(double(-bits))), Formula::of(double(-bits))});
    return std::nullopt;
}

std::optional<Formula> formulaOf(std::string_view op, const Formula& left, const Formula& right, bool isReal) {
    if (op == "<<" || op == ">>") {
        const Formula power = Formula::make("pow", {Formula::of(2), right});
        return op == "<<" ? productOf({left, power}) : integerQuotient(left, power);
    }
    if (op == "&")
        return masked(left, right);
    if (op == "|" || op == "^")
        return std::nullopt;
    return op == "/" && !isReal ? integerQuotient(left, right) : Formula::make(std::string(op), {left, right});
}
} // namespace

Value Value::member(const std::string& wanted) const {
    if (const auto found = std::ranges::find(members, wanted, &Value::name); found != members.end())
        return *found;
    return origin().empty() ? Value() : named(origin() + "." + wanted);
}

void Value::setMember(const std::string& wanted, Value value) {
    std::erase_if(members, [&](const Value& member) { return member.name == wanted; });
    value.name = wanted;
    members.push_back(std::move(value));
}

Value Knowledge::newOrigin(const std::string& label, std::optional<double> stated) {
    const std::string origin = fmt::format("{}#{}", label, origins.size());
    origins[origin] = {.label = label, .stated = stated};
    return Value::named(origin);
}

void Knowledge::require(const Value& condition) {
    if (!condition.formula || condition.formula->isNumber())
        return;
    if (condition.formula->head != "&&") {
        conditions.push_back(*condition.formula);
        return;
    }
    for (const Formula& part : condition.formula->parts)
        require({.formula = part});
}

Value applied(std::string_view op, const Value& left, const Value& right) {
    if (op == "&&" && (!left.formula || !right.formula)) // what is known of it must still hold
        return left.formula ? left : right;
    if (!left.formula || !right.formula || left.formula->nodes() + right.formula->nodes() > largestFormula)
        return {};
    const bool isReal = left.isReal || right.isReal;
    return {.formula = formulaOf(op, *left.formula, *right.formula, isReal),
            .isReal = isReal && isOneOf(op, "+ - * /")};
}

Value converted(Value value, bool toReal) {
    if (value.isReal && !toReal && value.formula && !value.formula->isName())
        value.formula = Formula::make("floor", {*value.formula});
    value.isReal = toReal;
    return value;
}

Value extentOf(const std::vector<Value>& parts) {
    if (parts.size() == 1 && !parts[0].members.empty())
        return parts[0].members[0].name == "0" ? extentOf(parts[0].members) : parts[0];
    Value extent;
    for (size_t axis = 0; axis < 3; ++axis)
        extent.setMember({"xyz"[axis]}, axis < parts.size() ? converted(parts[axis], false) : Value::of(1));
    return extent;
}
} // namespace wb::host
