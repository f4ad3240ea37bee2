#pragma once
#include "core/buffer/Buffer.h"
#include "core/explain/Finding.h"

namespace wb {
struct ThreadId {
    uint64_t block = 0;
    uint32_t thread = 0; ///< Within the block, x fastest.
    auto operator<=>(const ThreadId&) const = default;
};

/// A question that the simulator answers by watching a launch. Nothing is stored in advance: the launch is run again.
struct Inquiry {
    enum class Kind {
        None,
        Costs,
        Traffic,
        NonFinite,
        Writes, ///< To `element` of `buffer`.
        Path,   ///< Of `thread`.
        /// These give a number for each element of `buffer`.
        LastBlock,
        LastWarp,
        WriteCounts,
    };
    Kind kind = Kind::None;
    std::string buffer;
    uint64_t element = 0;
    ThreadId thread;
};

/// What one line does with one piece of memory. Global memory counts in 32-byte sectors, shared memory in wavefronts.
struct MemoryCost {
    std::string name;
    bool isShared = false;
    uint64_t spent = 0;
    uint64_t needed = 0;        ///< Had the same bytes lain in the best places.
    uint32_t worstConflict = 0; ///< The most words that were wanted from one bank at once.
    bool isContended = false;   ///< Lanes took turns to update one address.
};

/// Totals over all warps.
struct LineCost {
    Location location;
    uint64_t warpInstructions = 0;
    uint64_t activeLanes = 0; ///< Summed over those instructions.
    std::vector<MemoryCost> memories;
};

/// The reads, or the writes, of one buffer.
struct Traffic {
    uint64_t bytes = 0;     ///< Of the sectors that were touched, each counted once.
    uint64_t spanBytes = 0; ///< From the first of them to the last.
};

struct SharedSnapshot {
    std::string name;
    Scalar scalar = Scalar::U8; ///< As the code has been using it.
    std::string bytes;
    std::string written; ///< Zero for each byte that nothing has written.
};

/// Something that one thread did.
struct Event {
    enum class Kind { Line, Read, Write, Atomic, Barrier };
    Kind kind = Kind::Line;
    Location location;
    ThreadId thread;
    std::string memory;
    bool isShared = false;
    uint64_t offset = 0;
    Scalar scalar = Scalar::U8; ///< As the instruction has it.
    std::string bytes;          ///< What was read, or what the memory held afterwards.
    std::vector<SharedSnapshot> sharedArrays;
};

/// An operation that made an infinity of finite numbers, or a NaN of numbers.
struct Birth {
    Location location;
    ThreadId thread;
    std::string operation; ///< "div"
    std::vector<double> operands;
    Scalar type = Scalar::F32;
    bool isNan = false;
};

struct Answer {
    std::vector<LineCost> lines;
    std::vector<Event> events;
    uint64_t omittedEvents = 0; ///< Past the limit. For Writes they lie just before the last event.
    std::optional<Buffer> map;
    std::vector<Traffic> traffic;
    std::vector<Birth> births; ///< The first of each kind.
};
} // namespace wb
