#include "core/sim/lower/Instruction.h"

#include "core/support/Text.h"

#include <algorithm>
#include <utility>

namespace wb::sim {
Instruction::Instruction(const ptx::Statement& statement)
    : m_statement(statement), m_modifiers(split(statement.opcode, '.')) {
    m_name = m_modifiers.front();
    m_modifiers.erase(m_modifiers.begin());
}

template <typename Predicate>
std::string_view Instruction::takeIf(Predicate matches) {
    const auto found = std::ranges::find_if(m_modifiers, matches);
    if (found == m_modifiers.end())
        return {};
    const std::string_view modifier = *found;
    m_modifiers.erase(found);
    return modifier;
}

bool Instruction::take(std::string_view modifier) {
    return !takeIf([&](std::string_view other) { return other == modifier; }).empty();
}

std::string_view Instruction::takeOneOf(std::string_view choices) {
    return takeIf([&](std::string_view modifier) { return isOneOf(modifier, choices); });
}

std::string_view Instruction::takeStarting(std::string_view prefix) {
    return takeIf([&](std::string_view modifier) { return modifier.starts_with(prefix); });
}

ptx::Type Instruction::takeType() {
    const auto type =
        ptx::typeNamed(takeIf([](std::string_view modifier) { return ptx::typeNamed(modifier).has_value(); }));
    if (!type || type->bytes > 8)
        throw Unsupported();
    return *type;
}

ptx::Space Instruction::takeSpace() {
    return ptx::spaceNamed(takeIf([](std::string_view modifier) { return ptx::spaceNamed(modifier).has_value(); }))
        .value_or(ptx::Space::Generic);
}

std::string Instruction::takeRest() {
    std::string rest;
    for (const std::string_view modifier : std::exchange(m_modifiers, {}))
        rest.append(".").append(modifier);
    return rest;
}

const ptx::Operand& Instruction::operator[](size_t index) const {
    if (index >= operandCount())
        throw Unsupported();
    return m_statement.operands[index];
}

std::vector<ptx::Operand> Instruction::list(size_t index) const {
    const ptx::Operand& operand = (*this)[index];
    return operand.kind == ptx::Operand::List ? operand.items : std::vector{operand};
}
} // namespace wb::sim
