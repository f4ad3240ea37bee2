#pragma once
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace wb {
using Numbers = std::map<std::string, double>;

/// Arithmetic on names whose values are chosen later. Its text is an expression of a launch field, so "/" is exact.
struct Formula {
    std::string head; ///< An operator, a function or a name. Empty for a number.
    double number = 0;
    std::vector<Formula> parts;

    static Formula of(double number) { return {.number = number}; }
    static Formula named(std::string name) { return {.head = std::move(name)}; }
    /// Works out what is constant, and writes the usual idioms plainly: floor((n + 31)/32) becomes ceil(n/32).
    static Formula make(const std::string& head, std::vector<Formula> parts);
    static bool isFunction(const std::string& name, size_t arity);

    bool isNumber() const { return head.empty(); }
    bool isName() const { return !head.empty() && parts.empty(); }
    bool is(double value) const { return isNumber() && number == value; }
    size_t nodes() const;
    std::set<std::string> names() const;
    /// Those of a product, or else itself.
    std::vector<Formula> factors() const;

    /// Nothing if a name has no value, or the result is no number.
    std::optional<double> valueFor(const Numbers& numbers) const;
    Formula with(const std::map<std::string, Formula>& replacements) const;
    std::string text() const;
    bool operator==(const Formula&) const = default;
};

Formula productOf(const std::vector<Formula>& factors);
/// Cancels the factors that both have.
Formula quotientOf(const Formula& dividend, const Formula& divisor);
} // namespace wb
