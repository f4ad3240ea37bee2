#pragma once
#include "core/sim/checks/Stamp.h"
#include "core/sim/memory/Access.h"

namespace wb::sim {
/// The short form of a Shadow. Mostly, neighbouring lanes use neighbouring granules and nobody else does, and then one
/// stamp serves a whole run of them. A run that is used in any other way is spelled out in the Shadow, for good.
class RunShadow {
public:
    static constexpr uint32_t length = 8;

    /// The stamps of its first granule, or 0. The next granule has those of the next lane.
    struct Run {
        Stamp writer = 0;
        Stamp reader = 0;
    };

    RunShadow(uint64_t granules, uint32_t granuleShift)
        : m_runs(granules / length + 1), m_isSpelledOut(granules / length + 1), m_granuleShift(granuleShift) {}

    /// Records the access, if it is made of whole runs and `isOrdered` after all that they have seen.
    template <typename IsOrdered>
    bool absorb(const Access& access, Stamp stamp, IsOrdered isOrdered) {
        if (!isWholeRuns(access))
            return false;
        for (uint32_t lane = 0; lane < warpSize; lane += length)
            if (const uint32_t index = indexAt(access.offsets[lane]);
                (access.lanes & laneBit(lane)) != 0 &&
                (m_isSpelledOut[index] || !isOrdered(m_runs[index].writer, stamp + lane) ||
                 !isOrdered(m_runs[index].reader, stamp + lane)))
                return false;
        for (uint32_t lane = 0; lane < warpSize; lane += length)
            if ((access.lanes & laneBit(lane)) != 0) {
                Run& run = m_runs[indexAt(access.offsets[lane])];
                run = writes(access.kind) ? Run{stamp + lane, 0} : Run{run.writer, stamp + lane};
            }
        return true;
    }

    /// Gives up the runs that the access touches. Each is passed to `take` once, with its first granule.
    template <typename Take>
    void spellOut(const Access& access, Take take) {
        for (const uint32_t lane : Lanes{access.lanes})
            spellOut(access.offsets[lane], access.bytes, take);
    }

    template <typename Take>
    void spellOut(uint32_t offset, uint32_t bytes, Take take) {
        for (uint32_t index = indexAt(offset), last = indexAt(offset + bytes - 1); index <= last; ++index)
            if (!std::exchange(m_isSpelledOut[index], true))
                take(m_runs[index], index * length);
    }

    /// Frees the memory of runs that are all spelled out.
    void discard(uint32_t offset, uint32_t bytes) const { m_runs.discard(indexAt(offset), indexAt(bytes)); }

private:
    uint32_t indexAt(uint32_t offset) const { return (offset >> m_granuleShift) / length; }

    bool isWholeRuns(const Access& access) const {
        constexpr LaneMask wholeRun = (1U << length) - 1;
        constexpr LaneMask firstOfEachRun = allLanes / wholeRun;
        const uint32_t bytes = 1U << m_granuleShift;
        const bool isPlain =
            access.kind == AccessKind::Read || access.kind == AccessKind::Write || access.kind == AccessKind::Update;
        if (!isPlain || access.bytes != bytes || access.lanes != (access.lanes & firstOfEachRun) * wholeRun)
            return false;
        uint32_t strays = 0;
        for (const uint32_t first : Lanes{access.lanes & firstOfEachRun}) {
            const uint32_t start = access.offsets[first] & ~(bytes * length - 1);
            for (uint32_t step = 0; step < length; ++step)
                strays |= access.offsets[first + step] ^ (start + step * bytes);
        }
        // Two runs of one access in the same place would race with each other.
        for (uint32_t first = length; first < warpSize; first += length)
            for (uint32_t other = 0; other < first; other += length)
                strays |= uint32_t((access.lanes >> first & access.lanes >> other & 1) != 0 &&
                                   access.offsets[first] == access.offsets[other]);
        return strays == 0;
    }

    ZeroedArray<Run> m_runs;
    ZeroedArray<bool> m_isSpelledOut;
    uint32_t m_granuleShift;
};
} // namespace wb::sim
