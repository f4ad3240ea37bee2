#pragma once
#include "core/sim/lower/Code.h"
#include "core/sim/lower/Instruction.h"

#include <unordered_map>
#include <unordered_set>

namespace wb::sim {
namespace types {
constexpr ptx::Type predicate{"pred", ptx::Type::Predicate, 4};
constexpr ptx::Type u32{"u32", ptx::Type::Unsigned, 4};
constexpr ptx::Type s32{"s32", ptx::Type::Signed, 4};
constexpr ptx::Type u64{"u64", ptx::Type::Unsigned, 8};
constexpr ptx::Type s64{"s64", ptx::Type::Signed, 8};
constexpr ptx::Type f32{"f32", ptx::Type::Float, 4};
constexpr ptx::Type f64{"f64", ptx::Type::Float, 8};
} // namespace types

/// What the functions of one kernel share while they are lowered.
struct Linkage {
    const ptx::Module& module;
    const std::vector<uint64_t>& globalAddresses; ///< By variable; 0 for those that are not in global memory.
    Code& code;
    std::unordered_map<int, int> sharedIndices; ///< By variable.
    std::unordered_map<int, int> localIndices;
    std::unordered_set<int> userFiles; ///< By their numbers in the module.

    int sharedIndex(int variable, MemoryLabel label);
    int localIndex(int variable);
    int sharedIndex(int variable);
    /// From sm_80 on, the driver gives each block some shared memory, which large tiles of cooperative groups use.
    int reservedSharedIndex();
};

/// Appends steps to one function, and turns PTX operands into registers.
class Builder {
public:
    struct Address {
        Register base = 0;
        uint64_t offset = 0;
    };

    Builder(Linkage& linkage, FunctionCode& function);

    /// The statement that the next steps come from.
    void setStatement(const ptx::Statement& statement) { m_statement = &statement; }
    const ptx::Statement& statement() const { return *m_statement; }
    Linkage& linkage() const { return m_linkage; }
    int functionIndex() const { return m_function.index; }
    const ptx::Function& source() const { return m_source; }

    Step& add(Step step);
    Step& lastStep() { return m_function.blocks[m_block].steps.back(); }
    /// Adds the lanewise operation `name`, followed by "." and the type's name if one is given.
    Register op(std::string_view name, std::vector<Register> inputs);
    Register op(std::string_view name, const ptx::Type& type, std::vector<Register> inputs);
    Register fresh(uint32_t laneBytes) { return m_linkage.code.fresh(laneBytes); }
    Register literal(uint64_t bits, uint32_t laneBytes = 4);
    uint32_t laneBytes(Register which) const { return m_linkage.code.registers[which].laneBytes; }
    /// The carry flag of add.cc and its kin.
    Register carry();
    void copy(Register target, Register value, Role role = Role::Copy);

    /// The operand in a lane as wide as `type` needs. Bits above a narrow type are arbitrary.
    Register read(const ptx::Operand& operand, const ptx::Type& type);
    /// As read(), with a narrow integer extended to 32 bits by its sign.
    Register readExtended(const ptx::Operand& operand, const ptx::Type& type);
    Register extended(Register value, const ptx::Type& type);
    /// A target wider than `type` gets the value extended by its sign.
    void write(const ptx::Operand& target, Register value, const ptx::Type& type, Role role = Role::Copy);
    Address address(const ptx::Operand& operand, ptx::Space space);
    /// The whole address in one 64-bit register.
    Register wideAddress(const ptx::Operand& operand, ptx::Space space);
    /// The index in the module of the variable that `name` means here, or -1.
    int variable(std::string_view name) const;
    /// Which of the kernel's parameters `name` is, or -1.
    int kernelParameter(std::string_view name) const;
    bool isPredicate(std::string_view name);

    int newBlock();
    int blockOfLabel(std::string_view label);
    std::vector<int> blocksOfJumpTable(std::string_view label);
    /// Ends the current block with `last`, and goes on in `next`.
    void endBlock(Step last, std::vector<int> successors, int next);
    size_t stepCount() const { return m_function.blocks[m_block].steps.size(); }
    void dropStepsFrom(size_t count) { m_function.blocks[m_block].steps.resize(count); }

private:
    std::optional<Register> namedRegister(std::string_view name);
    Register named(const ptx::Operand& operand, uint32_t laneBytes);
    Register symbolAddress(std::string_view name, uint64_t offset, uint32_t laneBytes);
    Register resized(Register value, uint32_t laneBytes, bool isSigned);

    Linkage& m_linkage;
    FunctionCode& m_function;
    const ptx::Function& m_source;
    const ptx::Statement* m_statement = nullptr;
    int m_block = 0;
    std::vector<std::unordered_map<std::string_view, Register>> m_registers; ///< By scope.
    std::unordered_map<int, int> m_labelBlocks;
    std::unordered_set<Register> m_predicates;
    std::optional<Register> m_carry;
};

/// The register that a name such as %tid.x stands for, if the simulator has it.
std::optional<Register> specialRegister(Builder& builder, std::string_view name);

/// Each of these lowers the instruction if it is of its family, and says whether it was.
bool lowerControl(Builder& builder, Instruction& instruction);
bool lowerMemory(Builder& builder, Instruction& instruction);
bool lowerSynchronization(Builder& builder, Instruction& instruction);
bool lowerMatrix(Builder& builder, Instruction& instruction);
bool lowerConversion(Builder& builder, Instruction& instruction);
bool lowerTexture(Builder& builder, Instruction& instruction);
bool lowerVideo(Builder& builder, Instruction& instruction);
/// These take the instruction's type, once that has been taken from it.
void lowerInteger(Builder& builder, Instruction& instruction, const ptx::Type& type);
void lowerFloat(Builder& builder, Instruction& instruction, const ptx::Type& type);
bool lowerComparison(Builder& builder, Instruction& instruction);
} // namespace wb::sim
