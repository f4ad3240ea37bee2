#include "core/compile/Polynomial.h"

#include <algorithm>
#include <cmath>

namespace wb {
namespace {
void add(Polynomial& sum, const Polynomial::Product& product, double coefficient) {
    constexpr double roundingError = 1e-7; // of a division by a constant, which comes as a rounded reciprocal
    double& total = sum.terms[product];
    total += coefficient;
    if (std::fabs(total) <= roundingError * std::fabs(coefficient))
        sum.terms.erase(product);
}
} // namespace

Polynomial Polynomial::of(double number) {
    Polynomial constant;
    add(constant, {}, number);
    return constant;
}

std::optional<double> Polynomial::constant() const {
    if (terms.empty())
        return 0;
    return terms.size() == 1 && terms.begin()->first.empty() ? std::optional(terms.begin()->second) : std::nullopt;
}

std::vector<int> Polynomial::atoms() const {
    std::vector<int> all;
    for (const auto& [product, coefficient] : terms)
        for (const auto& [atom, exponent] : product)
            if (std::ranges::count(all, atom) == 0)
                all.push_back(atom);
    return all;
}

Polynomial Polynomial::factorOf(int atom) const {
    Polynomial factor;
    for (const auto& [product, coefficient] : terms)
        if (const auto found = product.find(atom); found != product.end() && found->second == 1) {
            Product rest = product;
            rest.erase(atom);
            add(factor, rest, coefficient);
        }
    return factor;
}

std::optional<Polynomial> Polynomial::reciprocal() const {
    if (terms.size() != 1)
        return std::nullopt;
    Product inverse = terms.begin()->first;
    for (auto& [atom, exponent] : inverse)
        exponent = -exponent;
    return Polynomial{{{inverse, 1 / terms.begin()->second}}};
}

Polynomial Polynomial::operator+(const Polynomial& other) const {
    Polynomial sum = *this;
    for (const auto& [product, coefficient] : other.terms)
        add(sum, product, coefficient);
    return sum;
}

Polynomial Polynomial::operator*(const Polynomial& other) const {
    Polynomial result;
    for (const auto& [left, leftCoefficient] : terms)
        for (const auto& [right, rightCoefficient] : other.terms) {
            Product product = left;
            for (const auto& [atom, exponent] : right)
                product[atom] += exponent;
            std::erase_if(product, [](const auto& power) { return power.second == 0; });
            add(result, product, leftCoefficient * rightCoefficient);
        }
    return result;
}
} // namespace wb
