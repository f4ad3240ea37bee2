#pragma once
#include "core/sim/exec/Program.h"

#include <mutex>
#include <tuple>

namespace wb::sim {
enum class FaultKind {
    OutOfBounds,
    Misaligned,
    UseAfterFree,
    WildPointer,
    ReadOnly,
    BadFree,
    BadTexture,
    OutsideSurface,
    Race,
    UninitializedRead,
    BarrierMismatch,
    BarrierSkipped,
    BarrierDeadlock,
    LaneNotInMask,
    LanesMissing,
    UndefinedShuffle,
    UnsetVariable,
    Assertion,
    Trap,
    StackOverflow,
    Unsupported,
    Timeout,
};

/// The bare facts of something that a check saw. Wording comes later, and once.
struct Fault {
    FaultKind kind = FaultKind::Trap;
    Site site;
    const MemoryLabel* memory = nullptr;
    int64_t offset = 0;
    uint32_t bytes = 0;
    uint64_t value = 0; ///< An address or a lane mask.
    Site otherSite;
    ThreadId other;
    std::string text;
    enum class Doubt : uint8_t { None, UnfencedLock, VolatileAndAtomic };
    Doubt doubt = Doubt::None; ///< A race that today's GPUs let pass, and that is only a warning.
    bool isSharedWithHost = false;
    bool readsTableOfFunctions = false;
    ThreadId thread;      ///< The first that did it.
    uint64_t threads = 0; ///< How many did.

    /// Of a race: 0 within a warp, 1 between warps, 2 between blocks.
    int reach() const {
        if (kind != FaultKind::Race)
            return 0;
        return other.block != thread.block ? 2 : int(other.thread / warpSize != thread.thread / warpSize);
    }
    /// An error beats a warning, and the widest race decides the cure. Apart from that, the first thread is the
    /// example.
    bool isBetterExampleThan(const Fault& known) const {
        return std::tuple(doubt, -reach(), thread) < std::tuple(known.doubt, -known.reach(), known.thread);
    }

    /// Faults with equal keys are repeats.
    auto key() const {
        const bool isHeap = memory && memory->isDynamic && memory->space == ptx::Space::Global;
        // Which access of a race came second is an accident of scheduling.
        const bool swap = kind == FaultKind::Race && otherSite.position < site.position;
        return std::tuple(kind, (swap ? otherSite : site).position, (swap ? site : otherSite).position,
                          isHeap ? nullptr : memory);
    }
};
using FaultKey = decltype(Fault().key());

/// The faults of a whole launch, with repeats merged.
class FaultLog {
public:
    void merge(const Fault& fault);
    std::vector<Fault> faults() const;

private:
    std::mutex m_mutex;
    std::map<FaultKey, Fault> m_faults;
};

/// Collects one block's faults without a lock, counting each thread once.
class BlockFaults {
public:
    /// `fault` describes the first of `lanes`.
    void add(Fault fault, uint64_t block, uint32_t warp, LaneMask lanes);
    void moveTo(FaultLog& log);
    bool empty() const { return m_faults.empty(); }

private:
    struct Entry {
        Fault fault;
        LaneArray<LaneMask> lanesOfWarp{};
    };
    std::map<FaultKey, Entry> m_faults;
};
} // namespace wb::sim
