#pragma once
#include "core/source/LaunchSite.h"

namespace wb::host {
/// What an expression of host code comes to. Whatever cannot be worked out is an "origin": a name that stands for an
/// unknown number, pointer or tensor. So is each stated integer, since we may want a smaller one.
struct Value {
    std::optional<Formula> formula;
    bool isReal = false;
    std::string type; ///< What it points to, if that is known.
    std::string name; ///< As a member of another.
    std::vector<Value> members;

    static Value of(double number, bool isReal = false) { return {.formula = Formula::of(number), .isReal = isReal}; }
    static Value named(std::string origin) { return {.formula = Formula::named(std::move(origin))}; }
    /// "" if it is none.
    std::string origin() const { return formula && formula->isName() ? formula->head : ""; }
    Value member(const std::string& wanted) const;
    void setMember(const std::string& wanted, Value value);
};

/// All that is known about an origin.
struct Origin {
    std::string label; ///< The first variable that held it.
    std::optional<double> stated;
    bool isFixed = false;
    LaunchSite::Array array;
    std::string shapedLike; ///< The tensor whose extents it shares.
};

/// What is learnt on the way to one launch.
struct Knowledge {
    std::map<std::string, Origin> origins;
    std::vector<Formula> conditions;

    /// "" gives one that waits for its label.
    Value newOrigin(const std::string& label, std::optional<double> stated = {});
    /// Splits it at each &&.
    void require(const Value& condition);
};

/// C's operator, with integer division where both are integers.
Value applied(std::string_view op, const Value& left, const Value& right);
/// To an integer or a real type.
Value converted(Value value, bool toReal);
/// A dim3, from one or from up to three numbers.
Value extentOf(const std::vector<Value>& parts);
} // namespace wb::host
