#include "core/program/Recorder.h"

namespace wb::program {
namespace {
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
} // namespace

void Recorder::offer(Device& device, const Memory& memory, const KernelCall& call, std::span<const Use> uses,
                     const Location& location) {
    uint64_t bytes = 0;
    for (const Use& use : uses)
        bytes += use.block->bytes;
    const auto isSame = [&](const RecordedLaunch& known) {
        return known.location == location && known.launch.call.symbol == call.symbol;
    };
    if (m_bytes + bytes > limits::recordedLaunchBytes || m_buffers + uses.size() > limits::buffersPerLaunch ||
        std::ranges::any_of(m_launches, isSame))
        return;
    BoundCall recorded{call, {}};
    for (const Use& use : uses) {
        const Result<Buffer> buffer = copyOf(device, memory, *use.block);
        if (!buffer || (use.symbol.empty() && use.block->isVariable)) // the simulator would see two separate memories
            return;
        recorded.bindings.push_back(
            {*buffer, use.parameter, use.offset, use.symbol, true, use.block->index + uint64_t(1)});
        if (use.symbol.empty()) {
            std::byte* pointer = recorded.call.parameters[use.parameter].data() + use.offset;
            const uint64_t skipped = loadAs<DeviceAddress>(pointer) - use.block->address;
            std::memcpy(pointer, &skipped, sizeof skipped);
        }
    }
    m_bytes += bytes;
    m_buffers += uses.size();
    m_launches.push_back({std::move(recorded), location});
}
} // namespace wb::program
