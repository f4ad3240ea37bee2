#include "core/sim/ops/Textures.h"

#include "core/sim/ops/Sampling.h"
#include "core/sim/ops/Transfer.h"

namespace wb::sim {
namespace {
constexpr size_t firstCoordinate = 2;
constexpr size_t firstFurtherInput = 5;

template <typename T>
T inputOf(const Op& op, const Warp& warp, size_t index, uint32_t lane) {
    return warp.lanes<T>(op.step->inputs[index])[lane];
}

Vector3 vectorAt(const Op& op, const Warp& warp, size_t first, uint32_t lane) {
    return {inputOf<float>(op, warp, first, lane), inputOf<float>(op, warp, first + 1, lane),
            inputOf<float>(op, warp, first + 2, lane)};
}

/// Each lane may have a handle of its own. One that is no handle is reported.
template <typename Visitor>
void forEachTexture(const Op& op, Warp& warp, Visitor visit) {
    for (LaneMask rest = warp.active; rest != 0;) {
        const auto handle = inputOf<uint64_t>(op, warp, 0, firstLane(rest));
        const LaneMask lanes =
            lanesWhere(rest, [&](uint32_t lane) { return inputOf<uint64_t>(op, warp, 0, lane) == handle; });
        rest &= ~lanes;
        const Allocation* object = warp.block->grid.memory.find(handle);
        if (object && object->texture && object->address == handle)
            visit(*object->texture, lanes);
        else
            warp.report({.kind = FaultKind::BadTexture, .site = {op.step->position}, .value = handle}, lanes);
    }
}

Taps tapsOfLane(const Op& op, const Warp& warp, const Texture& texture, uint32_t lane) {
    const auto mode = std::bit_cast<TextureMode>(op.immediate);
    const auto layer = inputOf<uint32_t>(op, warp, 1, lane);
    if (mode.hasIntegerCoordinates) { // linear memory is not filtered, and is zero outside
        const auto index = inputOf<uint32_t>(op, warp, firstCoordinate, lane);
        const TextureLevel& level = texture.levels[0];
        const uint64_t address = index < level.extents[0] ? level.address + uint64_t(index) * texture.texelBytes() : 0;
        return {.items = {Tap{.address = address, .weight = 1}}, .count = 1};
    }
    float level = 0;
    if (mode.level == TextureMode::Level::Given)
        level = inputOf<float>(op, warp, firstFurtherInput, lane);
    else if (mode.level == TextureMode::Level::FromGradients)
        level = levelFromGradients(texture, mode.geometry, vectorAt(op, warp, firstFurtherInput, lane),
                                   vectorAt(op, warp, firstFurtherInput + 3, lane));
    return tapsAt(texture, mode.geometry, layer, vectorAt(op, warp, firstCoordinate, lane), level, mode.gathers);
}

void fetch(const Op& op, Warp& warp, const Texture& texture, LaneMask lanes, LaneArray<Texel>& results) {
    constexpr std::array<size_t, 4> gatheredPlaces{3, 2, 0, 1};
    const auto mode = std::bit_cast<TextureMode>(op.immediate);
    LaneArray<Taps> taps;
    uint32_t mostTaps = 0;
    for (const uint32_t lane : Lanes{lanes}) {
        taps[lane] = tapsOfLane(op, warp, texture, lane);
        mostTaps = std::max(mostTaps, taps[lane].count);
    }
    LaneArray<std::array<double, 4>> sums{};
    for (uint32_t index = 0; index < mostTaps; ++index) {
        const LaneMask taking = lanesWhere(lanes, [&](uint32_t lane) {
            return index < taps[lane].count && (mode.gathers || taps[lane].items[index].weight != 0);
        });
        Addresses addresses{};
        for (const uint32_t lane : Lanes{taking})
            addresses[lane] = taps[lane].items[index].address;
        std::array<std::byte, sizeof(Texel) * warpSize> packed{};
        readLanes(op, warp, addresses, lanesWhere(taking, [&](uint32_t lane) { return addresses[lane] != 0; }),
                  texture.texelBytes(), packed.data());
        for (const uint32_t lane : Lanes{taking}) {
            const Texel texel =
                decodeTexel(texture, addresses[lane] != 0 ? &packed[size_t(lane) * texture.texelBytes()] : nullptr);
            if (mode.gathers) {
                results[lane][gatheredPlaces[index]] = texel[mode.gatheredChannel];
            } else if (taps[lane].count == 1) {
                results[lane] = texel;
            } else {
                for (size_t channel = 0; channel < texel.size(); ++channel) {
                    sums[lane][channel] += taps[lane].items[index].weight * std::bit_cast<float>(texel[channel]);
                    results[lane][channel] = std::bit_cast<uint32_t>(float(sums[lane][channel]));
                }
            }
        }
    }
}

// Its x counts bytes. Returns 0 for a place outside that is not clamped.
uint64_t surfaceAddress(const Op& op, const Warp& warp, const TextureLevel& level, uint32_t rowBytes, uint32_t lane) {
    const auto mode = std::bit_cast<TextureMode>(op.immediate);
    const int64_t bytes = int64_t(mode.componentBytes) * mode.components;
    const size_t depthInput = mode.geometry == TextureGeometry::Volume ? firstCoordinate + 2 : 1;
    const std::array<int64_t, 3> wanted{inputOf<int32_t>(op, warp, firstCoordinate, lane),
                                        inputOf<int32_t>(op, warp, firstCoordinate + 1, lane),
                                        inputOf<int32_t>(op, warp, depthInput, lane)};
    const std::array<int64_t, 3> last{std::max<int64_t>(rowBytes - bytes, 0) / bytes * bytes, level.extents[1] - 1,
                                      level.extents[2] - 1};
    std::array<int64_t, 3> place{};
    for (size_t axis = 0; axis < 3; ++axis)
        place[axis] = std::clamp<int64_t>(wanted[axis], 0, last[axis]);
    if (place != wanted && mode.outside == TextureMode::Outside::Trap)
        warp.report(
            {.kind = FaultKind::OutsideSurface,
             .site = {op.step->position, op.access},
             .text = fmt::format("byte {} of row {} in slice {} of a surface that has {} bytes × {} rows × {}",
                                 wanted[0], wanted[1], wanted[2], rowBytes, level.extents[1], level.extents[2])},
            laneBit(lane));
    if (place != wanted && mode.outside != TextureMode::Outside::Clamp)
        return 0;
    return level.address + uint64_t(place[2] * level.extents[1] + place[1]) * level.pitch + uint64_t(place[0]);
}
} // namespace

const Op* runTextureFetch(const Op& op, Warp& warp) {
    LaneArray<Texel> results{};
    forEachTexture(op, warp, [&](const Texture& texture, LaneMask lanes) { fetch(op, warp, texture, lanes, results); });
    for (size_t channel = 0; channel < op.step->outputs.size(); ++channel)
        for (const uint32_t lane : Lanes{warp.active})
            warp.lanes<uint32_t>(op.step->outputs[channel])[lane] = results[lane][channel];
    return &op + 1;
}

const Op* runSurfaceAccess(const Op& op, Warp& warp) {
    const auto mode = std::bit_cast<TextureMode>(op.immediate);
    const uint32_t bytes = uint32_t(mode.componentBytes) * mode.components;
    const size_t laneBytes = mode.componentBytes == 8 ? 8 : 4;
    std::array<std::byte, size_t(32) * warpSize> packed{};
    const auto forEachComponent = [&](std::span<const Register> registers, auto move) {
        for (size_t component = 0; component < registers.size(); ++component)
            for (const uint32_t lane : Lanes{warp.active})
                move(warp.registers + registers[component] + lane * laneBytes,
                     &packed[size_t(lane) * bytes + component * mode.componentBytes]);
    };
    forEachComponent(std::span(op.step->inputs).subspan(firstFurtherInput),
                     [&](const std::byte* lane, std::byte* memory) { std::memcpy(memory, lane, mode.componentBytes); });
    forEachTexture(op, warp, [&](const Texture& surface, LaneMask lanes) {
        const TextureLevel& level = surface.levels[0];
        Addresses addresses{};
        for (const uint32_t lane : Lanes{lanes})
            addresses[lane] = surfaceAddress(op, warp, level, level.extents[0] * surface.texelBytes(), lane);
        const LaneMask inside = lanesWhere(lanes, [&](uint32_t lane) { return addresses[lane] != 0; });
        if (writes(op.access))
            writeLanes(op, warp, addresses, inside, bytes, packed.data());
        else
            readLanes(op, warp, addresses, inside, bytes, packed.data());
    });
    forEachComponent(op.step->outputs, [&](std::byte* lane, const std::byte* memory) {
        std::memset(lane, 0, laneBytes);
        std::memcpy(lane, memory, mode.componentBytes);
    });
    return &op + 1;
}
} // namespace wb::sim
