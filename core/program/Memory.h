#pragma once
#include "core/program/ProgramJob.h"
#include "core/program/Sites.h"
#include "core/sim/Simulator.h"

#include <set>

namespace wb::program {
/// One allocation of the program's, or one of its device variables.
struct Block {
    DeviceAddress address = 0;
    uint64_t bytes = 0;
    Residence residence = Residence::Device;
    bool isVariable = false;
    bool isGuarded = false;    ///< On a GPU, it lies between guard zones.
    bool isRegistered = false; ///< It stands for memory of the host's own.
    bool isOfGraph = false;    ///< The next launch of its graph brings it back, so it is never freed.
    bool hasType = false;
    uint32_t index = 0; ///< In Timeline::allocations.
    std::optional<Location> freedAt;
    const Site* latestLaunch = nullptr; ///< That was given it,
    uint64_t latestThreads = 0;         ///< and its threads.
    uint64_t snapshot = Snapshot::notKept;
    /// These two hold while the count of launches is still this.
    std::optional<uint64_t> snapshotIsCurrentAt;
    std::optional<uint64_t> isUnwrittenAt;
};

/// Knows every block, also the freed ones, and writes the timeline.
class Memory {
public:
    /// Reads device memory, and returns whether it could.
    using Reader = std::function<bool(DeviceAddress, std::span<std::byte>)>;
    enum class Purpose { Step, Checking, Last };

    Memory(const ProgramRequest& request, Reader reader) : m_request(request), m_reader(std::move(reader)) {}

    Block& add(Block block, std::string name, const std::optional<ElementType>& type);
    /// The block that an address lies in, or at most `slack` bytes behind. A live one beats a freed one.
    Block* find(const void* pointer, uint64_t slack = 0);
    Block* find(DeviceAddress address) { return find(reinterpret_cast<const void*>(address)); }
    std::vector<Block*> live();
    const std::string& nameOf(const Block& block) const { return timeline.allocations[block.index].name; }
    std::string uniqueName(const std::string& wanted);
    /// A kernel's parameter tells the type of a block that has none yet.
    void learnType(Block& block, const ElementType& type);
    static void markChanged(Block& block) { block.snapshotIsCurrentAt = block.isUnwrittenAt = std::nullopt; }

    /// Whether the contents at this step from this site are wanted. A long loop is kept ever more sparsely.
    bool keepsStepFrom(const Site& site);
    bool hasRoomFor(uint64_t bytes) const { return m_arenaUsed + bytes <= m_request.arena.size() / 2; }
    /// The block's present contents, if there is room for them.
    Snapshot snapshot(Block& block, Purpose purpose);
    /// The live blocks that the pointers in a snapshot lead to.
    std::vector<Block*> reachedFrom(const Block& block, const Snapshot& contents);
    std::vector<Block*> reachedFrom(std::span<std::byte> bytes);

    bool listsMoreSteps() const;
    /// With `isKept`, the step gets the contents of `changed`. On a GPU that waits for settle(), so that the program
    /// itself can go on meanwhile.
    void record(Timeline::Step step, const std::vector<Block*>& changed = {}, bool isKept = false);
    /// Call before anything else changes device memory.
    void settle();

    Timeline timeline;
    bool seesEveryWrite = true; ///< Not so if NVIDIA's libraries or graphs are at work.

private:
    const ProgramRequest& m_request;
    Reader m_reader;
    uint64_t m_arenaUsed = 0;
    uint64_t m_bytesRead = 0;
    std::map<DeviceAddress, Block> m_blocks;
    std::set<DeviceAddress> m_maybeLive; ///< So that a loop of allocations does not slow every launch down.
    std::map<std::string, int> m_nameCounts;
    std::map<const Site*, uint64_t> m_stepCounts;
    std::vector<Block*> m_unsettled; ///< Of the step below.
    size_t m_unsettledStep = 0;
    std::vector<Snapshot> m_lateChanges; ///< Of blocks that were freed after the last step that is listed.
};
} // namespace wb::program
