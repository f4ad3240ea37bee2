// The functions that PTX calls without defining them: printf, assert, malloc, free and the device runtime.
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

uint64_t allocateOnHeap(Grid& grid, uint64_t bytes) {
    const bool fits = bytes <= grid.memory.heapBytes && grid.memory.reserveHeap(int64_t(bytes));
    Allocation* block = fits ? grid.memory.add({"a block from malloc", ptx::Space::Global, bytes, 0, true}) : nullptr;
    if (!fits)
        grid.hasRunOutOfHeap = true;
    if (!block)
        return 0;
    block->written = std::make_unique<WrittenMap>(bytes, 16);
    watch(*block, grid);
    return block->address;
}

const Op* runMalloc(const Op& op, Warp& warp) {
    for (const uint32_t lane : Lanes{warp.active})
        setResult(op, warp, lane, allocateOnHeap(warp.block->grid, argument(op, warp, 0, lane)));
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

const Op* runPrepareLaunch(const Op& op, Warp& warp) {
    constexpr uint64_t mostParameterBytes = 4096;
    Grid& grid = warp.block->grid;
    for (const uint32_t lane : Lanes{op.step->list.size() == 4 ? warp.active : 0}) {
        const auto extentIn = [&](size_t index) {
            return loadAs<Dim3>(callVariable(op, warp, op.step->list[index], lane));
        };
        const Allocation* buffer =
            grid.memory.add({"the parameters of a launch", ptx::Space::Global, mostParameterBytes});
        setResult(op, warp, lane, buffer ? buffer->address : 0);
        if (!buffer)
            continue;
        const std::scoped_lock lock(grid.children.mutex);
        grid.children.prepared[buffer->address] = {.kernel = int(argument(op, warp, 0, lane) - address::functions),
                                                   .geometry = {.grid = extentIn(1),
                                                                .block = extentIn(2),
                                                                .sharedBytes = uint32_t(argument(op, warp, 3, lane))},
                                                   .parent = {warp.block->index, warp.index * warpSize + lane}};
    }
    return &op + 1;
}

const Op* runLaunch(const Op& op, Warp& warp) {
    constexpr uint64_t tailStream = 3;
    constexpr uint64_t invalidConfiguration = 9;
    Grid& grid = warp.block->grid;
    for (const uint32_t lane : Lanes{warp.active}) {
        const std::scoped_lock lock(grid.children.mutex);
        auto prepared = grid.children.prepared.extract(argument(op, warp, 0, lane));
        const bool isValid = prepared && !checkLaunch(prepared.mapped().geometry, {}, grid.device);
        setResult(op, warp, lane, isValid ? 0 : invalidConfiguration);
        if (!prepared)
            continue;
        Allocation& buffer = *grid.memory.find(prepared.key());
        prepared.mapped().parameters.assign(buffer.data, buffer.data + buffer.bytes);
        prepared.mapped().isTail = argument(op, warp, 1, lane) == tailStream;
        grid.memory.free(buffer);
        if (isValid)
            grid.children.started.push_back(std::move(prepared.mapped()));
    }
    return &op + 1;
}

// Children run one after another, so a kernel's streams and events have nothing to order.
const Op* runSucceed(const Op& op, Warp& warp) {
    for (const uint32_t lane : Lanes{warp.active})
        setResult(op, warp, lane, 0);
    return &op + 1;
}

void storeThroughFirstArgument(const Op& op, Warp& warp, uint32_t lane, uint64_t value) {
    const std::string_view place = bytesAt(warp, argument(op, warp, 0, lane), lane);
    if (place.size() < sizeof value)
        return;
    std::memcpy(const_cast<char*>(place.data()), &value, sizeof value);
    const Allocation& allocation = *warp.find(argument(op, warp, 0, lane));
    if (allocation.written)
        allocation.written->set(uint64_t(place.data() - reinterpret_cast<const char*>(allocation.data)), sizeof value,
                                true);
}

const Op* runCreateHandle(const Op& op, Warp& warp) {
    for (const uint32_t lane : Lanes{warp.active})
        storeThroughFirstArgument(op, warp, lane, 0);
    return runSucceed(op, warp);
}

const Op* runCudaMalloc(const Op& op, Warp& warp) {
    constexpr uint64_t outOfMemory = 2;
    for (const uint32_t lane : Lanes{warp.active}) {
        const uint64_t address = allocateOnHeap(warp.block->grid, argument(op, warp, 1, lane));
        storeThroughFirstArgument(op, warp, lane, address);
        setResult(op, warp, lane, address != 0 ? 0 : outOfMemory);
    }
    return &op + 1;
}

const Op* runCudaFree(const Op& op, Warp& warp) {
    runFree(op, warp);
    return runSucceed(op, warp);
}
} // namespace

Handler builtinFunction(std::string_view name) {
    static const std::map<std::string_view, Handler> builtins{{"vprintf", runPrintf},
                                                              {"__assertfail", runAssertFail},
                                                              {"malloc", runMalloc},
                                                              {"free", runFree},
                                                              {"__cudaCDP2Malloc", runCudaMalloc},
                                                              {"__cudaCDP2Free", runCudaFree},
                                                              {"__cudaCDP2GetParameterBufferV2", runPrepareLaunch},
                                                              {"__cudaCDP2LaunchDeviceV2", runLaunch},
                                                              {"__cudaCDP2GetLastError", runSucceed},
                                                              {"__cudaCDP2PeekAtLastError", runSucceed},
                                                              {"__cudaCDP2StreamCreateWithFlags", runCreateHandle},
                                                              {"__cudaCDP2StreamDestroy", runSucceed},
                                                              {"__cudaCDP2StreamWaitEvent", runSucceed},
                                                              {"__cudaCDP2EventCreateWithFlags", runCreateHandle},
                                                              {"__cudaCDP2EventRecord", runSucceed},
                                                              {"__cudaCDP2EventDestroy", runSucceed}};
    const auto found = builtins.find(name);
    return found != builtins.end() ? found->second : nullptr;
}
} // namespace wb::sim
