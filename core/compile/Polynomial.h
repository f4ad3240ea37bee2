#pragma once
#include <map>
#include <optional>
#include <vector>

namespace wb {
/// A sum of products of atoms, which are known by their numbers. Exponents may be negative and coefficients fractions,
/// so an integer division is taken to be exact.
struct Polynomial {
    using Product = std::map<int, int>; ///< Each atom with its exponent.
    std::map<Product, double> terms;

    static Polynomial of(double number);
    static Polynomial ofAtom(int atom) { return {{{{{atom, 1}}, 1.0}}}; }

    std::optional<double> constant() const;
    std::vector<int> atoms() const;
    /// What the atom is multiplied by.
    Polynomial factorOf(int atom) const;
    /// Only a single term has one.
    std::optional<Polynomial> reciprocal() const;

    Polynomial operator+(const Polynomial& other) const;
    Polynomial operator-(const Polynomial& other) const { return *this + other * of(-1); }
    Polynomial operator*(const Polynomial& other) const;
    bool operator==(const Polynomial&) const = default;
};
} // namespace wb
