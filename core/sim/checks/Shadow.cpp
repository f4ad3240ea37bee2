#include "core/sim/checks/Shadow.h"

#include <cstring>

#include <numeric>

namespace wb::sim {
namespace {
constexpr size_t mostPendingReads = 2048;

// Strong accesses never race with each other. A volatile access counts as strong only towards those.
bool areCompatible(AccessKind first, AccessKind second) {
    const auto isStrong = [](AccessKind kind) { return kind == AccessKind::StrongRead || kind == AccessKind::Atomic; };
    const auto isVolatile = [](AccessKind kind) {
        return kind == AccessKind::VolatileRead || kind == AccessKind::VolatileWrite;
    };
    return (isStrong(first) && (isStrong(second) || isVolatile(second))) || (isStrong(second) && isVolatile(first));
}

bool isBlindWrite(AccessKind kind) {
    return kind == AccessKind::Write || kind == AccessKind::VolatileWrite;
}
} // namespace

/// One access on its way through the planes.
class Shadow::Visit {
public:
    Visit(Shadow& shadow, const Access& access, const Observer& observer)
        : m_shadow(shadow), m_access(access), m_observer(observer), m_blockShift(observer.ordering.layout().blockShift),
          // Shared memory is reused by ever later blocks, so whatever an earlier one left is in the past.
          m_pastBegin(access.allocation.spansBlocks ? observer.ordering.blockBase() : 0),
          m_pastLength(observer.ordering.barrierStamp() - m_pastBegin),
          m_whoMask(~Stamp(0) << m_blockShift | StampLayout::threadMask) {}

    void write(Stamp stamp) const {
        Stamp* writers = m_shadow.planeForWriting(Writer);
        for (const Plane other : {Reader, SecondReader, Atomic, SecondAtomic})
            if (Stamp* cells = m_shadow.plane(other))
                forEachCell(m_access, stamp, [&](uint32_t granule, Stamp mine) {
                    if (cells[granule] != 0)
                        check(std::exchange(cells[granule], 0), mine, granule);
                });
        forEachCell(m_access, stamp,
                    [&](uint32_t granule, Stamp mine) { check(std::exchange(writers[granule], mine), mine, granule); });
    }

    /// A read or an atomic: it conflicts with the writer and with the other of the two classes.
    void share(Stamp stamp, Plane own, Plane opposed) const {
        // The stamp goes in first, so that its page is faulted in once and not twice.
        remember(m_access, stamp, own);
        for (const Plane other : {Writer, opposed, Plane(opposed + 1)})
            if (const Stamp* cells = m_shadow.plane(other))
                forEachCell(m_access, stamp,
                            [&](uint32_t granule, Stamp mine) { check(cells[granule], mine, granule); });
    }

    template <typename Lanewise>
    void remember(const Lanewise& access, Stamp stamp, Plane own) const {
        Stamp* firsts = m_shadow.planeForWriting(own);
        Stamp* seconds = m_shadow.plane(Plane(own + 1));
        forEachCell(access, stamp, [&](uint32_t granule, Stamp mine) {
            const Stamp first = firsts[granule];
            if (isPlainlyOrdered(first, mine) || (first < mine && isOrderedOtherwise(first, mine))) {
                firsts[granule] = mine;
                return;
            }
            if (!seconds)
                seconds = m_shadow.planeForWriting(Plane(own + 1));
            // The highest bit in which two threads differ is how far apart they are.
            const Stamp second = seconds[granule];
            if (isPlainlyOrdered(second, mine) || ((first ^ mine) & m_whoMask) > ((first ^ second) & m_whoMask))
                seconds[granule] = mine;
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

    bool isOrderedOtherwise(Stamp earlier, Stamp mine) const {
        return m_observer.ordering.isOrdered(earlier, uint32_t(mine & StampLayout::threadMask));
    }

    void check(Stamp earlier, Stamp mine, uint32_t granule) const {
        if (!isPlainlyOrdered(earlier, mine)) [[unlikely]]
            examine(earlier, mine, granule);
    }

    [[gnu::noinline]] void examine(Stamp earlier, Stamp mine, uint32_t granule) const {
        const StampLayout& layout = m_observer.ordering.layout();
        const Site other = m_observer.sites[layout.siteOf(earlier)];
        const auto lane = uint32_t(mine % warpSize);
        if (areCompatible(other.access, m_access.kind) ||
            (isBlindWrite(other.access) && isBlindWrite(m_access.kind) && storesSameValue(earlier, mine, granule)) ||
            isOrderedOtherwise(earlier, mine))
            return;
        m_observer.faults.add({.kind = FaultKind::Race,
                               .site = {m_access.op.step->position, m_access.kind},
                               .memory = m_access.allocation.label,
                               .offset = m_access.offsets[lane],
                               .bytes = m_access.bytes,
                               .otherSite = other,
                               .other = layout.threadOf(earlier)},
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

    Shadow& m_shadow;
    const Access& m_access;
    const Observer& m_observer;
    const int m_blockShift;
    const Stamp m_pastBegin;
    const Stamp m_pastLength;
    const Stamp m_whoMask;
};

Shadow::Shadow(uint64_t bytes, uint32_t granuleBytes)
    : m_granuleShift(uint32_t(std::countr_zero(granuleBytes))), m_granules((bytes >> m_granuleShift) + 1),
      m_runs(m_granules, m_granuleShift) {}

void Shadow::spellOutRuns(const Access& access) {
    m_runs.spellOut(access, [this](const RunShadow::Run& run, uint32_t granule) {
        for (const auto& [which, stamp] : {std::pair(Writer, run.writer), {Reader, run.reader}})
            if (Stamp* cells = stamp != 0 ? planeForWriting(which) + granule : nullptr)
                std::iota(cells, cells + RunShadow::length, stamp);
    });
}

Stamp* Shadow::planeForWriting(Plane which) {
    if (Stamp* cells = plane(which))
        return cells;
    const std::scoped_lock lock(m_storageMutex);
    if (!plane(which)) {
        m_storage[which] = ZeroedArray<Stamp>(m_granules);
        m_planes[which].store(m_storage[which].data(), std::memory_order_release);
    }
    return plane(which);
}

bool Shadow::deferRead(const Access& access, Stamp stamp, const Ordering& ordering) {
    if (m_latestWrite >= ordering.barrierStamp())
        return false;
    if (!m_pending.empty() && m_pending.back().stamp < ordering.barrierStamp())
        m_pending.clear();
    if (m_pending.size() == mostPendingReads)
        return false;
    m_pending.push_back({access.offsets, stamp, access.lanes, access.bytes});
    return true;
}

void Shadow::stampPendingReads(const Ordering& ordering, const Visit& visit) {
    if (!m_pending.empty() && m_pending.back().stamp >= ordering.barrierStamp())
        for (const PendingRead& read : m_pending)
            visit.remember(read, read.stamp, Reader);
    m_pending.clear();
}

void Shadow::observe(const Access& access, uint32_t warp, const Observer& observer) {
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
        spellOutRuns(access);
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
} // namespace wb::sim
