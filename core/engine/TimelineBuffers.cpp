// The side of a Timeline that the window's process needs: turning its snapshots into buffers.
#include "core/program/Timeline.h"

namespace wb {
std::optional<Buffer> Timeline::bufferOf(const Change& change, const SharedBytes& arena, uint64_t skippedBytes) const {
    const Allocation& allocation = allocations.at(change.allocation);
    if (change.offset > arena.size() || allocation.bytes > arena.size() - change.offset ||
        skippedBytes > allocation.bytes)
        return std::nullopt;
    const uint64_t count = (allocation.bytes - skippedBytes) / allocation.type.bytes;
    const uint64_t perRow = skippedBytes == 0 && allocation.pitch % allocation.type.bytes == 0
                                ? allocation.pitch / allocation.type.bytes
                                : 0;
    return Buffer{allocation.name,
                  allocation.type,
                  perRow > 0 ? Shape{count / perRow, perRow} : Shape{count},
                  arena.slice(change.offset + skippedBytes, count * allocation.type.bytes),
                  {}};
}

std::vector<Buffer> Timeline::buffersAfter(size_t step, const SharedBytes& arena) const {
    std::map<uint32_t, std::optional<Change>> latest; // nothing for an allocation that nothing has written yet
    const bool isEnd = steps.at(step).kind == Step::Kind::End;
    for (const Step& earlier : std::span(steps).first(step + 1))
        for (const Change& change : earlier.changes) {
            if (earlier.kind == Step::Kind::Free && !isEnd)
                latest.erase(change.allocation);
            else
                latest[change.allocation] = earlier.kind == Step::Kind::Allocate ? std::nullopt : std::optional(change);
        }
    constexpr size_t mostShown = 64;
    std::vector<Buffer> buffers;
    for (const auto& [index, change] : latest) {
        auto buffer = bufferOf(change.value_or(Change{index, 0}), arena);
        if (!buffer || buffers.size() == mostShown)
            continue;
        if (!change)
            buffer->written = SharedBytes::create(buffer->count()).value_or(SharedBytes());
        buffers.push_back(*buffer);
    }
    return buffers;
}
} // namespace wb
