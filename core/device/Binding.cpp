#include "core/device/Binding.h"

#include <cstring>
#include <map>

namespace wb {
namespace {
struct Move {
    uint64_t bytes = 0;
    DeviceAddress to = 0;
};

void redirect(std::span<std::byte> bytes, const std::map<DeviceAddress, Move>& moves) {
    const auto& [highest, last] = *moves.rbegin();
    forEachPointer(bytes, moves.begin()->first, highest + last.bytes, [&](std::byte* pointer) {
        const auto former = loadAs<DeviceAddress>(pointer);
        const auto& [from, move] = *std::prev(moves.upper_bound(former));
        if (const DeviceAddress present = move.to + (former - from); former - from <= move.bytes)
            std::memcpy(pointer, &present, sizeof present);
    });
}
} // namespace

Result<> bindBuffers(BoundCall& launch, Device& device) {
    std::map<DeviceAddress, Move> moves;
    for (const Binding& binding : launch.bindings) {
        const bool isVariable = !binding.symbol.empty();
        if (isVariable && binding.formerAddress == 0)
            continue;
        WB_TRY(address, isVariable        ? device.addressOf(binding.symbol)
                        : binding.texture ? device.placeTexture(binding.buffer, *binding.texture)
                                          : device.place(binding.buffer, binding.inputId));
        if (binding.formerAddress != 0)
            moves[binding.formerAddress] = {binding.buffer.bytes.size(), address};
        else
            std::memcpy(launch.call.parameters[binding.parameter].data() + binding.offset, &address, sizeof address);
    }
    // Only the simulator gets such copies, and it uses a buffer in place, so they can still be changed.
    if (!moves.empty()) {
        for (std::vector<std::byte>& parameter : launch.call.parameters)
            redirect(parameter, moves);
        for (const Binding& binding : launch.bindings)
            if (binding.mayHoldPointers)
                redirect(binding.buffer.bytes.span(), moves);
    }
    for (const Binding& binding : launch.bindings)
        if (!binding.symbol.empty())
            WB_CHECK(device.placeVariable(binding.symbol, binding.buffer, binding.overwrites));
    return {};
}
} // namespace wb
