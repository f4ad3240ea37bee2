#include "core/program/Memory.h"

namespace wb::program {
namespace {
constexpr uint64_t launchesKeptInFull = 256;
constexpr uint64_t mostBytesRead = 4 * Timeline::arenaBytes; // reading back costs time even when nothing has changed
} // namespace

std::string Memory::uniqueName(const std::string& wanted) {
    const int count = ++m_nameCounts[wanted];
    return count == 1 ? wanted : fmt::format("{}#{}", wanted, count);
}

Block& Memory::add(Block block, std::string name, const std::optional<ElementType>& type) {
    block.index = uint32_t(timeline.allocations.size());
    block.hasType = type.has_value();
    timeline.allocations.push_back(
        {std::move(name), type.value_or(ElementType::of(Scalar::U8)), block.bytes, 0, block.address});
    // A GPU hands out freed addresses again.
    if (Block* overlapped = find(reinterpret_cast<void*>(block.address)); overlapped && overlapped->freedAt)
        m_blocks.erase(overlapped->address);
    m_blocks.erase(m_blocks.lower_bound(block.address), m_blocks.lower_bound(block.address + block.bytes));
    m_maybeLive.insert(block.address);
    return m_blocks[block.address] = block;
}

Block* Memory::find(const void* pointer) {
    const auto address = reinterpret_cast<DeviceAddress>(pointer);
    const auto after = m_blocks.upper_bound(address);
    Block* block = after != m_blocks.begin() ? &std::prev(after)->second : nullptr;
    return block && address - block->address <= block->bytes ? block : nullptr;
}

std::vector<Block*> Memory::live() {
    std::vector<Block*> blocks;
    std::erase_if(m_maybeLive, [&](DeviceAddress address) {
        const auto found = m_blocks.find(address);
        const bool isLive = found != m_blocks.end() && !found->second.freedAt;
        if (isLive)
            blocks.push_back(&found->second);
        return !isLive;
    });
    return blocks;
}

void Memory::learnType(Block& block, const ElementType& type) {
    if (!std::exchange(block.hasType, true))
        timeline.allocations[block.index].type = type;
}

// A long loop is kept ever more sparsely: launches 512, 1024 and so on.
bool Memory::keepsThisStep() const {
    return m_keepsEveryStep && m_bytesRead < mostBytesRead &&
           (timeline.launches < launchesKeptInFull || std::has_single_bit(timeline.launches));
}

Timeline::Change Memory::snapshot(Block& block, bool isLast) {
    if (block.isSnapshotCurrent && block.residence == Residence::Device) // the host can change the other kinds unseen
        return {block.index, block.snapshot};
    // Half of the arena is held back for the last contents, which matter most.
    const uint64_t room = (isLast ? m_arena.size() : m_arena.size() / 2) -
                          std::min(m_arenaUsed, isLast ? m_arena.size() : m_arena.size() / 2);
    if (!m_arena || block.bytes > room || !(isLast || keepsThisStep()) || m_device.isLost())
        return {block.index, Timeline::notKept};
    const std::span<std::byte> place = m_arena.span().subspan(m_arenaUsed, block.bytes);
    m_bytesRead += block.bytes;
    if (!m_device.read(block.address, place))
        return {block.index, Timeline::notKept};
    if (block.snapshot == Timeline::notKept ||
        std::memcmp(m_arena.data() + block.snapshot, place.data(), place.size()) != 0)
        block.snapshot = std::exchange(m_arenaUsed, (m_arenaUsed + block.bytes + 15) / 16 * 16);
    block.isSnapshotCurrent = true;
    return {block.index, block.snapshot};
}

void Memory::record(Timeline::Step step) {
    if (step.kind == Timeline::Step::Kind::End)
        step.changes.insert(step.changes.begin(), m_lateChanges.begin(), m_lateChanges.end());
    if (step.kind == Timeline::Step::Kind::End ||
        timeline.steps.size() < (m_keepsEveryStep ? Timeline::mostSteps : Timeline::mostSteps / 25))
        timeline.steps.push_back(std::move(step));
    else if (step.kind == Timeline::Step::Kind::Free && m_lateChanges.size() < Timeline::mostSteps)
        m_lateChanges.push_back(step.changes[0]);
}
} // namespace wb::program
