#pragma once
#include "core/sim/exec/Grid.h"
#include "core/sim/exec/Warp.h"

namespace wb::sim {
/// The state of a running block. One is reused for block after block, always in ascending order.
struct Block {
    enum class Turn { Finished, Progressed, Stalled };

    struct Barrier {
        uint32_t arrived = 0; ///< A bit for each warp.
        uint32_t waiting = 0;
        uint32_t expectedWarps = 0; ///< 0 stands for all that are alive.
        const Op* first = nullptr;
        ThreadId firstThread;
        LaneArray<uint64_t> arrivalClocks{};
    };

    explicit Block(Grid& grid);
    Block(const Block&) = delete;
    Block& operator=(const Block&) = delete;

    void begin(uint64_t blockIndex);
    /// Runs until the block ends, or until its threads have spun for a while.
    Turn run();
    /// Hands over the faults and the output. Returns whether the block ran long enough to look at the clock.
    bool end();
    /// The warp's parked groups, which must be all its live lanes, arrive at their barrier.
    void arrive(Warp& warp);

    Grid& grid;
    uint64_t index = 0;
    std::vector<Allocation> shared;
    std::vector<Warp> warps;
    Ordering ordering;
    BlockFaults faults;
    std::string output;
    bool progressed = false; ///< In this round, some thread did more than spin.
    bool ranLong = false;

private:
    void fillFixedRegisters(Warp& warp);
    void runWarp(Warp& warp);
    void releaseIfComplete(Barrier& barrier);
    void release(Barrier& barrier);
    void checkSameBarrier(const Barrier& barrier, const Warp& warp);
    void checkNoneSkipped(const Barrier& barrier);
    void reportDeadlock();

    ZeroedArray<std::byte> m_registers;
    std::vector<std::pair<FixedValue, uint32_t>> m_valuesOfBlock;
    std::array<Barrier, 16> m_barriers;
    uint32_t m_liveWarps = 0;
    uint32_t m_runnableWarps = 0;
    uint32_t m_barriersInUse = 0;
    bool m_anySkipped = false;
};
} // namespace wb::sim
