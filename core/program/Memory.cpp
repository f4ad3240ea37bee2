#include "core/program/Memory.h"

#include "core/device/Binding.h"

namespace wb::program {
namespace {
constexpr uint64_t launchesKeptInFull = 256;
constexpr uint64_t stepsKeptFromOneSiteOnGpu = 16;            // each makes the GPU wait
constexpr uint64_t mostBytesRead = 4 * limits::snapshotBytes; // reading back costs time even when nothing has changed
} // namespace

std::string Memory::uniqueName(const std::string& wanted) {
    const int count = ++m_nameCounts[wanted];
    return count == 1 ? wanted : fmt::format("{}#{}", wanted, count);
}

Block& Memory::add(Block block, std::string name, const std::optional<ElementType>& type) {
    block.index = uint32_t(timeline.allocations.size());
    block.hasType = type.has_value();
    if (block.residence == Residence::Device && !block.isVariable && !block.isRegistered)
        block.isUnwrittenAt = timeline.launches;
    timeline.allocations.push_back({.name = std::move(name),
                                    .type = type.value_or(ElementType::of(Scalar::U8)),
                                    .bytes = block.bytes,
                                    .address = block.address});
    // A GPU hands out freed addresses again.
    if (const Block* overlapped = find(block.address); overlapped && overlapped->freedAt)
        m_blocks.erase(overlapped->address);
    m_blocks.erase(m_blocks.lower_bound(block.address), m_blocks.lower_bound(block.address + block.bytes));
    m_maybeLive.insert(block.address);
    return m_blocks[block.address] = block;
}

Block* Memory::find(const void* pointer, uint64_t slack) {
    const auto address = reinterpret_cast<DeviceAddress>(pointer);
    const auto after = m_blocks.upper_bound(address);
    Block* block = after != m_blocks.begin() ? &std::prev(after)->second : nullptr;
    return block && address - block->address <= block->bytes + slack ? block : nullptr;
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

bool Memory::keepsStepFrom(const Site& site) {
    if (m_request.snapshots != Snapshots::EveryStep || m_bytesRead >= mostBytesRead || !listsMoreSteps())
        return false;
    if (!m_request.device.isGpu())
        return timeline.launches < launchesKeptInFull || std::has_single_bit(timeline.launches);
    const uint64_t count = ++m_stepCounts[&site];
    return count <= stepsKeptFromOneSiteOnGpu || std::has_single_bit(count);
}

Snapshot Memory::snapshot(Block& block, Purpose purpose) {
    Snapshot result{.allocation = block.index,
                    .isUnwritten = seesEveryWrite && block.isUnwrittenAt == timeline.launches};
    if (purpose == Purpose::Last && m_request.snapshots == Snapshots::None)
        return result;
    // The host can change the other kinds unseen.
    if (seesEveryWrite && block.snapshotIsCurrentAt == timeline.launches && block.residence == Residence::Device &&
        !block.isRegistered) {
        result.offset = block.snapshot;
        return result;
    }
    // Half of the arena is held back for the last contents, which matter most.
    const SharedBytes& arena = m_request.arena;
    if (purpose == Purpose::Last ? m_arenaUsed + block.bytes > arena.size() : !hasRoomFor(block.bytes))
        return result;
    const std::span<std::byte> place = arena.span().subspan(m_arenaUsed, block.bytes);
    const bool needsNoReading = result.isUnwritten && purpose == Purpose::Checking;
    m_bytesRead += needsNoReading ? 0 : block.bytes;
    if (!needsNoReading && !m_reader(block.address, place))
        return result;
    if (block.snapshot == Snapshot::notKept ||
        std::memcmp(arena.data() + block.snapshot, place.data(), place.size()) != 0)
        block.snapshot = std::exchange(m_arenaUsed, (m_arenaUsed + block.bytes + 15) / 16 * 16);
    block.snapshotIsCurrentAt = timeline.launches;
    result.offset = block.snapshot;
    return result;
}

std::vector<Block*> Memory::reachedFrom(std::span<std::byte> bytes) {
    std::vector<Block*> blocks;
    if (m_blocks.empty())
        return blocks;
    const Block& last = m_blocks.rbegin()->second;
    forEachPointer(bytes, m_blocks.begin()->first, last.address + last.bytes, [&](const std::byte* pointer) {
        if (Block* block = find(loadAs<const void*>(pointer));
            block && !block->freedAt && (blocks.empty() || blocks.back() != block))
            blocks.push_back(block);
    });
    return blocks;
}

std::vector<Block*> Memory::reachedFrom(const Block& block, const Snapshot& contents) {
    const bool mayHoldPointers = !block.hasType || std::ranges::count(timeline.allocations[block.index].type.fields,
                                                                      Scalar::U64, &Field::scalar) > 0;
    if (!mayHoldPointers || contents.isUnwritten || contents.offset == Snapshot::notKept)
        return {};
    return reachedFrom(m_request.arena.span().subspan(contents.offset, block.bytes));
}

bool Memory::listsMoreSteps() const {
    return timeline.steps.size() <
           (m_request.snapshots == Snapshots::EveryStep ? Timeline::mostSteps : Timeline::mostSteps / 25);
}

void Memory::record(Timeline::Step step, const std::vector<Block*>& changed, bool isKept) {
    using Kind = Timeline::Step::Kind;
    if (step.kind == Kind::End)
        step.changes.insert(step.changes.begin(), m_lateChanges.begin(), m_lateChanges.end());
    if (step.kind != Kind::End && !step.launch.isForChecking && !listsMoreSteps()) {
        if (step.kind == Kind::Free && m_lateChanges.size() < Timeline::mostSteps)
            m_lateChanges.push_back(step.changes[0]);
        return;
    }
    for (const Block* block : changed)
        step.changes.push_back({.allocation = block->index});
    timeline.steps.push_back(std::move(step));
    if (!isKept)
        return;
    m_unsettled = changed;
    m_unsettledStep = timeline.steps.size() - 1;
    if (!m_request.device.isGpu())
        settle();
}

void Memory::settle() {
    for (size_t index = 0; Block * block : std::exchange(m_unsettled, {}))
        timeline.steps[m_unsettledStep].changes[index++] = snapshot(*block, Purpose::Step);
}
} // namespace wb::program
