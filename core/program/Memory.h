#pragma once
#include "core/program/ProgramJob.h"

#include <set>

namespace wb::program {
/// One allocation of the program's, or one of its device variables.
struct Block {
    DeviceAddress address = 0;
    uint64_t bytes = 0;
    Residence residence = Residence::Device;
    bool isVariable = false;
    uint32_t index = 0; ///< In Timeline::allocations.
    bool hasType = false;
    std::optional<Location> freedAt;
    uint64_t snapshot = Timeline::notKept; ///< Its latest in the arena.
    bool isSnapshotCurrent = false;
    bool isUntouched = true; ///< Nothing can have written it yet.
};

/// Knows every block, also the freed ones, and writes the timeline.
class Memory {
public:
    Memory(Device& device, SharedBytes arena, bool keepsEveryStep)
        : m_device(device), m_arena(std::move(arena)), m_keepsEveryStep(keepsEveryStep) {}

    Block& add(Block block, std::string name, const std::optional<ElementType>& type);
    /// The block that an address lies in, or just behind. A live one beats a freed one.
    Block* find(const void* pointer);
    std::vector<Block*> live();
    const std::string& nameOf(const Block& block) const { return timeline.allocations[block.index].name; }
    std::string uniqueName(const std::string& wanted);
    /// A kernel's parameter tells the type of a block that has none yet.
    void learnType(Block& block, const ElementType& type);

    /// The block's present contents, if there is room and, unless `isLast`, time to keep them.
    Timeline::Change snapshot(Block& block, bool isLast = false);
    void record(Timeline::Step step);

    Timeline timeline;

private:
    bool keepsThisStep() const;

    Device& m_device;
    SharedBytes m_arena;
    bool m_keepsEveryStep;
    uint64_t m_arenaUsed = 0;
    uint64_t m_bytesRead = 0;
    std::map<DeviceAddress, Block> m_blocks;
    std::set<DeviceAddress> m_maybeLive; ///< So that a loop of allocations does not slow every launch down.
    std::map<std::string, int> m_nameCounts;
    std::vector<Timeline::Change> m_lateChanges; ///< Of blocks that were freed after the last step that is listed.
};
} // namespace wb::program
