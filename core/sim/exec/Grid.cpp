#include "core/sim/exec/Grid.h"

#include "core/sim/checks/MemoryChecks.h"
#include "core/sim/checks/TouchMap.h"
#include "core/sim/exec/Block.h"
#include "core/sim/ops/SmallFloatOps.h"

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <cstring>

namespace wb::sim {
namespace {
constexpr double graceAfterFaultMs = 3000; // a faulty kernel may well loop for ever on the zeros that it read
constexpr double sampleAfterFaultMs = 200;
constexpr double progressIntervalMs = 100;
constexpr uint64_t trialBlocksAtEachEnd = 12;     // these reach the ends of the buffers
constexpr uint64_t enoughTrialAccesses = 1 << 15; // with fewer, more blocks cost next to nothing
constexpr uint64_t mostTrialBlocks = 512;
constexpr uint64_t threadsPerChunk = 8192;
} // namespace

/// One core's share of the work. It runs a block to its end, unless that block spins while it waits for another:
/// then it takes on more blocks and gives each a turn, as a GPU would with all that are resident.
class Grid::Runner {
public:
    explicit Runner(Grid& grid) : m_grid(grid) {}

    void run() {
        takeHalfOverflow();
        while (!m_grid.m_stopped && (admitBlock() || !m_resident.empty())) {
            bool progressed = true;
            while (progressed && !m_resident.empty() && !m_grid.m_stopped)
                progressed = giveTurns();
        }
        for (const auto& block : m_resident)
            block->end();
        m_grid.m_finishedBlocks += m_finished;
        if (takeHalfOverflow())
            m_grid.hasOverflowedHalf = true;
    }

private:
    bool admitBlock() {
        const bool isExtra = !m_resident.empty();
        if (isExtra && m_grid.m_residentBlocks >= m_grid.m_mostResident)
            return false;
        if (m_left.begin == m_left.end && !takeChunk())
            return false;
        if (isExtra)
            ++m_grid.m_residentBlocks;
        m_resident.push_back(m_spare && m_spare->index < m_left.begin ? std::move(m_spare)
                                                                      : std::make_unique<Block>(m_grid));
        m_resident.back()->begin(m_left.begin++);
        return true;
    }

    // Blocks that may wait for each other start in order, so the last ones run only if all do.
    bool hasTriedEnough() const {
        const bool isSample =
            m_grid.options.isTrial() && m_grid.options.trial != LaunchOptions::Trial::Thorough && !m_grid.program.polls;
        return isSample && m_grid.m_nextChunk >= 2 &&
               (m_grid.trialAccesses >= enoughTrialAccesses || m_grid.m_finishedBlocks >= mostTrialBlocks);
    }

    bool takeChunk() {
        if (m_finished > 0) {
            m_grid.m_finishedBlocks += std::exchange(m_finished, 0);
            m_grid.m_latestFinishMs = m_grid.m_stopwatch.milliseconds();
        }
        if (m_resident.empty() && hasTriedEnough())
            return false;
        m_left = m_grid.m_order.chunk(m_grid.m_nextChunk++);
        return m_left.begin < m_left.end && m_grid.shouldContinue();
    }

    bool giveTurns() {
        bool progressed = false;
        for (size_t at = 0; at < m_resident.size();) {
            const Block::Turn turn = m_resident[at]->run();
            progressed |= turn != Block::Turn::Stalled;
            if (turn != Block::Turn::Finished) {
                ++at;
                continue;
            }
            if (m_resident[at]->end())
                m_grid.m_latestFinishMs = m_grid.m_stopwatch.milliseconds();
            ++m_finished;
            m_spare = std::move(m_resident[at]);
            m_resident.erase(m_resident.begin() + ptrdiff_t(at));
            if (!m_resident.empty())
                --m_grid.m_residentBlocks;
        }
        return progressed;
    }

    Grid& m_grid;
    BlockOrder::Range m_left;
    uint64_t m_finished = 0;
    std::vector<std::unique_ptr<Block>> m_resident;
    std::unique_ptr<Block> m_spare;
};

Grid::Grid(const Program& program, const KernelCall& call, const DeviceInfo& device, GlobalMemory& memory,
           const ProgressHandler& progress, Observer* observer, Simulator::Tracking tracking)
    : program(program), call(call), geometry(call.geometry), options(call.options), device(device), memory(memory),
      observer(observer), tracking(tracking),
      stampLayout(call.geometry.grid.count(), call.geometry.block.count(), program.sites.size(), program.synchronizes,
                  program.hasPartialBarriers),
      dynamicShared(program.sharedArrays[0]), m_progress(progress), m_parameterAddresses(call.parameters.size()) {
    dynamicShared.bytes = geometry.sharedBytes;
    for (const auto& [value, slot] : program.fixedValues) {
        if (value.kind == FixedValue::ParameterAddress && m_parameterAddresses[value.index] == 0) {
            const auto& bytes = call.parameters[value.index];
            const Allocation* copy = memory.add({"a kernel parameter", ptx::Space::Parameter, bytes.size()});
            std::ranges::copy(bytes, copy->data);
            m_parameterAddresses[value.index] = copy->address;
        } else if (value.kind == FixedValue::Special && value.index == FixedValue::GridWorkspaceLow) {
            m_lacksGridBarrier = !call.maySynchronizeGrid;
            m_workspace = m_lacksGridBarrier ? 0 : memory.add({"the grid's barrier", ptx::Space::Global, 8})->address;
        }
    }
    m_reachable = reachableAllocations();
    for (Allocation* allocation : m_reachable)
        watch(*allocation, *this);

    chooseOrder();
    const uint64_t perSm =
        std::min<uint64_t>(device.limits.blocksPerSm, device.limits.threadsPerSm / geometry.block.count());
    m_mostResident = perSm * device.smCount;
}

Grid::~Grid() {
    for (const uint64_t address : m_parameterAddresses)
        if (address != 0)
            memory.free(*memory.find(address));
    if (m_workspace != 0)
        memory.free(*memory.find(m_workspace));
    for (Allocation* allocation : reachableAllocations()) { // with those that the kernel has made
        allocation->shadow.reset();
        allocation->touches.reset();
    }
}

// So that a launch costs no more for all the allocations that it has nothing to do with.
std::vector<Allocation*> Grid::reachableAllocations() const {
    if (program.untracedUsage.contains(ptx::Space::Generic) || program.untracedUsage.contains(ptx::Space::Global) ||
        program.textureUsage || options.isTrial() || observer)
        return memory.live();
    std::set<Allocation*> reached;
    for (const auto& [value, usage] : program.usageThrough)
        if (Allocation* allocation = memory.find(uniformValue(value)); allocation && !allocation->isFreed)
            reached.insert(allocation);
    return {reached.begin(), reached.end()};
}

std::vector<Touch> Grid::touches() const {
    std::vector<Touch> touches;
    for (const Allocation* allocation : m_reachable)
        if (Touch touch = allocation->touches ? allocation->touches->summary(*allocation) : Touch(); touch.uses != 0)
            touches.push_back(std::move(touch));
    return touches;
}

// Blocks may run in any order, so a fault among some of them is a real one. Only those that wait for each other must
// start in order. Chunks keep the cores on separate memory.
void Grid::chooseOrder() {
    const bool runsAlone = options.inquiry.kind == Inquiry::Kind::Path && !program.polls && !program.blocksCommunicate;
    m_order.blocks = runsAlone ? BlockOrder::Range{options.inquiry.thread.block, options.inquiry.thread.block + 1}
                               : BlockOrder::Range{0, geometry.grid.count()};
    const uint64_t blocks = m_order.blocks.end - m_order.blocks.begin;
    m_cores = options.isTrial() ? 1 : std::min<uint64_t>(tbb::this_task_arena::max_concurrency(), blocks);
    if (program.polls)
        return;
    m_order.chunkSize =
        options.isTrial()
            ? trialBlocksAtEachEnd
            : std::max<uint64_t>(std::min(threadsPerChunk / geometry.block.count(), blocks / m_cores / 8), 1);
    if (options.isTrial() || options.budgetSeconds > 0)
        m_order.scatter();
}

void Grid::run() {
    tbb::parallel_for(uint64_t(0), m_cores, [&](uint64_t) { Runner(*this).run(); });
}

uint64_t Grid::uniformValue(const FixedValue& value) const {
    if (value.kind == FixedValue::Literal || value.kind == FixedValue::Address)
        return value.bits;
    if (value.kind == FixedValue::ParameterAddress)
        return m_parameterAddresses[value.index] + value.bits;
    if (value.kind == FixedValue::Parameter) {
        uint64_t bits = 0;
        std::memcpy(&bits, call.parameters[value.index].data() + value.bits, value.parameterBytes);
        const int unused = 64 - 8 * value.parameterBytes;
        return value.isSigned ? uint64_t(int64_t(bits << unused) >> unused) : bits;
    }
    switch (value.index) {
    case FixedValue::BlockSize: return geometry.block[value.bits];
    case FixedValue::GridSize: return geometry.grid[value.bits];
    case FixedValue::SmCount: return uint64_t(device.smCount);
    case FixedValue::DynamicSharedBytes: return geometry.sharedBytes;
    case FixedValue::TotalSharedBytes: {
        uint64_t total = geometry.sharedBytes;
        for (const MemoryLabel& array : program.sharedArrays)
            total += array.isReserved ? 0 : array.bytes;
        return total;
    }
    case FixedValue::GridWorkspaceHigh: return m_workspace >> 32;
    case FixedValue::GridWorkspaceLow: return uint32_t(m_workspace);
    default: return 0;
    }
}

Usage Grid::usageOf(const Allocation& allocation) const {
    const auto regionOf = [](uint64_t address) {
        if (address >> 32 == 0)
            return address >> address::sharedShift;
        const int shift = address < address::hostEnd ? address::sharedWithHostShift : address::regionShift;
        return address >> shift << shift;
    };
    Usage usage;
    for (const auto& [space, untraced] : program.untracedUsage)
        if (space == ptx::Space::Generic || space == allocation.label->space)
            usage.add(untraced);
    for (const auto& [value, traced] : program.usageThrough)
        if (regionOf(uniformValue(value)) == regionOf(allocation.address))
            usage.add(traced);
    if (program.textureUsage && allocation.texelBytes != 0) {
        usage.add(*program.textureUsage);
        usage.narrowestBytes = std::min(usage.narrowestBytes, allocation.texelBytes);
    }
    return usage;
}

void Grid::onFault() {
    double none = 0;
    m_firstFaultMs.compare_exchange_strong(none, m_stopwatch.milliseconds());
}

bool Grid::shouldContinue() {
    const double now = m_stopwatch.milliseconds();
    const double deadline = options.timeoutSeconds > 0 ? options.timeoutSeconds * 1000
                                                       : m_latestFinishMs + limits::defaultRunSeconds * 1000;
    const bool isSample = options.budgetSeconds > 0;
    const bool stopsAtFault = options.isTrial() && options.trial != LaunchOptions::Trial::Thorough;
    const double afterFaultMs = stopsAtFault ? 0 : isSample ? sampleAfterFaultMs : graceAfterFaultMs;
    if (!isSample && now > deadline)
        m_timedOut = m_stopped = true;
    else if ((isSample && now > options.budgetSeconds * 1000) ||
             (m_firstFaultMs > 0 && now >= m_firstFaultMs + afterFaultMs))
        m_stopped = true;
    if (m_progress && now > m_latestProgressMs + progressIntervalMs) {
        const std::scoped_lock lock(m_mutex);
        m_latestProgressMs = now;
        m_progress(double(m_finishedBlocks) / double(m_order.blocks.end - m_order.blocks.begin));
    }
    return !m_stopped;
}

void Grid::addOutput(uint64_t block, std::string text) {
    const std::scoped_lock lock(m_mutex);
    m_output[block] = std::move(text);
}

std::string Grid::output() const {
    std::string all;
    for (const auto& [block, text] : m_output)
        all += text;
    return all;
}
} // namespace wb::sim
