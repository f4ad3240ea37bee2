#pragma once
#include "core/sim/Simulator.h"
#include "core/sim/checks/Fault.h"
#include "core/sim/checks/Ordering.h"
#include "core/sim/exec/BlockOrder.h"
#include "core/sim/exec/ChildLaunches.h"
#include "core/sim/memory/GlobalMemory.h"
#include "core/sim/memory/StripeLocks.h"
#include "core/support/Stopwatch.h"

namespace wb::sim {
class Observer;

/// One launch: the state that its blocks share, and the spreading of blocks over cores.
class Grid {
public:
    Grid(const Program& program, const KernelCall& call, const DeviceInfo& device, GlobalMemory& memory,
         const ProgressHandler& progress, Observer* observer, Simulator::Tracking tracking);
    Grid(const Grid&) = delete;
    Grid& operator=(const Grid&) = delete;
    ~Grid();

    void run();

    /// How the kernel may use an allocation, whichever way its address gets there.
    Usage usageOf(const Allocation& allocation) const;
    /// The value of a fixed register that is the same for every thread of the launch.
    uint64_t uniformValue(const FixedValue& value) const;
    /// Looks at the clock, reports progress, and says whether to go on.
    bool shouldContinue();
    void onFault();
    void abort() { m_stopped = true; }
    bool isStopped() const { return m_stopped; }
    bool hasTimedOut() const { return m_timedOut; }
    uint64_t finishedBlocks() const { return m_finishedBlocks; }
    void addOutput(uint64_t block, std::string text);
    std::vector<Touch> touches() const;
    /// The kernel can wait for the whole grid, but its launch does not allow that.
    bool lacksGridBarrier() const { return m_lacksGridBarrier; }
    /// Everything printed, block by block.
    std::string output() const;

    const Program& program;
    const KernelCall& call;
    const Geometry& geometry;
    const LaunchOptions& options;
    const DeviceInfo& device;
    GlobalMemory& memory;
    Observer* const observer; ///< May be null.
    const Simulator::Tracking tracking;
    const StampLayout stampLayout;
    MemoryLabel dynamicShared;
    HandOverLog handOvers;
    StripeLocks locks;
    FaultLog faults;
    ChildLaunches children;
    std::map<const MemoryLabel*, Footprint> footprints; ///< Trials only, which run on one core.
    uint64_t trialAccesses = 0;
    std::atomic<uint64_t> printedBytes = 0;
    std::atomic<bool> hasRunOutOfHeap = false;
    std::atomic<bool> hasOverflowedHalf = false;

private:
    class Runner;
    void chooseOrder();
    std::vector<Allocation*> reachableAllocations() const;

    const ProgressHandler& m_progress;
    Stopwatch m_stopwatch;
    std::vector<uint64_t> m_parameterAddresses;
    uint64_t m_workspace = 0;
    bool m_lacksGridBarrier = false;
    std::vector<Allocation*> m_reachable;
    BlockOrder m_order;
    uint64_t m_cores = 1;
    uint64_t m_mostResident = 0;
    std::atomic<bool> m_stopped = false;
    std::atomic<bool> m_timedOut = false;
    std::atomic<double> m_firstFaultMs = 0;
    alignas(64) std::atomic<uint64_t> m_nextChunk = 0;
    std::atomic<uint64_t> m_finishedBlocks = 0;
    std::atomic<uint64_t> m_residentBlocks = 0;
    std::atomic<double> m_latestFinishMs = 0;
    std::atomic<double> m_latestProgressMs = 0;
    std::mutex m_mutex;
    std::map<uint64_t, std::string> m_output;
};
} // namespace wb::sim
