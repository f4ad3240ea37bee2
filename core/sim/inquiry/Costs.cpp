// Counts what each line would cost a GPU.
#include "core/sim/inquiry/Observer.h"
#include "core/sim/memory/Access.h"

#include <oneapi/tbb/task_arena.h>

#include <span>

namespace wb::sim {
namespace {
constexpr uint32_t sectorBytes = 32;
constexpr uint32_t banks = 32;
constexpr uint32_t bankBytes = 4;

/// The distinct places that some lanes of an access start at, in ascending order.
class Starts {
public:
    Starts(const Access& access, LaneMask lanes, uint32_t unitBytes) {
        uint32_t* end = m_storage.data();
        for (const uint32_t lane : Lanes{lanes})
            *end++ = access.offsets[lane] / unitBytes;
        if (!std::is_sorted(m_storage.data(), end))
            std::sort(m_storage.data(), end);
        units = {m_storage.data(), std::unique(m_storage.data(), end)};
    }
    Starts(const Starts&) = delete;
    Starts& operator=(const Starts&) = delete;
    std::span<const uint32_t> units;

private:
    LaneArray<uint32_t> m_storage;
};

uint32_t unitsFor(uint64_t bytes, uint32_t unitBytes) {
    return uint32_t((bytes + unitBytes - 1) / unitBytes);
}

uint32_t neededSectors(const Access& access) {
    return unitsFor(Starts(access, access.lanes, 1).units.size() * access.bytes, sectorBytes);
}

// An aligned access of at most 32 bytes never straddles two sectors.
void addSectors(const Access& access, MemoryCost& cost) {
    cost.spent += Starts(access, access.lanes, sectorBytes).units.size();
    cost.needed += neededSectors(access);
}

// Lanes that update the same address take turns, and each turn moves its sectors again.
void addAtomicSectors(const Access& access, MemoryCost& cost) {
    for (LaneMask waiting = access.lanes; waiting != 0;) {
        LaneMask turn = 0;
        for (const uint32_t lane : Lanes{waiting}) {
            bool isFirst = true;
            for (const uint32_t earlier : Lanes{turn})
                isFirst &= access.offsets[earlier] != access.offsets[lane];
            turn |= isFirst ? laneBit(lane) : 0;
        }
        cost.spent += Starts(access, turn, sectorBytes).units.size();
        waiting &= ~turn;
    }
    cost.needed += neededSectors(access);
    cost.isAtomic = true;
}

bool pairsShareAddresses(const Access& access, uint32_t distance) {
    for (const uint32_t lane : Lanes{access.lanes})
        if ((access.lanes & laneBit(lane ^ distance)) != 0 && access.offsets[lane] != access.offsets[lane ^ distance])
            return false;
    return true;
}

// A wavefront carries one word from each bank. So wide accesses go half or a quarter of the warp at a time, though two
// such parts go together if their lanes read in pairs.
void addWavefronts(const Access& access, MemoryCost& cost) {
    const uint32_t unitBytes = std::max(access.bytes, bankBytes);
    const bool isPaired = !writes(access.kind) && (pairsShareAddresses(access, 1) || pairsShareAddresses(access, 2));
    const uint32_t lanesAtOnce = std::min(banks * bankBytes / unitBytes * (isPaired ? 2 : 1), warpSize);
    for (uint32_t first = 0; first < warpSize; first += lanesAtOnce) {
        const Starts starts(access, access.lanes & (allLanes >> (warpSize - lanesAtOnce) << first), unitBytes);
        std::array<uint32_t, banks> wanted{};
        uint32_t ways = 0;
        for (const uint32_t unit : starts.units)
            ways = std::max(ways, ++wanted[unit * (unitBytes / bankBytes) % banks]);
        cost.spent += ways;
        cost.needed += std::min(ways, 1U);
        cost.worstConflict = std::max(cost.worstConflict, ways);
    }
}

void addJoinedWavefronts(const Access& access, MemoryCost& cost) {
    Access joined = access;
    joined.bytes = access.op.step->joinedBytes.value_or(access.bytes);
    if (joined.bytes != 0)
        addWavefronts(joined, cost);
}

void add(LineCost& line, const MemoryCost& cost) {
    auto known = std::ranges::find_if(line.memories, [&](const MemoryCost& other) {
        return other.name == cost.name && other.isShared == cost.isShared;
    });
    if (known == line.memories.end())
        return line.memories.push_back(cost);
    known->isAtomic |= cost.isAtomic;
    known->spent += cost.spent;
    known->needed += cost.needed;
    known->worstConflict = std::max(known->worstConflict, cost.worstConflict);
}

class CostObserver final : public Observer {
public:
    explicit CostObserver(const Subject& subject)
        : m_subject(subject), m_ops(subject.program.ops),
          m_tallies(size_t(tbb::this_task_arena::max_concurrency()), std::vector<Tally>(m_ops.size())) {}

    bool followsStepsOf(const Warp& /*warp*/) const override { return true; }
    bool watches(const Allocation& allocation) const override {
        return allocation.label->space == ptx::Space::Global || allocation.label->space == ptx::Space::Shared;
    }

    void onStep(const Op& op, const Warp& warp) override {
        Tally& tally = tallyOf(op);
        ++tally.runs;
        tally.lanes += uint64_t(std::popcount(warp.active));
    }

    void onAccess(const Access& access, const Warp& /*warp*/) override {
        if (!watches(access.allocation))
            return;
        const MemoryLabel* label = access.allocation.label;
        const bool isShared = label->space == ptx::Space::Shared;
        const auto [entry, isNew] = tallyOf(access.op).memories.try_emplace(label);
        if (isNew)
            entry->second = {label->name, isShared};
        (isShared                  ? addJoinedWavefronts
         : access.op.step->combine ? addAtomicSectors
                                   : addSectors)(access, entry->second);
    }

    Answer answer() override {
        std::map<Location, LineCost> lines;
        for (size_t index = 0; index < m_ops.size(); ++index) {
            const Step& step = *m_ops[index].step;
            // One instruction may have become several operations.
            const bool isInstruction =
                step.ptxLine != 0 && (index == 0 || m_ops[index - 1].step->ptxLine != step.ptxLine);
            LineCost& line = lines[m_subject.lineOf(step.position)];
            for (const std::vector<Tally>& core : m_tallies) {
                line.warpInstructions += isInstruction ? core[index].runs : 0;
                line.activeLanes += isInstruction ? core[index].lanes : 0;
                for (const auto& [label, cost] : core[index].memories)
                    add(line, cost);
            }
        }
        Answer answer;
        for (auto& [location, line] : lines) {
            line.location = location;
            std::ranges::sort(line.memories, {}, &MemoryCost::name);
            if (location.line > 0 && (line.warpInstructions > 0 || !line.memories.empty()))
                answer.lines.push_back(std::move(line));
        }
        return answer;
    }

private:
    struct Tally {
        uint64_t runs = 0;
        uint64_t lanes = 0;
        std::map<const MemoryLabel*, MemoryCost> memories;
    };

    Tally& tallyOf(const Op& op) {
        return m_tallies[size_t(tbb::this_task_arena::current_thread_index())][size_t(&op - m_ops.data())];
    }

    const Subject m_subject;
    const std::vector<Op>& m_ops;
    std::vector<std::vector<Tally>> m_tallies; ///< By core, then by operation.
};
} // namespace

std::unique_ptr<Observer> observeCosts(const Subject& subject) {
    return std::make_unique<CostObserver>(subject);
}
} // namespace wb::sim
