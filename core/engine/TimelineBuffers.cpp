// The side of a Timeline that the window's process needs: turning its snapshots into buffers.
#include "core/program/Timeline.h"

#include "core/support/Text.h"

#include <cmath>

namespace wb {
namespace {
// A launch in two dimensions tells how wide its buffers are: by two of its numbers, or by the extent of its threads.
uint64_t widthInLaunch(const CapturedLaunch& launch, uint64_t count) {
    const Geometry& geometry = launch.call.geometry;
    const uint64_t across = uint64_t(geometry.grid.x) * geometry.block.x;
    std::vector<uint64_t> extents;
    for (const CapturedLaunch::Input& input : launch.inputs)
        if (const uint64_t number = parseNumber<uint64_t>(input.value).value_or(0); number > 1)
            extents.push_back(number);
    extents.insert(extents.end(), {uint64_t(std::sqrt(count)), across, uint64_t(geometry.grid.y) * geometry.block.y});
    std::ranges::stable_sort(extents, {}, [&](uint64_t width) { // the grid was likely cut to fit the width
        return width <= across ? std::min<uint64_t>(across - width, geometry.block.x) : geometry.block.x;
    });
    for (const uint64_t width : extents)
        if (width > 1 && count % width == 0 && std::ranges::count(extents, count / width) > 0)
            return width;
    return 0;
}

uint64_t likelyWidth(std::span<const Timeline::Step> steps, uint32_t allocation, uint64_t count) {
    for (const Timeline::Step& step : steps)
        if (step.launch.call.geometry.grid.y * step.launch.call.geometry.block.y > 1 &&
            std::ranges::any_of(step.launch.inputs, [&](const CapturedLaunch::Input& input) {
                return input.contents && input.contents->allocation == allocation;
            }))
            return widthInLaunch(step.launch, count);
    return 0;
}
} // namespace
std::optional<Buffer> Timeline::bufferOf(const Snapshot& change, const SharedBytes& arena,
                                         uint64_t skippedBytes) const {
    const Allocation& allocation = allocations.at(change.allocation);
    if (change.offset > arena.size() || allocation.bytes > arena.size() - change.offset ||
        skippedBytes > allocation.bytes)
        return std::nullopt;
    const uint64_t count = (allocation.bytes - skippedBytes) / allocation.type.bytes;
    const uint64_t perRow = skippedBytes != 0 || allocation.pitch % allocation.type.bytes != 0 ? 0
                            : allocation.pitch != 0 ? allocation.pitch / allocation.type.bytes
                                                    : likelyWidth(steps, change.allocation, count);
    return Buffer{allocation.name,
                  allocation.type,
                  perRow > 0 ? Shape{count / perRow, perRow} : Shape{count},
                  arena.slice(change.offset + skippedBytes, count * allocation.type.bytes),
                  {}};
}

std::vector<Buffer> Timeline::buffersAfter(size_t step, const SharedBytes& arena) const {
    std::map<uint32_t, std::optional<Snapshot>> latest; // nothing for an allocation that nothing has written yet
    const bool isEnd = steps.at(step).kind == Step::Kind::End;
    for (const Step& earlier : std::span(steps).first(step + 1))
        for (const Snapshot& change : earlier.changes) {
            if (earlier.kind == Step::Kind::Free && !isEnd)
                latest.erase(change.allocation);
            else
                latest[change.allocation] = earlier.kind == Step::Kind::Allocate ? std::nullopt : std::optional(change);
        }
    constexpr size_t mostShown = 64;
    std::vector<Buffer> buffers;
    for (const auto& [index, change] : latest) {
        auto buffer = bufferOf(change.value_or(Snapshot{index, 0}), arena);
        if (!buffer || buffers.size() == mostShown)
            continue;
        if (!change)
            buffer->written = SharedBytes::create(buffer->count()).value_or(SharedBytes());
        buffers.push_back(*buffer);
    }
    return buffers;
}
} // namespace wb
