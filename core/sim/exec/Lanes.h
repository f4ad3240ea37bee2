#pragma once
#include "core/device/DeviceInfo.h"

#include <bit>

namespace wb::sim {
using LaneMask = uint32_t;
constexpr LaneMask allLanes = 0xffffffff;

template <typename T>
struct alignas(64) LaneArray : std::array<T, warpSize> {};

constexpr LaneMask laneBit(uint32_t lane) {
    return LaneMask(1) << lane;
}

constexpr uint32_t firstLane(LaneMask lanes) {
    return uint32_t(std::countr_zero(lanes));
}

/// for (uint32_t lane : Lanes{mask})
struct Lanes {
    LaneMask rest = 0;

    Lanes begin() const { return *this; }
    static Lanes end() { return {}; }
    uint32_t operator*() const { return firstLane(rest); }
    void operator++() { rest &= rest - 1; }
    bool operator==(const Lanes&) const = default;
};

template <typename Predicate>
LaneMask lanesWhere(LaneMask among, Predicate holds) {
    LaneMask lanes = 0;
    for (const uint32_t lane : Lanes{among})
        lanes |= holds(lane) ? laneBit(lane) : 0;
    return lanes;
}
} // namespace wb::sim
