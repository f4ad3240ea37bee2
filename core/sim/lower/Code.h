#pragma once
#include "core/sim/exec/Program.h"

#include <optional>

/// The form that code has between PTX and a Program: basic blocks of steps on virtual registers.
namespace wb::sim {
struct VirtualRegister {
    uint8_t laneBytes = 4;
    std::optional<FixedValue> fixed;
};

/// Ends in a Role::Control step. Its input, if it has one, chooses among the successors: the first if true.
struct BasicBlock {
    std::vector<Step> steps;
    std::vector<int> successors;
};

struct Loop {
    int header = 0;
    std::vector<int> blocks;
    bool polls = false;
};

struct FunctionCode {
    int index = 0;
    std::vector<BasicBlock> blocks; ///< The first is the entry.
    std::vector<Loop> loops;
    std::optional<Register> frame; ///< Recursive functions only.
};

struct Code {
    Program program;
    std::vector<VirtualRegister> registers;
    std::map<FixedValue, Register> fixedRegisters;
    std::vector<FunctionCode> functions; ///< Callees before their callers.

    Register fresh(uint32_t laneBytes) {
        registers.push_back({laneBytes == 8 ? uint8_t(8) : uint8_t(4), std::nullopt});
        return Register(registers.size() - 1);
    }

    Register fixed(const FixedValue& value) {
        const auto [known, isNew] = fixedRegisters.try_emplace(value, Register(registers.size()));
        if (isNew)
            registers.push_back({value.laneBytes, value});
        return known->second;
    }

    template <typename Visitor>
    void forEachStep(Visitor visit) {
        for (FunctionCode& function : functions)
            for (BasicBlock& block : function.blocks)
                for (Step& step : block.steps)
                    visit(step);
    }
};

inline bool isPure(const Step& step) {
    return step.role <= Role::Alias;
}

/// Whether other lanes of the warp may run between this step and the next.
inline bool maySuspend(const Step& step) {
    return step.role == Role::Collective || step.role == Role::Barrier || step.role == Role::Call;
}

inline bool isIn(const std::vector<Register>& registers, Register wanted) {
    return std::ranges::find(registers, wanted) != registers.end();
}

/// Drops unreachable blocks, finds the loops, and sorts the blocks so that only a loop's own edges go backwards.
void layOut(FunctionCode& function);
/// Removes copies and dead steps, and contracts products and sums as ptxas does.
void simplify(Code& code);
/// Recognizes polling loops, read-modify-write pairs and the reads that precede an atomic.
void classifyAccesses(Code& code);
/// Works out which memory each access can reach, so that checks watch no more than they must.
void traceAddresses(Code& code);
/// These two note what ptxas would make of some accesses. Only the count of costs looks at that.
void markJoinedLoads(Code& code);
void markMergedAtomics(Code& code);
/// The registers that the function may compute with before anything has set them.
std::vector<Register> unsetAccumulators(const Code& code, const FunctionCode& function);
/// Gives the registers their places and writes the operations.
Program emit(Code code);
} // namespace wb::sim
