// The functions that PTX calls without defining them: printf, assert, malloc and free.
#include "core/sim/checks/MemoryChecks.h"
#include "core/sim/exec/Block.h"
#include "core/sim/ops/Calls.h"
#include "core/sim/ops/Printf.h"

namespace wb::sim {
namespace {
uint64_t argument(const Op& op, Warp& warp, size_t index, uint32_t lane) {
    return index < op.step->list.size() ? loadAs<uint64_t>(callVariable(op, warp, op.step->list[index], lane)) : 0;
}

void setResult(const Op& op, Warp& warp, uint32_t lane, uint64_t value) {
    if (op.step->resultVariable >= 0)
        std::memcpy(callVariable(op, warp, op.step->resultVariable, lane), &value, sizeof value);
}

// From `address` to the end of its allocation.
std::string_view bytesAt(Warp& warp, uint64_t address, uint32_t lane) {
    const Allocation* allocation = warp.find(address);
    const uint64_t offset = allocation ? address - allocation->address : 0;
    if (!allocation || offset >= allocation->bytes)
        return {};
    return {reinterpret_cast<const char*>(allocation->data) + size_t(lane) * allocation->laneStride + offset,
            allocation->bytes - offset};
}

std::string_view stringAt(Warp& warp, uint64_t address, uint32_t lane) {
    const std::string_view bytes = bytesAt(warp, address, lane);
    return bytes.substr(0, bytes.find('\0'));
}

const Op* runPrintf(const Op& op, Warp& warp) {
    Grid& grid = warp.block->grid;
    for (const uint32_t lane : Lanes{grid.printedBytes <= limits::outputBytes ? warp.active : 0}) {
        const Printed printed = formatPrintf(
            stringAt(warp, argument(op, warp, 0, lane), lane), bytesAt(warp, argument(op, warp, 1, lane), lane),
            [&](uint64_t address) { return address == 0 ? "(null)" : stringAt(warp, address, lane); });
        grid.printedBytes += printed.text.size();
        warp.block->output += printed.text;
        setResult(op, warp, lane, printed.arguments);
    }
    return &op + 1;
}

const Op* runAssertFail(const Op& op, Warp& warp) {
    const uint32_t lane = firstLane(warp.active);
    warp.report({.kind = FaultKind::Assertion,
                 .site = {op.step->position},
                 .text = std::string(stringAt(warp, argument(op, warp, 0, lane), lane))},
                warp.active);
    return warp.exit();
}

const Op* runMalloc(const Op& op, Warp& warp) {
    Grid& grid = warp.block->grid;
    for (const uint32_t lane : Lanes{warp.active}) {
        const uint64_t bytes = argument(op, warp, 0, lane);
        const bool fits = bytes <= grid.memory.heapBytes && grid.memory.reserveHeap(int64_t(bytes));
        Allocation* block =
            fits ? grid.memory.add({"a block from malloc", ptx::Space::Global, bytes, 0, true}) : nullptr;
        if (block) {
            block->written = std::make_unique<WrittenMap>(bytes, 16);
            watch(*block, grid);
        }
        setResult(op, warp, lane, block ? block->address : 0);
    }
    return &op + 1;
}

const Op* runFree(const Op& op, Warp& warp) {
    GlobalMemory& memory = warp.block->grid.memory;
    for (const uint32_t lane : Lanes{warp.active}) {
        const uint64_t pointer = argument(op, warp, 0, lane);
        Allocation* block = memory.find(pointer);
        if (block && block->label->isDynamic && block->address == pointer && !block->isFreed) {
            memory.reserveHeap(-int64_t(block->bytes));
            memory.retire(*block);
        } else if (pointer != 0) {
            warp.report({.kind = FaultKind::BadFree, .site = {op.step->position}, .value = pointer}, laneBit(lane));
        }
    }
    return &op + 1;
}
} // namespace

Handler builtinFunction(std::string_view name) {
    if (name == "vprintf")
        return runPrintf;
    if (name == "__assertfail")
        return runAssertFail;
    if (name == "malloc")
        return runMalloc;
    return name == "free" ? runFree : nullptr;
}
} // namespace wb::sim
