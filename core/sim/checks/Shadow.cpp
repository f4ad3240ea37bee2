#include "core/sim/checks/Shadow.h"

#include "core/sim/checks/ColdTiles.h"
#include "core/sim/checks/RunShadow.h"
#include "core/sim/checks/StampPlane.h"

#include <cstring>
#include <optional>

namespace wb::sim {
namespace {
constexpr size_t mostPendingReads = 2048;
constexpr uint64_t leastBytesToCompress = 1 << 20;

// Atomics and polls never race with each other, or with a volatile access. Two volatile accesses do.
bool areCompatible(AccessKind first, AccessKind second) {
    const auto isAtomic = [](AccessKind kind) { return kind == AccessKind::StrongRead || kind == AccessKind::Atomic; };
    return isStrong(first) && isStrong(second) && (isAtomic(first) || isAtomic(second));
}

bool isBlindWrite(AccessKind kind) {
    return kind == AccessKind::Write || kind == AccessKind::VolatileWrite;
}

bool mixesStores(const Site& first, const Site& second) {
    return first.access == AccessKind::VolatileWrite && second.isBlindExchange;
}

template <typename Cells>
class PlanarShadow final : public Shadow, ColdTiles::Owner {
public:
    PlanarShadow(uint64_t bytes, uint32_t granuleBytes, bool atomicsCanRace, const StampLayout& layout)
        : m_layout(layout), m_atomicsCanRace(atomicsCanRace), m_granuleShift(uint32_t(std::countr_zero(granuleBytes))),
          m_granules((bytes >> m_granuleShift) + (bytes < leastBytesToCompress ? 1 : granulesOfTile())),
          m_runs(m_granules, m_granuleShift) {
        if (granuleBytes < 4 && bytes >= leastBytesToCompress)
            m_coldTiles.emplace(static_cast<ColdTiles::Owner&>(*this), bytes);
    }
    void observe(const Access& access, uint32_t warp, const Observer& observer) override;

private:
    enum Plane {
        Writer,
        Reader,
        SecondReader,
        Atomic,
        SecondAtomic,
        ReaderOfFirstWarp,
        PlaneCount = ReaderOfFirstWarp + warpSize
    };
    class Visit;

    /// Reads of shared memory wait here until something writes. Most are dropped at the next barrier, unchecked.
    struct PendingRead {
        LaneArray<uint32_t> offsets;
        Stamp stamp = 0;
        LaneMask lanes = 0;
        uint32_t bytes = 0;
    };

    uint32_t planesInUse() const { return m_layout.hasPartialBarriers ? PlaneCount : ReaderOfFirstWarp; }
    uint32_t granulesOfTile() const { return ColdTiles::tileBytes >> m_granuleShift; }
    std::vector<Stamp> stampsOf(uint32_t tile) override;
    void discard(uint32_t tile) override;
    void restore(uint32_t tile, std::span<const Stamp> stamps) override;

    void spellOut(const RunShadow::Run& run, uint32_t granule);
    bool deferRead(const Access& access, Stamp stamp, const Ordering& ordering);
    void stampPendingReads(const Ordering& ordering, const Visit& visit);
    const Cells* plane(Plane which) const { return m_planes[which].load(std::memory_order_acquire); }
    const Cells* planeForWriting(Plane which);

    const StampLayout m_layout;
    const bool m_atomicsCanRace;
    uint32_t m_granuleShift = 0;
    uint64_t m_granules = 0;
    RunShadow m_runs; ///< For global memory only: shared memory is small, and seldom used so simply.
    std::array<std::atomic<const Cells*>, PlaneCount> m_planes{}; ///< Null until used.
    std::array<std::optional<Cells>, PlaneCount> m_storage;
    std::mutex m_storageMutex;
    std::optional<ColdTiles> m_coldTiles;
    std::vector<PendingRead> m_pending;
    Stamp m_latestWrite = 0;
};

/// One access on its way through the planes.
template <typename Cells>
class PlanarShadow<Cells>::Visit {
public:
    Visit(PlanarShadow& shadow, const Access& access, const Observer& observer)
        : m_shadow(shadow), m_access(access), m_observer(observer), m_blockShift(observer.ordering.layout().blockShift),
          // Shared memory is reused by ever later blocks, so whatever an earlier one left is in the past.
          m_pastBegin(access.allocation.spansBlocks ? observer.ordering.blockBase() : 0),
          m_pastLength(observer.ordering.barrierStamp() - m_pastBegin),
          m_whoMask(~Stamp(0) << m_blockShift | StampLayout::threadMask) {}

    void write(Stamp stamp) const {
        const Cells* writers = m_shadow.planeForWriting(Writer);
        for (uint32_t other = Reader, end = m_shadow.planesInUse(); other < end; ++other)
            if (const Cells* cells = m_shadow.plane(Plane(other)))
                forEachCell(m_access, stamp, [&](uint32_t granule, Stamp mine) {
                    if (const Stamp earlier = cells->get(granule); earlier != 0) {
                        cells->set(granule, 0);
                        check(earlier, mine, granule);
                    }
                });
        forEachCell(m_access, stamp, [&](uint32_t granule, Stamp mine) {
            const Stamp earlier = writers->get(granule);
            writers->set(granule, mine);
            check(earlier, mine, granule);
        });
    }

    /// A read or an atomic: it conflicts with the writer and with the other of the two classes.
    void share(Stamp stamp, Plane own, Plane opposed) const {
        if (own == Atomic && m_shadow.m_atomicsCanRace)
            checkAgainst({Atomic, SecondAtomic}, stamp);
        // The stamp goes in first, so that its page is faulted in once and not twice.
        if (m_access.op.step->isTicket)
            supersede(stamp);
        else
            remember(m_access, stamp, own);
        checkAgainst({Writer, opposed, Plane(opposed + 1)}, stamp);
    }

    template <typename Lanewise>
    void remember(const Lanewise& access, Stamp stamp, Plane own) const {
        if (own == Reader && m_shadow.m_layout.hasPartialBarriers) {
            const Cells* warps =
                m_shadow.planeForWriting(Plane(ReaderOfFirstWarp + (stamp & StampLayout::threadMask) / warpSize));
            forEachCell(access, stamp, [&](uint32_t granule, Stamp mine) { warps->set(granule, mine); });
        }
        const Cells* firsts = m_shadow.planeForWriting(own);
        const Cells* seconds = m_shadow.plane(Plane(own + 1));
        forEachCell(access, stamp, [&](uint32_t granule, Stamp mine) {
            const Stamp first = firsts->get(granule);
            if (isPlainlyOrdered(first, mine) || (first < mine && isOrderedOtherwise(first, AccessKind::Read, mine))) {
                firsts->set(granule, mine);
                return;
            }
            if (!seconds)
                seconds = m_shadow.planeForWriting(Plane(own + 1));
            // The highest bit in which two threads differ is how far apart they are.
            const Stamp second = seconds->get(granule);
            if (isPlainlyOrdered(second, mine) || ((first ^ mine) & m_whoMask) > ((first ^ second) & m_whoMask))
                seconds->set(granule, mine);
        });
    }

    bool isPlainlyOrdered(Stamp earlier, Stamp mine) const {
        return earlier == 0 || earlier - m_pastBegin < m_pastLength || ((earlier ^ mine) & m_whoMask) == 0;
    }

private:
    template <typename Lanewise, typename Visitor>
    void forEachCell(const Lanewise& access, Stamp stamp, Visitor visit) const {
        const uint32_t shift = m_shadow.m_granuleShift;
        const LaneMask lanes = access.lanes;
        for (uint32_t part = 0, parts = access.bytes >> shift; part < parts; ++part)
            for (const uint32_t lane : Lanes{lanes})
                visit((access.offsets[lane] >> shift) + part, stamp + lane);
    }

    void checkAgainst(std::initializer_list<Plane> others, Stamp stamp) const {
        for (const Plane other : others)
            if (const Cells* cells = m_shadow.plane(other))
                forEachCell(m_access, stamp,
                            [&](uint32_t granule, Stamp mine) { check(cells->get(granule), mine, granule); });
    }

    // A ticket tells its thread that the atomics before it are done, so the last one may reset the counter.
    void supersede(Stamp stamp) const {
        const Cells* firsts = m_shadow.planeForWriting(Atomic);
        const Cells* seconds = m_shadow.plane(SecondAtomic);
        forEachCell(m_access, stamp, [&](uint32_t granule, Stamp mine) {
            firsts->set(granule, mine);
            if (seconds)
                seconds->set(granule, 0);
        });
    }

    bool isOrderedOtherwise(Stamp earlier, AccessKind earlierKind, Stamp mine) const {
        return m_observer.ordering.isOrdered(earlier, earlierKind, uint32_t(mine & StampLayout::threadMask));
    }

    // A signal lies after its own fence, but whoever has received it is free to clear it.
    bool wasReceived(AccessKind earlierKind, Stamp mine) const {
        return writes(earlierKind) && isStrong(earlierKind) &&
               m_observer.ordering.handOvers().hasReceivedAt(uint32_t(mine & StampLayout::threadMask),
                                                             m_access.allocation.address +
                                                                 m_access.offsets[mine % warpSize]);
    }

    void check(Stamp earlier, Stamp mine, uint32_t granule) const {
        if (!isPlainlyOrdered(earlier, mine)) [[unlikely]]
            examine(earlier, mine, granule);
    }

    [[gnu::noinline]] void examine(Stamp earlier, Stamp mine, uint32_t granule) const {
        const StampLayout& layout = m_observer.ordering.layout();
        const Site other = m_observer.sites[layout.siteOf(earlier)];
        const auto lane = uint32_t(mine % warpSize);
        const Site own = m_observer.sites[m_access.op.site];
        const bool isFromOtherBlock = layout.threadOf(earlier).block != m_observer.block;
        const bool isOutOfScope = (other.withinBlock || own.withinBlock) && isFromOtherBlock;
        Fault::Doubt doubt = Fault::Doubt::None;
        if (areCompatible(other.access, own.access) && !isOutOfScope) {
            if (!mixesStores(own, other) && !mixesStores(other, own))
                return;
            doubt = Fault::Doubt::VolatileAndAtomic;
        }
        if ((isBlindWrite(other.access) && isBlindWrite(own.access) && storesSameValue(earlier, mine, granule)) ||
            (!isOutOfScope && wasReceived(other.access, mine)))
            return;
        if (isOrderedOtherwise(earlier, other.access, mine)) {
            const bool isUnfenced = std::max(own.lockFence, other.lockFence) >=
                                    (isFromOtherBlock ? LockFence::OfBlock : LockFence::Missing);
            if (!isUnfenced ||
                m_observer.ordering.haveMet(earlier, other.access, uint32_t(mine & StampLayout::threadMask)))
                return;
            doubt = Fault::Doubt::UnfencedLock;
        }
        m_observer.faults.add({.kind = FaultKind::Race,
                               .site = own,
                               .memory = m_access.allocation.label,
                               .offset = m_access.offsets[lane],
                               .bytes = m_access.bytes,
                               .otherSite = other,
                               .other = layout.threadOf(earlier),
                               .doubt = doubt},
                              m_observer.block, layout.threadOf(mine).thread / warpSize, laneBit(lane));
    }

    bool storesSameValue(Stamp earlier, Stamp mine, uint32_t granule) const {
        const auto lane = uint32_t(mine % warpSize);
        const auto otherLane = uint32_t(earlier % warpSize);
        const uint32_t within = (granule << m_shadow.m_granuleShift) - m_access.offsets[lane];
        // Another lane of this very store has not reached memory yet.
        const bool isSameStore = (earlier ^ mine) < warpSize && (m_access.lanes & laneBit(otherLane)) != 0 &&
                                 m_access.offsets[otherLane] == m_access.offsets[lane];
        const std::byte* theirs = isSameStore ? m_access.stored(otherLane) : m_access.memory(lane);
        return std::memcmp(theirs + within, m_access.stored(lane) + within, size_t(1) << m_shadow.m_granuleShift) == 0;
    }

    PlanarShadow& m_shadow;
    const Access& m_access;
    const Observer& m_observer;
    const int m_blockShift;
    const Stamp m_pastBegin;
    const Stamp m_pastLength;
    const Stamp m_whoMask;
};

template <typename Cells>
void PlanarShadow<Cells>::spellOut(const RunShadow::Run& run, uint32_t granule) {
    for (const auto& [which, stamp] : {std::pair(Writer, run.writer), {Reader, run.reader}})
        if (const Cells* cells = stamp != 0 ? planeForWriting(which) : nullptr)
            for (uint32_t lane = 0; lane < RunShadow::length; ++lane)
                cells->set(granule + lane, stamp + lane);
}

template <typename Cells>
std::vector<Stamp> PlanarShadow<Cells>::stampsOf(uint32_t tile) {
    m_runs.spellOut(tile * ColdTiles::tileBytes, ColdTiles::tileBytes, std::bind_front(&PlanarShadow::spellOut, this));
    const uint32_t count = granulesOfTile();
    std::vector<Stamp> stamps;
    stamps.reserve(size_t(planesInUse()) * count);
    for (uint32_t which = 0; which < PlaneCount; ++which)
        if (const Cells* cells = plane(Plane(which))) {
            stamps.resize(size_t(which + 1) * count);
            for (uint32_t at = 0; at < count; ++at)
                stamps[which * count + at] = cells->get(tile * count + at);
        }
    return stamps;
}

template <typename Cells>
void PlanarShadow<Cells>::discard(uint32_t tile) {
    m_runs.discard(tile * ColdTiles::tileBytes, ColdTiles::tileBytes);
    for (uint32_t which = 0; which < PlaneCount; ++which)
        if (const Cells* cells = plane(Plane(which)))
            cells->discard(tile * granulesOfTile(), granulesOfTile());
}

template <typename Cells>
void PlanarShadow<Cells>::restore(uint32_t tile, std::span<const Stamp> stamps) {
    const uint32_t count = granulesOfTile();
    for (uint32_t at = 0; at < stamps.size(); ++at)
        if (stamps[at] != 0)
            plane(Plane(at / count))->set(tile * count + at % count, stamps[at]);
}

template <typename Cells>
const Cells* PlanarShadow<Cells>::planeForWriting(Plane which) {
    if (const Cells* cells = plane(which))
        return cells;
    const std::scoped_lock lock(m_storageMutex);
    if (!plane(which)) {
        const Cells& cells = m_storage[which].emplace(m_granules, 1U << m_granuleShift, m_layout);
        if (m_coldTiles)
            cells.useSmallPages();
        m_planes[which].store(&cells, std::memory_order_release);
    }
    return plane(which);
}

template <typename Cells>
bool PlanarShadow<Cells>::deferRead(const Access& access, Stamp stamp, const Ordering& ordering) {
    if (m_latestWrite >= ordering.barrierStamp())
        return false;
    if (!m_pending.empty() && m_pending.back().stamp < ordering.barrierStamp())
        m_pending.clear();
    if (m_pending.size() == mostPendingReads)
        return false;
    m_pending.push_back({access.offsets, stamp, access.lanes, access.bytes});
    return true;
}

template <typename Cells>
void PlanarShadow<Cells>::stampPendingReads(const Ordering& ordering, const Visit& visit) {
    if (!m_pending.empty() && m_pending.back().stamp >= ordering.barrierStamp())
        for (const PendingRead& read : m_pending)
            visit.remember(read, read.stamp, Reader);
    m_pending.clear();
}

template <typename Cells>
void PlanarShadow<Cells>::observe(const Access& access, uint32_t warp, const Observer& observer) {
    if (access.kind == AccessKind::ReadForUpdate)
        return;
    const Stamp stamp = observer.ordering.stamp(access.op.site, warp);
    const bool isShared = !access.allocation.spansBlocks;
    if (isShared && !writes(access.kind) && deferRead(access, stamp, observer.ordering))
        return;
    const Visit visit(*this, access, observer);
    if (!isShared) {
        if (m_runs.absorb(access, stamp,
                          [&](Stamp earlier, Stamp mine) { return visit.isPlainlyOrdered(earlier, mine); }))
            return;
        if (m_coldTiles)
            m_coldTiles->warm(access, observer.locks);
        m_runs.spellOut(access, [this](const RunShadow::Run& run, uint32_t granule) { spellOut(run, granule); });
    }
    if (!writes(access.kind))
        return visit.share(stamp, Reader, Atomic);
    if (isShared) {
        stampPendingReads(observer.ordering, visit);
        m_latestWrite = stamp;
    }
    if (access.kind == AccessKind::Atomic)
        visit.share(stamp, Atomic, Reader);
    else
        visit.write(stamp);
}
} // namespace

std::shared_ptr<Shadow> Shadow::make(const Allocation& allocation, uint32_t granuleBytes, bool atomicsCanRace,
                                     const StampLayout& layout) {
    if (allocation.spansBlocks)
        return std::make_shared<PlanarShadow<PackedPlane>>(allocation.bytes, granuleBytes, atomicsCanRace, layout);
    return std::make_shared<PlanarShadow<WidePlane>>(allocation.bytes, granuleBytes, atomicsCanRace, layout);
}
} // namespace wb::sim
