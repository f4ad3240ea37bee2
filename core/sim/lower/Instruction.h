#pragma once
#include "core/ptx/Module.h"

#include <string>

namespace wb::sim {
/// Thrown while lowering an instruction that the simulator does not have. It becomes a step that says so when reached.
struct Unsupported {
    std::string what; ///< Empty for the opcode itself.
};

/// A statement with its opcode taken apart. Lowering takes the modifiers that it understands; any that is left over
/// makes the instruction unsupported, so nothing is ever guessed.
class Instruction {
public:
    explicit Instruction(const ptx::Statement& statement);

    std::string_view name() const { return m_name; }
    bool take(std::string_view modifier);
    /// Takes whichever of the space-separated `choices` comes first, or returns "".
    std::string_view takeOneOf(std::string_view choices);
    /// Takes the first that starts with `prefix`, or returns "".
    std::string_view takeStarting(std::string_view prefix);
    /// Takes the first modifier that is a type.
    ptx::Type takeType();
    ptx::Space takeSpace();
    /// Takes all that are left, each with its dot: ".lo".
    std::string takeRest();
    bool isUsedUp() const { return m_modifiers.empty(); }

    size_t operandCount() const { return m_statement.operands.size(); }
    const ptx::Operand& operator[](size_t index) const;
    /// The items of a list operand, or the operand alone.
    std::vector<ptx::Operand> list(size_t index) const;

private:
    template <typename Predicate>
    std::string_view takeIf(Predicate matches);

    const ptx::Statement& m_statement;
    std::string_view m_name;
    std::vector<std::string_view> m_modifiers;
};
} // namespace wb::sim
