#include "core/program/Recorder.h"

namespace wb::program {
namespace {
constexpr size_t mostFromOnePlace = 16;
constexpr ptrdiff_t mostWithOneGeometry = 4;

Result<Buffer> copyOf(Device& device, const Memory& memory, const Block& block) {
    const Timeline::Allocation& known = memory.timeline.allocations[block.index];
    const ElementType type = block.bytes % known.type.bytes == 0 ? known.type : ElementType::of(Scalar::U8);
    WB_TRY(buffer, Buffer::create(known.name, type, {block.bytes / type.bytes}));
    if (block.isUntouched && block.residence == Residence::Device && !block.isVariable)
        return SharedBytes::create(buffer.count()).map([&](const SharedBytes& written) {
            buffer.written = written;
            return buffer;
        });
    buffer.bytes.prefault();
    return device.read(block.address, buffer.bytes.span()).map([&] { return buffer; });
}

/// The blocks that a launch can reach, in the order in which they come to light.
class Reach {
public:
    explicit Reach(Memory& memory) : m_memory(memory) {
        if (const std::vector<Block*> live = memory.live(); !live.empty()) {
            m_lowest = live.front()->address;
            m_highest = live.back()->address + live.back()->bytes;
        }
    }

    void add(const Block* block) {
        if (block && !block->freedAt && m_known.insert(block).second)
            blocks.push_back(block);
    }

    void addPointersIn(std::span<std::byte> bytes) {
        forEachPointer(bytes, m_lowest, m_highest,
                       [&](const std::byte* pointer) { add(m_memory.find(loadAs<const void*>(pointer))); });
    }

    std::vector<const Block*> blocks;

private:
    Memory& m_memory;
    std::set<const Block*> m_known;
    DeviceAddress m_lowest = 0;
    DeviceAddress m_highest = 0;
};
} // namespace

bool Recorder::Room::take(const Block& block) {
    if (block.bytes > bytes || buffers == 0)
        return false;
    bytes -= block.bytes;
    --buffers;
    return true;
}

bool Recorder::wants(const KernelCall& call, const Location& location) const {
    const auto earlier = m_offered.find({location, call.symbol});
    if (earlier == m_offered.end())
        return true;
    const auto hasSameGeometry = [&](const KernelCall& other) { return other.geometry == call.geometry; };
    const auto isSame = [&](const KernelCall& other) {
        return hasSameGeometry(other) && other.parameters == call.parameters;
    };
    return earlier->second.size() < mostFromOnePlace && std::ranges::none_of(earlier->second, isSame) &&
           std::ranges::count_if(earlier->second, hasSameGeometry) < mostWithOneGeometry;
}

void Recorder::offer(Device& device, Memory& memory, const KernelCall& call,
                     const std::map<std::string, const Block*>& variables, const Location& location) {
    std::vector<KernelCall>& offered = m_offered[{location, call.symbol}];
    const bool isRepeat = !offered.empty();
    offered.push_back(call);

    BoundCall recorded{call, {}};
    Reach reach(memory);
    for (std::vector<std::byte>& parameter : recorded.call.parameters)
        reach.addPointersIn(parameter);
    for (const auto& [symbol, block] : variables)
        reach.add(block);
    Room room = m_room;
    Room roomForRepeats = m_roomForRepeats;
    for (size_t taken = 0; recorded.bindings.size() < reach.blocks.size();) {
        for (; taken < reach.blocks.size(); ++taken) // nothing more is copied once it is clear that it will not fit
            if (!room.take(*reach.blocks[taken]) || (isRepeat && !roomForRepeats.take(*reach.blocks[taken])))
                return;
        const Block* block = reach.blocks[recorded.bindings.size()];
        const Result<Buffer> buffer = copyOf(device, memory, *block);
        if (!buffer)
            return;
        if (!buffer->written)
            reach.addPointersIn(buffer->bytes.span());
        const auto variable = std::ranges::find(variables, block, [](const auto& entry) { return entry.second; });
        recorded.bindings.push_back({.buffer = *buffer,
                                     .symbol = variable != variables.end() ? variable->first : "",
                                     .formerAddress = block->address,
                                     .mayHoldPointers = !buffer->written});
    }
    m_room = room;
    m_roomForRepeats = roomForRepeats;
    m_launches.push_back({std::move(recorded), location});
}
} // namespace wb::program
