#include "core/sim/inquiry/AccessCosts.h"

#include <span>

namespace wb::sim {
namespace {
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

LaneMask firstAtEachAddress(const Access& access, LaneMask lanes) {
    LaneMask firsts = 0;
    for (const uint32_t lane : Lanes{lanes}) {
        bool isFirst = true;
        for (const uint32_t earlier : Lanes{firsts})
            isFirst &= access.offsets[earlier] != access.offsets[lane];
        firsts |= isFirst ? laneBit(lane) : 0;
    }
    return firsts;
}

// Lanes that update the same address take turns, and each turn moves its sectors again.
void addAtomicSectors(const Access& access, MemoryCost& cost) {
    for (LaneMask waiting = access.lanes; waiting != 0;) {
        const LaneMask turn = firstAtEachAddress(access, waiting);
        cost.spent += Starts(access, turn, sectorBytes).units.size();
        waiting &= ~turn;
    }
    cost.needed += neededSectors(access);
}

LaneMask lanesFrom(uint32_t first, uint32_t count) {
    return allLanes >> (warpSize - count) << first;
}

bool pairsShareAddresses(const Access& access, uint32_t distance) {
    for (const uint32_t lane : Lanes{access.lanes})
        if ((access.lanes & laneBit(lane ^ distance)) != 0 && access.offsets[lane] != access.offsets[lane ^ distance])
            return false;
    return true;
}

// A wavefront carries one word from each bank. So wide accesses go half or a quarter of the warp at a time, though two
// such parts go together if their lanes read in pairs.
void addWavefronts(const Access& access, bool isLoad, MemoryCost& cost) {
    const uint32_t unitBytes = std::max(access.bytes, bankBytes);
    const bool isPaired = isLoad && (pairsShareAddresses(access, 1) || pairsShareAddresses(access, 2));
    const uint32_t lanesAtOnce = std::min(banks * bankBytes / unitBytes * (isPaired ? 2 : 1), warpSize);
    for (uint32_t first = 0; first < warpSize; first += lanesAtOnce) {
        const Starts starts(access, access.lanes & lanesFrom(first, lanesAtOnce), unitBytes);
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
        addWavefronts(joined, !writes(access.kind), cost);
}

/// The first lane for each bank.
LaneMask nextTurn(const Access& access, LaneMask waiting) {
    std::array<bool, banks> isTaken{};
    return lanesWhere(waiting, [&](uint32_t lane) {
        return !std::exchange(isTaken[access.offsets[lane] / bankBytes % banks], true);
    });
}

// A bank updates its word for one lane at a time, and comparing takes a wavefront of its own. The unit knows neither
// floats nor arithmetic on 64 bits: those become a loop that loads and compares until each lane has had its turn.
void addAtomicWavefronts(Access waiting, MemoryCost& cost) {
    using enum Step::Update;
    const Step::Update update = waiting.op.step->update;
    const bool isLoop = update == FloatFold || (waiting.bytes == 8 && (update == IntegerSum || update == IntegerFold));
    const uint32_t lanesAtOnce = waiting.bytes == 8 ? warpSize / 2 : warpSize;
    for (uint32_t round = 1; waiting.lanes != 0; ++round) {
        MemoryCost own;
        if (isLoop)
            addWavefronts(waiting, true, own);
        LaneMask done = 0;
        for (uint32_t first = 0; first < warpSize; first += lanesAtOnce) {
            const LaneMask turn = nextTurn(waiting, waiting.lanes & lanesFrom(first, lanesAtOnce));
            const uint32_t wavefronts = turn == 0 ? 0 : isLoop || update == CompareAndSwap ? 2 : 1;
            own.spent += wavefronts;
            own.needed += wavefronts;
            done |= isLoop ? firstAtEachAddress(waiting, done | turn) : turn;
        }
        waiting.lanes &= ~done;
        cost.spent += own.spent;
        cost.needed += round == 1 ? own.needed : 0;
        cost.worstConflict = std::max(cost.worstConflict, round);
    }
}

void addAtomicCost(Access access, MemoryCost& cost) {
    const Step& step = *access.op.step;
    const LaneMask distinct = firstAtEachAddress(access, access.lanes);
    // The unit of shared memory can count the lanes that want to add 1 to a word.
    if ((step.mergesInWarp && std::has_single_bit(distinct)) || (step.onlyCounts && cost.isShared))
        access.lanes = distinct;
    cost.isContended |= access.lanes != distinct;
    cost.isShared ? addAtomicWavefronts(access, cost) : addAtomicSectors(access, cost);
}
} // namespace

void addCostOf(const Access& access, MemoryCost& cost) {
    if (access.op.step->combine)
        addAtomicCost(access, cost);
    else
        cost.isShared ? addJoinedWavefronts(access, cost) : addSectors(access, cost);
}
} // namespace wb::sim
