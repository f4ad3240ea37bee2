#include "core/sim/exec/Block.h"

#include "core/sim/checks/MemoryChecks.h"
#include "core/sim/checks/UndefinedValues.h"
#include "core/sim/inquiry/Observer.h"
#include "core/sim/ops/Collectives.h"

namespace wb::sim {
namespace {
constexpr int idleRoundsUntilStalled = 4;
constexpr int roundsPerTurn = 4096;

std::optional<uint64_t> valueOfThread(const FixedValue& value, uint32_t thread, Dim3 blockSize) {
    const LaneMask self = laneBit(thread % warpSize);
    switch (value.kind == FixedValue::Special ? int(value.index) : -1) {
    case FixedValue::ThreadIndex: return blockSize.position(thread)[value.bits];
    case FixedValue::LaneId: return thread % warpSize;
    case FixedValue::WarpId: return thread / warpSize;
    case FixedValue::LaneMaskEq: return self;
    case FixedValue::LaneMaskLt: return self - 1;
    case FixedValue::LaneMaskLe: return self | (self - 1);
    case FixedValue::LaneMaskGt: return ~(self | (self - 1));
    case FixedValue::LaneMaskGe: return ~(self - 1);
    default: return std::nullopt;
    }
}

void forgetWrites(Allocation& allocation) {
    if (allocation.written) {
        allocation.written->set(0, allocation.storage.size(), false);
        allocation.written->isFull = false;
    }
}
} // namespace

Block::Block(Grid& grid)
    : grid(grid), shared(grid.program.sharedArrays.size()),
      warps((grid.geometry.block.count() + warpSize - 1) / warpSize), ordering(grid.stampLayout, grid.handOvers) {
    for (size_t array = 0; array < shared.size(); ++array) {
        Allocation& allocation = shared[array];
        allocation.label = array == 0 ? &grid.dynamicShared : &grid.program.sharedArrays[array];
        allocation.address = address::ofShared(array);
        allocation.bytes = allocation.label->bytes;
        allocation.storage = ZeroedArray<std::byte>(allocation.bytes);
        allocation.data = allocation.storage.data();
        if (grid.options.checks && !allocation.label->isReserved)
            allocation.written = std::make_unique<WrittenMap>(allocation.bytes, 16);
        watch(allocation, grid);
    }
    for (const auto& fixed : grid.program.fixedValues)
        if (fixed.first.kind == FixedValue::Special &&
            (fixed.first.index == FixedValue::BlockIndex || fixed.first.index == FixedValue::SmId))
            m_valuesOfBlock.push_back(fixed);

    constexpr size_t alignment = alignof(LaneArray<uint32_t>);
    const size_t registerBytes = grid.program.registerBytes;
    m_registers = ZeroedArray<std::byte>(registerBytes * warps.size() + alignment);
    std::byte* aligned = m_registers.data() + (alignment - reinterpret_cast<uintptr_t>(m_registers.data()) % alignment);
    for (uint32_t at = 0; at < warps.size(); ++at) {
        Warp& warp = warps[at];
        warp.registers = aligned + at * registerBytes;
        warp.endOfCode = grid.program.ops.data() + grid.program.ops.size();
        warp.block = this;
        warp.index = at;
        warp.locals.resize(grid.program.locals.size());
        fillFixedRegisters(warp);
    }
}

void Block::fillFixedRegisters(Warp& warp) {
    for (const auto& [value, slot] : grid.program.fixedValues) {
        const uint64_t uniform = grid.uniformValue(value);
        for (uint32_t lane = 0; lane < warpSize; ++lane) {
            const uint64_t bits =
                valueOfThread(value, warp.index * warpSize + lane, grid.geometry.block).value_or(uniform);
            if (value.laneBytes == 8)
                warp.lanes<uint64_t>(slot)[lane] = bits;
            else
                warp.lanes<uint32_t>(slot)[lane] = uint32_t(bits);
        }
    }
}

void Block::begin(uint64_t blockIndex) {
    index = blockIndex;
    ordering.beginBlock(index);
    for (Allocation& array : shared)
        forgetWrites(array);
    for (const uint32_t id : Lanes{std::exchange(m_barriersInUse, 0)})
        m_barriers[id].arrived = m_barriers[id].waiting = 0;
    m_liveWarps = m_runnableWarps = allLanes >> (warpSize - warps.size());
    m_anySkipped = ranLong = false;

    const Dim3 position = grid.geometry.grid.position(index);
    for (const auto& [value, slot] : m_valuesOfBlock) {
        LaneArray<uint32_t> lanes;
        lanes.fill(value.index == FixedValue::SmId ? uint32_t(index % uint64_t(grid.device.smCount))
                                                   : position[value.bits]);
        for (const Warp& warp : warps)
            *warp.lanes<LaneArray<uint32_t>>(slot) = lanes;
    }
    const DeviceFunction& kernel = grid.program.functions[grid.program.kernel];
    auto threadsLeft = uint32_t(grid.geometry.block.count());
    for (Warp& warp : warps) {
        warp.live = allLanes >> (warpSize - std::min(threadsLeft, warpSize));
        threadsLeft -= warpSize;
        warp.ready.push_back({&grid.program.ops[kernel.entry], warp.live});
        warp.skips.clear();
        warp.pollRounds = 0;
        warp.clock = 0;
        warp.undefinedLanes.clear();
        warp.undefinedSource = nullptr;
        if (!grid.program.unsetSlots.empty() && grid.options.checks && !grid.options.isTrial())
            traceUnsetVariables(warp);
        warp.stacks.clear();
        warp.copies.clear();
        for (const int array : kernel.arrays)
            forgetWrites(warp.local(array, 0));
    }
}

void Block::runWarp(Warp& warp) {
    if (!warp.sleeping.empty()) {
        for (const Group& group : warp.sleeping)
            warp.makeReady(group);
        warp.sleeping.clear();
    }
    do {
        while (const Op* op = warp.takeReady()) {
            if (grid.observer && grid.observer->followsStepsOf(warp))
                for (; op; op = op->run(*op, warp))
                    grid.observer->onStep(*op, warp);
            else if (!warp.undefinedLanes.empty())
                op = runTracingUndefined(op, warp);
            while (op)
                op = op->run(*op, warp);
        }
    } while (!warp.parked.empty() && !warp.isAtBarrier && settleParked(warp));

    if (warp.isAtBarrier || warp.live == 0)
        m_runnableWarps &= ~laneBit(warp.index);
    if (warp.live == 0) {
        progressed = true;
        m_anySkipped |= !warp.skips.empty();
        m_liveWarps &= ~laneBit(warp.index);
        for (const uint32_t id : Lanes{m_barriersInUse})
            releaseIfComplete(m_barriers[id]);
    }
}

Block::Turn Block::run() {
    int idleRounds = 0;
    for (int round = 0; round < roundsPerTurn && idleRounds < idleRoundsUntilStalled; ++round) {
        progressed = false;
        for (const uint32_t warp : Lanes{m_runnableWarps})
            runWarp(warps[warp]);
        if (m_liveWarps == 0)
            return Turn::Finished;
        if (m_runnableWarps == 0)
            reportDeadlock();
        if (grid.isStopped())
            return Turn::Stalled;
        idleRounds = progressed ? 0 : idleRounds + 1;
        if (idleRounds == idleRoundsUntilStalled && round < idleRoundsUntilStalled)
            return Turn::Stalled;
    }
    // Threads that keep busy for this long while they spin may still be waiting for a block that has not started.
    return idleRounds == 0 && grid.program.polls ? Turn::Stalled : Turn::Progressed;
}

bool Block::end() {
    if (!faults.empty()) {
        grid.onFault();
        faults.moveTo(grid.faults);
    }
    if (!output.empty())
        grid.addOutput(index, std::exchange(output, {}));
    return ranLong;
}
} // namespace wb::sim
