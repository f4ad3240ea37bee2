#include "core/sim/ops/Calls.h"

#include "core/sim/ops/Control.h"

#include <cstring>

namespace wb::sim {
namespace {
uint64_t depthIn(const DeviceFunction& function, const Warp& warp, uint32_t lane) {
    return function.isRecursive ? warp.lanes<uint64_t>(function.frameSlot)[lane] >> address::frameShift : 0;
}

std::span<std::byte> laneOf(const Allocation& variable, uint32_t lane) {
    return {variable.data + size_t(lane) * variable.laneStride, variable.bytes};
}

void copyVariable(const Allocation& to, const Allocation& from, uint32_t lane) {
    std::memcpy(laneOf(to, lane).data(), laneOf(from, lane).data(), std::min(to.bytes, from.bytes));
}

uint64_t frameBytes(const Program& program, const DeviceFunction& function) {
    uint64_t bytes = 0;
    for (const int array : function.arrays)
        bytes += program.locals[array].bytes;
    return bytes;
}

// A function's registers have fixed places, so a recursive call sets those of the outer activation aside.
bool enter(const Op& call, Warp& warp, uint32_t lane, int callee) {
    const Program& program = warp.block->grid.program;
    const DeviceFunction& function = program.functions[callee];
    CallStack& stack = warp.stacks[lane];
    stack.localBytes += frameBytes(program, function);
    if (stack.calls.size() == limits::callDepth || stack.localBytes > hardware::localBytesPerThread)
        return false;
    const uint64_t callerDepth = depthIn(program.functions[call.immediate], warp, lane);
    const uint64_t depth = function.isRecursive ? stack.calls.size() : 0;
    for (const Slot& slot : function.savedSlots)
        stack.savedRegisters.push_back(slot.laneBytes == 8 ? warp.lanes<uint64_t>(slot.offset)[lane]
                                                           : warp.lanes<uint32_t>(slot.offset)[lane]);
    if (function.isRecursive)
        warp.lanes<uint64_t>(function.frameSlot)[lane] = depth << address::frameShift;
    for (size_t index = 0; index < std::min(function.parameters.size(), call.step->list.size()); ++index)
        copyVariable(warp.local(function.parameters[index], depth), warp.local(call.step->list[index], callerDepth),
                     lane);
    for (const int array : function.arrays)
        if (const Allocation& variable = warp.local(array, depth); variable.written)
            variable.written->set(uint64_t(lane) * variable.laneStride, variable.bytes, false);
    stack.calls.push_back(&call);
    return true;
}

const Op* leave(const DeviceFunction& function, Warp& warp, uint32_t lane) {
    const Program& program = warp.block->grid.program;
    CallStack& stack = warp.stacks[lane];
    const Op& call = *stack.calls.back();
    stack.calls.pop_back();
    stack.localBytes -= frameBytes(program, function);
    const uint64_t depth = depthIn(function, warp, lane);
    for (auto slot = function.savedSlots.rbegin(); slot != function.savedSlots.rend(); ++slot) {
        if (slot->laneBytes == 8)
            warp.lanes<uint64_t>(slot->offset)[lane] = stack.savedRegisters.back();
        else
            warp.lanes<uint32_t>(slot->offset)[lane] = uint32_t(stack.savedRegisters.back());
        stack.savedRegisters.pop_back();
    }
    if (function.result >= 0 && call.step->resultVariable >= 0)
        copyVariable(warp.local(call.step->resultVariable, depthIn(program.functions[call.immediate], warp, lane)),
                     warp.local(function.result, depth), lane);
    return &call + 1;
}
} // namespace

std::byte* callVariable(const Op& call, Warp& warp, int variable, uint32_t lane) {
    return laneOf(warp.local(variable, depthIn(warp.block->grid.program.functions[call.immediate], warp, lane)), lane)
        .data();
}

const Op* runCall(const Op& op, Warp& warp) {
    if (--warp.fuel < 0 && !refuel(op, warp))
        return nullptr;
    const Program& program = warp.block->grid.program;
    warp.stacks.resize(warpSize);
    for (const uint32_t lane : Lanes{warp.active}) {
        const uint64_t pointer =
            op.step->callee < 0 ? warp.lanes<uint64_t>(op.slots[0])[lane] : address::functions + op.step->callee;
        const uint64_t callee = pointer - address::functions;
        const bool exists = callee < program.functions.size() && program.functions[callee].entry >= 0;
        if (exists && enter(op, warp, lane, int(callee))) {
            warp.makeReady({&program.ops[program.functions[callee].entry], laneBit(lane)});
        } else {
            warp.report({.kind = exists ? FaultKind::StackOverflow : FaultKind::WildPointer,
                         .site = {op.step->position},
                         .value = exists ? warp.stacks[lane].calls.size() : pointer},
                        laneBit(lane));
            warp.live &= ~laneBit(lane);
        }
    }
    return nullptr;
}

const Op* runReturn(const Op& op, Warp& warp) {
    for (const uint32_t lane : Lanes{warp.active})
        warp.makeReady({leave(warp.block->grid.program.functions[op.immediate], warp, lane), laneBit(lane)});
    return nullptr;
}
} // namespace wb::sim
