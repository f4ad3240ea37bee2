#pragma once
#include "core/buffer/ElementType.h"

#include <functional>
#include <memory>

namespace mu {
class Parser;
}

namespace wb {
/// Gives the value of a name in an expression, or says why it has none.
using NameLookup = std::function<Result<double>(const std::string&)>;

/// Arithmetic in doubles: + - * / % ^, shifts, comparisons, ?:, ceil, floor, min, sqrt and the like. "/" is exact.
class Expression {
public:
    /// The `variables` are set for each evaluation. All other names are looked up now.
    static Result<Expression> compile(std::string_view text, const NameLookup& lookup,
                                      const std::vector<std::string>& variables = {});

    /// In the order of compile()'s variables.
    double* variables() const { return m_variables.get(); }
    double evaluate() const;

private:
    std::shared_ptr<mu::Parser> m_parser;
    std::shared_ptr<double[]> m_variables;
};

/// A lone literal is read exactly, all 64 bits of it.
Result<Exact> evaluate(std::string_view text, const NameLookup& lookup);
} // namespace wb
