#include "core/sim/ops/Collectives.h"

#include "core/sim/exec/Block.h"

#include <span>

namespace wb::sim {
namespace {
using Words = LaneArray<uint32_t>;

/// The lanes of one collective may stand at different instructions, so their operands are brought together here.
struct Exchange {
    LaneMask lanes;
    LaneMask undefinedInputs = 0;
    LaneMask undefinedResults = 0;
    LaneMask readAbsentLane = 0;
    std::array<const uint32_t*, 4> inputs; ///< Member mask, value, and two more.
    std::array<Words, 2> results;
};

Collective kindOf(const Op& op) {
    return Collective(op.immediate);
}

template <Collective kind>
void shuffle(Exchange& exchange) {
    const auto [masks, values, offsets, clamps] = exchange.inputs;
    Words sources;
    for (int lane = 0; lane < int(warpSize); ++lane) {
        const int offset = int(offsets[lane] % warpSize);
        const int segment = int(clamps[lane] >> 8) % int(warpSize);
        const int limit = (lane & segment) | (int(clamps[lane] % warpSize) & ~segment);
        const int source = kind == Collective::ShuffleUp          ? lane - offset
                           : kind == Collective::ShuffleDown      ? lane + offset
                           : kind == Collective::ShuffleButterfly ? lane ^ offset
                                                                  : (lane & segment) | (offset & ~segment);
        const bool inRange = kind == Collective::ShuffleUp ? source >= limit : source <= limit;
        sources[lane] = uint32_t(inRange ? source : lane);
        exchange.results[1][lane] = inRange ? ~0U : 0;
    }
    for (uint32_t lane = 0; lane < warpSize; ++lane)
        exchange.results[0][lane] = values[sources[lane]];
    if (exchange.lanes == allLanes && exchange.undefinedInputs == 0)
        return;
    exchange.undefinedResults = 0;
    for (const uint32_t lane : Lanes{exchange.lanes}) {
        if ((exchange.lanes & laneBit(sources[lane])) == 0) {
            exchange.results[0][lane] = 0;
            exchange.readAbsentLane |= laneBit(lane);
        }
        if (((exchange.undefinedInputs | ~exchange.lanes) & laneBit(sources[lane])) != 0)
            exchange.undefinedResults |= laneBit(lane);
    }
}

uint32_t reduce(Collective kind, uint32_t a, uint32_t b) {
    switch (kind) {
    case Collective::ReduceAdd: return a + b;
    case Collective::ReduceMinSigned: return uint32_t(std::min(int32_t(a), int32_t(b)));
    case Collective::ReduceMaxSigned: return uint32_t(std::max(int32_t(a), int32_t(b)));
    case Collective::ReduceMinUnsigned: return std::min(a, b);
    case Collective::ReduceMaxUnsigned: return std::max(a, b);
    case Collective::ReduceAnd: return a & b;
    case Collective::ReduceOr: return a | b;
    default: return a ^ b;
    }
}

// Votes, matches and reductions, for the lanes that share one member mask. A match has its value in two halves.
void combine(Collective kind, Exchange& exchange, LaneMask members) {
    const uint32_t* values = exchange.inputs[1];
    const uint32_t* highs = exchange.inputs[2];
    const auto equalTo = [&](uint32_t self) {
        return lanesWhere(members,
                          [&](uint32_t lane) { return values[lane] == values[self] && highs[lane] == highs[self]; });
    };
    const auto agreeing = [&] { return lanesWhere(members, [&](uint32_t lane) { return values[lane] != 0; }); };
    const uint32_t leader = firstLane(members);
    uint32_t result = 0;
    switch (kind) {
    case Collective::VoteAll: result = agreeing() == members ? ~0U : 0; break;
    case Collective::VoteAny: result = agreeing() != 0 ? ~0U : 0; break;
    case Collective::VoteUniform: result = agreeing() == members || agreeing() == 0 ? ~0U : 0; break;
    case Collective::Ballot: result = agreeing(); break;
    case Collective::MatchAll: result = equalTo(leader) == members ? members : 0; break;
    case Collective::Elect: result = leader; break;
    case Collective::MatchAny: break;
    default:
        result = values[leader];
        for (const uint32_t lane : Lanes{members & ~laneBit(leader)})
            result = reduce(kind, result, values[lane]);
    }
    for (const uint32_t lane : Lanes{members}) {
        exchange.results[0][lane] = kind == Collective::MatchAny ? equalTo(lane) : result;
        exchange.results[1][lane] = (kind == Collective::Elect ? lane == leader : result != 0) ? ~0U : 0;
    }
}

void compute(Collective kind, Exchange& exchange, Warp& warp, bool isOneSet) {
    switch (kind) {
    case Collective::ShuffleUp: shuffle<Collective::ShuffleUp>(exchange); break;
    case Collective::ShuffleDown: shuffle<Collective::ShuffleDown>(exchange); break;
    case Collective::ShuffleButterfly: shuffle<Collective::ShuffleButterfly>(exchange); break;
    case Collective::ShuffleIndex: shuffle<Collective::ShuffleIndex>(exchange); break;
    default: break;
    }
    for (LaneMask rest = exchange.lanes; rest != 0;) {
        const LaneMask members =
            isOneSet ? rest : rest & (exchange.inputs[0][firstLane(rest)] | laneBit(firstLane(rest)));
        if (kind > Collective::ShuffleIndex)
            combine(kind, exchange, members);
        if (warp.block->grid.options.checks)
            warp.block->ordering.onWarpMeeting(kind == Collective::SyncWarp ? Ordering::Meeting::Barrier
                                                                            : Ordering::Meeting::Exchange,
                                               warp.index, members, members == warp.live);
        rest &= ~members;
    }
}

void copyLanes(uint32_t* to, const uint32_t* from, LaneMask lanes) {
    if (lanes == allLanes)
        std::copy_n(from, warpSize, to);
    else
        for (const uint32_t lane : Lanes{lanes})
            to[lane] = from[lane];
}

void exchangeAmong(std::span<const Group> groups, Warp& warp, bool isOneSet) {
    Exchange exchange;
    std::array<Words, 4> gathered;
    if (groups.size() > 1)
        gathered = {};
    exchange.lanes = 0;
    for (const Group& group : groups) {
        const std::vector<Register>& inputs = group.at->step->inputs;
        exchange.lanes |= group.lanes;
        for (size_t input = 0; input < inputs.size(); ++input) {
            exchange.inputs[input] = groups.size() > 1 ? gathered[input].data() : warp.lanes<uint32_t>(inputs[input]);
            if (groups.size() > 1)
                copyLanes(gathered[input].data(), warp.lanes<uint32_t>(inputs[input]), group.lanes);
        }
        if (!warp.undefinedLanes.empty() && inputs.size() > 1)
            exchange.undefinedInputs |= warp.undefined(inputs[1]) & group.lanes;
    }
    compute(kindOf(*groups[0].at), exchange, warp, isOneSet);
    if (exchange.readAbsentLane != 0 && warp.block->grid.options.checks && warp.undefinedLanes.empty()) {
        warp.undefinedLanes.resize(warp.block->grid.program.registerBytes / sizeof(Words));
        warp.undefinedSource = groups[0].at;
    }
    for (const Group& group : groups) {
        const std::vector<Register>& outputs = group.at->step->outputs;
        for (size_t output = 0; output < outputs.size(); ++output) {
            copyLanes(warp.lanes<uint32_t>(outputs[output]), exchange.results[output].data(), group.lanes);
            if (!warp.undefinedLanes.empty())
                warp.undefined(outputs[output]) = (warp.undefined(outputs[output]) & ~group.lanes) |
                                                  (output == 0 ? exchange.undefinedResults & group.lanes : 0);
        }
    }
}

const uint32_t* masksOf(const Op& op, const Warp& warp) {
    return warp.lanes<uint32_t>(op.step->inputs[0]);
}

void reportMask(FaultKind kind, const Warp& warp, Group group, LaneMask missing = 0) {
    const LaneMask mask = group.at->run == runCollective ? masksOf(*group.at, warp)[firstLane(group.lanes)] : allLanes;
    warp.report({.kind = kind,
                 .site = {group.at->step->position},
                 .value = mask,
                 .other = {warp.block->index, warp.index * warpSize + firstLane(missing | laneBit(31))}},
                group.lanes);
}

// The parked lanes that wait with `lane` of `leader`: at the same kind of collective, with the same mask.
std::vector<Group> companionsOf(const Warp& warp, const Group& leader, uint32_t lane) {
    std::vector<Group> companions;
    const LaneMask mask = masksOf(*leader.at, warp)[lane];
    for (const Group& group : warp.parked)
        if (group.at->run == runCollective && kindOf(*group.at) == kindOf(*leader.at))
            if (const LaneMask lanes =
                    lanesWhere(group.lanes, [&](uint32_t other) { return masksOf(*group.at, warp)[other] == mask; }))
                companions.push_back({group.at, lanes});
    return companions;
}

void resume(Warp& warp, const std::vector<Group>& groups) {
    for (const Group& group : groups) {
        warp.makeReady({group.at + 1, group.lanes});
        for (Group& parked : warp.parked)
            parked.lanes &= ~group.lanes;
    }
    std::erase_if(warp.parked, [](const Group& group) { return group.lanes == 0; });
}

// With `force`, goes on without the lanes that are missing, and reports them.
bool settleGroup(Warp& warp, Group group, bool force) {
    if (group.at->run == runWholeWarp) {
        if (group.lanes != warp.live && !force)
            return false;
        if (group.lanes != warp.live)
            reportMask(FaultKind::LanesMissing, warp, group, warp.live & ~group.lanes);
        warp.active = group.lanes;
        group.at->step->inner(*group.at, warp);
        resume(warp, {group});
        return true;
    }
    for (LaneMask rest = group.at->run == runCollective ? group.lanes : 0; rest != 0;) {
        const std::vector<Group> companions = companionsOf(warp, group, firstLane(rest));
        LaneMask missing = masksOf(*group.at, warp)[firstLane(rest)] & warp.live;
        for (const Group& companion : companions) {
            missing &= ~companion.lanes;
            rest &= ~companion.lanes;
        }
        if (missing != 0 && !force)
            continue;
        if (missing != 0)
            reportMask(FaultKind::LanesMissing, warp, companions[0], missing);
        exchangeAmong(companions, warp, true);
        resume(warp, companions);
        return true;
    }
    return false;
}

const Op* park(const Op& op, Warp& warp) {
    join(warp.parked, {&op, warp.active});
    return nullptr;
}
} // namespace

const Op* runCollective(const Op& op, Warp& warp) {
    const uint32_t* masks = masksOf(op, warp);
    const LaneMask firstMask = masks[firstLane(warp.active)];
    LaneMask named = firstMask;
    LaneMask differences = 0;
    for (uint32_t lane = 0; lane < warpSize; ++lane)
        differences |= masks[lane] ^ firstMask;
    if (differences != 0 || (warp.active & ~firstMask) != 0) {
        if (const LaneMask unnamed =
                lanesWhere(warp.active, [&](uint32_t lane) { return (masks[lane] & laneBit(lane)) == 0; }))
            reportMask(FaultKind::LaneNotInMask, warp, {&op, unnamed});
        for (const uint32_t lane : Lanes{warp.active})
            named |= masks[lane];
    }
    if ((named & warp.live & ~warp.active) != 0)
        return park(op, warp);
    const bool wasTracing = !warp.undefinedLanes.empty();
    const Group group{&op, warp.active};
    exchangeAmong({&group, 1}, warp, differences == 0);
    if (wasTracing || warp.undefinedLanes.empty())
        return &op + 1;
    warp.makeReady({&op + 1, warp.active}); // to come back in the tracing loop
    return nullptr;
}

const Op* runWholeWarp(const Op& op, Warp& warp) {
    return warp.active == warp.live ? op.step->inner(op, warp) : park(op, warp);
}

const Op* runBarrier(const Op& op, Warp& warp) {
    park(op, warp);
    if (warp.active == warp.live)
        warp.block->arrive(warp);
    return nullptr;
}

bool settleParked(Warp& warp) {
    const auto settleAny = [&](bool force) {
        return std::ranges::any_of(std::vector(warp.parked),
                                   [&](const Group& group) { return settleGroup(warp, group, force); });
    };
    if (std::ranges::all_of(warp.parked, [](const Group& group) { return group.at->run == runBarrier; })) {
        if (warp.sleeping.empty())
            warp.block->arrive(warp);
        return !warp.ready.empty();
    }
    return settleAny(false) || (warp.sleeping.empty() && settleAny(true));
}

void resumeParked(Warp& warp) {
    for (const Group& group : warp.parked)
        warp.makeReady({group.at + 1, group.lanes});
    warp.parked.clear();
}
} // namespace wb::sim
