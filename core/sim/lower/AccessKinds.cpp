#include "core/sim/lower/Code.h"
#include "core/sim/ops/Atomics.h"
#include "core/sim/ops/OpTable.h"

#include <set>

namespace wb::sim {
namespace {
bool isAccess(const Step& step, AccessKind kind) {
    return step.role == Role::Memory && step.access == kind;
}

auto addressOf(const Step& step) {
    return std::tuple(step.inputs[0], step.immediate, step.accessBytes);
}

void pairUpdates(BasicBlock& block) {
    std::map<decltype(addressOf(Step())), Step*> reads;
    for (Step& step : block.steps) {
        if (isAccess(step, AccessKind::Write) && !step.inner) {
            if (const auto read = reads.extract(addressOf(step))) {
                read.mapped()->access = AccessKind::ReadForUpdate;
                step.access = AccessKind::Update;
            }
        } else if (isAccess(step, AccessKind::Read) && !step.outputs.empty()) {
            reads[addressOf(step)] = &step;
        } else if (!isPure(step) && (step.role != Role::Memory || acquires(step.access))) {
            reads.clear();
        }
        for (const Register output : step.outputs)
            reads.erase(reads.lower_bound({output, 0, 0}), reads.lower_bound({output + 1, 0, 0}));
    }
}

// `old = *p; do { ... atomicCAS(p, old, new) ...` and `if (*p < x) atomicMax(p, x)` are right whatever the read sees.
// Before an exchange whose result is dropped, the read is what decides.
void markReadsBeforeAtomics(FunctionCode& function) {
    const auto isAddition = [](const Step& step) {
        return std::ranges::any_of(std::array{"u32", "f32", "f64"}, [&](const char* type) {
            return step.combine == atomicCombiner("add", ptx::typeNamed(type).value_or(ptx::Type()));
        });
    };
    const auto exchange = atomicCombiner("exch", {});
    const auto compareAndSwap = atomicCombiner("cas", {});
    std::set<decltype(addressOf(Step()))> laterAtomics;
    std::set<Register> expectedValues;
    for (auto block = function.blocks.rbegin(); block != function.blocks.rend(); ++block)
        for (auto step = block->steps.rbegin(); step != block->steps.rend(); ++step) {
            const bool isExpected = step->outputs.size() == 1 && expectedValues.contains(step->outputs[0]);
            if (isAccess(*step, AccessKind::Atomic) && !isAddition(*step) && (step->combine != exchange || step->looks))
                laterAtomics.insert(addressOf(*step));
            if (isAccess(*step, AccessKind::Atomic) && step->combine == compareAndSwap)
                expectedValues.insert(step->inputs[1]);
            else if (step->role == Role::Copy && isExpected)
                expectedValues.insert(step->inputs[0]);
            else if (isAccess(*step, AccessKind::Read) && (isExpected || laterAtomics.contains(addressOf(*step))))
                step->access = AccessKind::StrongRead;
        }
}

// The registers that decide, directly or not, whether the loop goes on.
std::set<Register> exitConditions(const FunctionCode& function, const Loop& loop) {
    std::set<Register> deciding;
    const auto isOutside = [&](int block) { return std::ranges::find(loop.blocks, block) == loop.blocks.end(); };
    for (const int block : loop.blocks)
        if (std::ranges::any_of(function.blocks[block].successors, isOutside))
            deciding.insert(function.blocks[block].steps.back().inputs.begin(),
                            function.blocks[block].steps.back().inputs.end());
    for (size_t known = 0; known != deciding.size();) {
        known = deciding.size();
        for (const int block : loop.blocks)
            for (const Step& step : function.blocks[block].steps)
                if (std::ranges::any_of(step.outputs, [&](Register output) { return deciding.contains(output); }))
                    deciding.insert(step.inputs.begin(), step.inputs.end());
    }
    return deciding;
}

void findPolls(FunctionCode& function, bool calleesMayPoll, std::set<int>& pollPositions) {
    for (Loop& loop : function.loops) {
        std::vector<const Step*> volatileReads;
        for (const int block : loop.blocks)
            for (const Step& step : function.blocks[block].steps) {
                loop.polls |= step.looks || step.isFence || (step.role == Role::Call && calleesMayPoll);
                if (isAccess(step, AccessKind::VolatileRead))
                    volatileReads.push_back(&step);
            }
        const std::set<Register> deciding =
            volatileReads.empty() ? std::set<Register>() : exitConditions(function, loop);
        for (const Step* read : volatileReads)
            if (std::ranges::any_of(read->outputs, [&](Register output) { return deciding.contains(output); }))
                pollPositions.insert(read->position);
    }
}

// Only a fence of the source's own acquires, not the one that stands for a release.
void markAcquisitionsByFences(Code& code) {
    bool hasLaterFence = false;
    for (auto function = code.functions.rbegin(); function != code.functions.rend(); ++function)
        for (auto block = function->blocks.rbegin(); block != function->blocks.rend(); ++block)
            for (auto step = block->steps.rbegin(); step != block->steps.rend(); ++step) {
                hasLaterFence |= step->acquires || (step->role == Role::Call && code.functions.size() > 1);
                step->isRelaxed &= !hasLaterFence;
            }
}

// A loop that swaps a constant out spins on a lock. The next atomic is taken to release it.
void markAccessesUnderLocks(const Code& code, FunctionCode& function) {
    std::vector<LockFence> atEntry(function.blocks.size());
    for (size_t index = 0; index < function.blocks.size(); ++index) {
        BasicBlock& block = function.blocks[index];
        LockFence fence = atEntry[index];
        const bool isInLoop = std::ranges::any_of(
            function.loops, [&](const Loop& loop) { return std::ranges::count(loop.blocks, int(index)) > 0; });
        for (Step& step : block.steps) {
            if (step.mayTakeLock && isInLoop && code.registers[step.inputs[1]].fixed)
                fence = LockFence::Missing;
            else if (step.acquires && step.immediate != 0 && fence != LockFence::Enough)
                fence = LockFence::OfBlock;
            else if (step.acquires || isAccess(step, AccessKind::Atomic) || step.role == Role::Call)
                fence = LockFence::Enough;
            else if (step.role == Role::Memory)
                step.lockFence = fence;
        }
        for (const int successor : block.successors)
            atEntry[successor] = std::max(atEntry[successor], fence);
    }
}

void markLoadsOfCallees(FunctionCode& function) {
    std::set<Register> callees;
    for (auto block = function.blocks.rbegin(); block != function.blocks.rend(); ++block)
        for (auto step = block->steps.rbegin(); step != block->steps.rend(); ++step) {
            if (step->role == Role::Call)
                callees.insert(step->inputs.begin(), step->inputs.end());
            step->givesCallee =
                step->role == Role::Memory && !step->outputs.empty() && callees.contains(step->outputs[0]);
        }
}

void markTickets(FunctionCode& function) {
    static const auto equalities = [] {
        std::set<Handler> handlers;
        for (const auto& [name, operation] : opTable())
            if (name.starts_with("setp.eq.") || name.starts_with("setp.ne."))
                handlers.insert(operation.run);
        return handlers;
    }();
    std::set<Register> tested;
    for (auto block = function.blocks.rbegin(); block != function.blocks.rend(); ++block)
        for (auto step = block->steps.rbegin(); step != block->steps.rend(); ++step) {
            const bool isTested = !step->outputs.empty() && tested.contains(step->outputs[0]);
            if (step->role == Role::Memory)
                step->isTicket = isTested && step->access == AccessKind::Atomic;
            else if (isTested || equalities.contains(step->run))
                tested.insert(step->inputs.begin(), step->inputs.end());
        }
}
} // namespace

void classifyAccesses(Code& code) {
    std::vector<bool> isUsed(code.registers.size());
    std::vector<bool> isComputedWith(code.registers.size());
    code.forEachStep([&](const Step& step) {
        for (size_t input = 0; input < step.inputs.size(); ++input) {
            isUsed[step.inputs[input]] = true;
            if (!isAccess(step, AccessKind::Write) || input == 0)
                isComputedWith[step.inputs[input]] = true;
        }
    });

    code.forEachStep([&](Step& step) {
        const std::vector<bool>& matters = step.access == AccessKind::VolatileRead ? isComputedWith : isUsed;
        step.looks = step.role == Role::Memory && acquires(step.access) &&
                     std::ranges::any_of(step.outputs, [&](Register output) { return matters[output]; });
    });

    std::set<int> pollPositions;
    bool calleesMayPoll = false;
    for (FunctionCode& function : code.functions) {
        findPolls(function, calleesMayPoll, pollPositions);
        code.program.polls |= std::ranges::any_of(function.loops, &Loop::polls);
        markReadsBeforeAtomics(function);
        markTickets(function);
        markAccessesUnderLocks(code, function);
        markLoadsOfCallees(function);
        for (BasicBlock& block : function.blocks) {
            pairUpdates(block);
            calleesMayPoll |= std::ranges::any_of(
                block.steps, [](const Step& step) { return step.role == Role::Memory && acquires(step.access); });
        }
    }
    markAcquisitionsByFences(code);
    const auto exchange = atomicCombiner("exch", {});
    code.forEachStep([&](Step& step) {
        step.isBlindExchange = step.combine == exchange && !step.looks && !code.program.polls;
        code.program.hasPartialBarriers |=
            step.role == Role::Barrier && code.registers[step.inputs[1]].fixed != FixedValue();
        code.program.synchronizes |= step.isFence || step.role == Role::Barrier || step.role == Role::Collective;
        code.program.blocksCommunicate |=
            step.role == Role::Memory && acquires(step.access) && step.space != ptx::Space::Shared;
        // By position, because the compiler often peels off a polling loop's first read.
        if (isAccess(step, AccessKind::VolatileRead) && pollPositions.contains(step.position))
            step.access = AccessKind::StrongRead;
        if (step.role == Role::Memory && (!writes(step.access) || step.combine == exchange))
            step.onlyCopies =
                std::ranges::none_of(step.outputs, [&](Register output) { return isComputedWith[output]; });
    });
}
} // namespace wb::sim
