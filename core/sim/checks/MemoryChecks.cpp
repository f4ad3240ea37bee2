#include "core/sim/checks/MemoryChecks.h"

#include "core/sim/checks/Shadow.h"
#include "core/sim/checks/TouchMap.h"
#include "core/sim/exec/Block.h"
#include "core/sim/inquiry/Observer.h"

#include <cstring>

namespace wb::sim {
namespace {
void markWritten(const Access& access, WrittenMap& map) {
    if (access.isDense)
        return map.set(access.denseOffset(), access.denseBytes(), true);
    uint8_t* granules = map.granules.data();
    const uint32_t shift = map.granuleShift;
    for (uint32_t part = 0, parts = access.bytes >> shift; part < parts; ++part)
        for (const uint32_t lane : Lanes{access.lanes})
            granules[(access.offsets[lane] >> shift) + part] = 1;
}

// A wide load counts only if none of it was written, since structs have padding.
LaneMask unwrittenLanes(const Access& access, const WrittenMap& map) {
    const uint8_t* granules = map.granules.data();
    const uint32_t shift = map.granuleShift;
    if (access.isDense && !std::memchr(granules + (access.denseOffset() >> shift), 0, access.denseBytes() >> shift))
        return 0;
    LaneMask unwritten = 0;
    for (const uint32_t lane : Lanes{access.lanes})
        if (granules[access.offsets[lane] >> shift] == 0 && !map.anyIn(access.offsets[lane], access.bytes))
            unwritten |= laneBit(lane);
    return unwritten;
}

// In a trial, the sizes of buffers and of dynamic shared memory are what is being found out.
bool isOpenEnded(const Allocation& allocation) {
    return allocation.label->isDynamic || (allocation.spansBlocks && allocation.storage.size() == 0);
}

Footprint& extendFootprint(Warp& warp, const Allocation& allocation, AccessKind kind, int64_t endBytes,
                           uint64_t movedBytes) {
    Footprint& footprint = warp.block->grid.footprints[allocation.label];
    footprint.endBytes = std::max(footprint.endBytes, uint64_t(std::max<int64_t>(endBytes, 0)));
    footprint.storedBytes += writes(kind) ? movedBytes : 0;
    footprint.read |= !writes(kind);
    footprint.written |= writes(kind);
    footprint.updatedAtomically |= kind == AccessKind::Atomic;
    return footprint;
}

void checkWritten(const Access& access, Warp& warp, WrittenMap& map) {
    const Allocation& allocation = access.allocation;
    const bool isStore = access.payload != nullptr;
    const bool mayBePadding = allocation.laneStride != 0 && access.op.step->onlyCopies;
    const bool isExchange = access.kind == AccessKind::Atomic && access.op.step->onlyCopies;
    // A library may load beyond what it has filled of its own scratch memory, and drop that.
    const bool mayBeDropped =
        allocation.isLibrarysOwn && access.op.step->isInLibrary && access.kind == AccessKind::Read;
    if (!isStore && !mayBePadding && !mayBeDropped && !isExchange && warp.block->grid.options.checks && !map.isFull)
        if (const LaneMask lanes = unwrittenLanes(access, map)) {
            const uint32_t lane = firstLane(lanes);
            const int64_t offset = access.offsets[lane] - lane * allocation.laneStride;
            if (warp.block->grid.options.isOpenEnded() && isOpenEnded(allocation) && allocation.spansBlocks)
                extendFootprint(warp, allocation, access.kind, 0, 0).readFirst = true;
            else
                warp.report({.kind = FaultKind::UninitializedRead,
                             .site = {access.op.step->position, access.kind},
                             .memory = allocation.label,
                             .offset = offset,
                             .bytes = access.bytes,
                             .isSharedWithHost = allocation.mappings != nullptr},
                            lanes);
        }
    if (writes(access.kind))
        markWritten(access, map);
}
} // namespace

void checkAccess(const Access& access, Warp& warp) {
    Allocation& allocation = access.allocation;
    Block& block = *warp.block;
    if (allocation.shadow)
        allocation.shadow->observe(
            access, warp.index,
            {block.ordering, block.grid.program.sites, block.grid.locks, block.faults, block.index});
    if (allocation.written)
        checkWritten(access, warp, *allocation.written);
    if (allocation.touches)
        allocation.touches->add(access);
    if (block.grid.options.isOpenEnded() && allocation.laneStride == 0) {
        uint32_t furthest = 0;
        for (const uint32_t lane : Lanes{access.lanes})
            furthest = std::max(furthest, access.offsets[lane]);
        extendFootprint(warp, allocation, access.kind, int64_t(furthest) + access.bytes,
                        uint64_t(access.bytes) * std::popcount(access.lanes));
    }
    if (block.grid.options.isTrial())
        block.grid.trialAccesses += uint64_t(std::popcount(access.lanes));
}

void reportBadAccess(const Op& op, Warp& warp, LaneMask lanes, uint64_t address, uint32_t bytes,
                     const Allocation* allocation) {
    Fault fault{.kind = FaultKind::WildPointer,
                .site = {op.step->position, op.access},
                .bytes = bytes,
                .value = address,
                .readsTableOfFunctions = op.step->givesCallee};
    if (!allocation && op.step->space == ptx::Space::Shared) { // the hardware looks at 32 bits only
        address = uint32_t(address);
        allocation = warp.find(address);
    }
    if (allocation) {
        fault.memory = allocation->label;
        fault.offset = int64_t(address - allocation->address);
        const bool isInside = fault.offset >= 0 && uint64_t(fault.offset) + bytes <= allocation->bytes;
        fault.kind = allocation->isFreed                   ? FaultKind::UseAfterFree
                     : !isInside || address != fault.value ? FaultKind::OutOfBounds
                     : address % bytes != 0                ? FaultKind::Misaligned
                                                           : FaultKind::ReadOnly;
    }
    constexpr int64_t furthestGuess = int64_t(1) << 31; // beyond it lie indices that have wrapped round
    const bool isPastEnd = warp.block->grid.options.isOpenEnded() && fault.kind == FaultKind::OutOfBounds &&
                           fault.offset >= 0 && fault.offset < furthestGuess;
    if (isPastEnd) {
        extendFootprint(warp, *allocation, op.access, fault.offset + bytes, uint64_t(bytes) * std::popcount(lanes));
        warp.block->grid.trialAccesses += uint64_t(std::popcount(lanes));
    }
    if (!isPastEnd || !isOpenEnded(*allocation))
        warp.report(fault, lanes);
}

void noteHostsWrites(const Allocation& allocation) {
    constexpr uint64_t pageBytes = 4096;
    if (!allocation.mappings || !allocation.written || allocation.written->isFull)
        return;
    // A page that nobody has touched is a hole in its file. The host's first touch is taken to be a write.
    const uint64_t skipped = allocation.address % pageBytes;
    std::vector<uint8_t> isPresent((skipped + allocation.bytes + pageBytes - 1) / pageBytes, 1);
    mincore(allocation.mappings.get(), skipped + allocation.bytes, isPresent.data());
    for (uint64_t page = 0; page < isPresent.size(); ++page)
        if (const uint64_t begin = std::max(page * pageBytes, skipped) - skipped; (isPresent[page] & 1) != 0)
            allocation.written->set(begin, std::min((page + 1) * pageBytes - skipped, allocation.bytes) - begin, true);
    allocation.written->isFull = std::ranges::all_of(isPresent, [](uint8_t state) { return (state & 1) != 0; });
}

void watch(Allocation& allocation, const Grid& grid) {
    noteHostsWrites(allocation);
    const Usage usage = grid.usageOf(allocation);
    const LaunchOptions& options = grid.options;
    const bool atomicsCanRace = usage.hasBlockAtomic && allocation.spansBlocks;
    const bool canRace = usage.isWritten && (usage.hasPlainAccess || atomicsCanRace) && allocation.laneStride == 0 &&
                         !allocation.isReadOnly;
    allocation.shadow.reset();
    if (options.checks && canRace)
        allocation.shadow = Shadow::make(allocation, usage.narrowestBytes, atomicsCanRace, grid.stampLayout);
    allocation.isLibrarysOwn = allocation.label->space == ptx::Space::Shared && !usage.isWrittenByUser;
    if (allocation.written)
        allocation.written->refine(usage.narrowestBytes);
    const bool isTracked = grid.tracking == Simulator::Tracking::All ||
                           (grid.tracking == Simulator::Tracking::SharedWithHost && allocation.mappings);
    if (isTracked && allocation.spansBlocks && !allocation.label->isDynamic &&
        allocation.label->space != ptx::Space::Parameter)
        allocation.touches = std::make_shared<TouchMap>(allocation.bytes, usage.narrowestBytes);
    allocation.isWatched = allocation.shadow || allocation.touches || allocation.written || options.isTrial() ||
                           (grid.observer && grid.observer->watches(allocation));
}
} // namespace wb::sim
