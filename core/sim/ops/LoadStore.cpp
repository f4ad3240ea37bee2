// ld and st. A warp whose lanes all lie within one allocation is checked and moved with vector instructions.
#include "core/sim/ops/Transfer.h"

#include <optional>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/sim/ops/LoadStore.cpp"
#include <hwy/foreach_target.h>

#include "core/sim/ops/Lanewise-inl.h"

HWY_BEFORE_NAMESPACE();
namespace wb::sim::HWY_NAMESPACE {
template <typename Address>
HWY_INLINE Allocation* allocationAt(Warp& warp, Address address) {
    if (address >> 16 >> 16 == 0) {
        const size_t array = (address >> address::sharedShift) - 1;
        return array < warp.block->shared.size() ? &warp.block->shared[array] : nullptr;
    }
    return address::isLocal(address) ? warp.find(address) : warp.block->grid.memory.find(address);
}

// Fills in the offsets, unless some lane is out of bounds or misaligned. Inactive lanes get the first lane's offset.
template <typename Address>
HWY_INLINE bool resolve(Access& access, const Address* addresses, uint64_t displacement) {
    const Allocation& allocation = access.allocation;
    if (allocation.bytes < access.bytes)
        return false;
    constexpr Vectors<Address> d;
    const auto bias = Address(displacement - allocation.address);
    const auto last = hn::Set(d, Address(allocation.bytes - access.bytes));
    const auto first = hn::Set(d, Address(addresses[firstLane(access.lanes)] + bias));
    LaneArray<Address> offsets;
    auto bits = hn::Zero(d);
    auto furthest = hn::Zero(d);
#pragma GCC unroll 8
    for (size_t lane = 0; lane < warpSize; lane += hn::MaxLanes(d)) {
        const auto offset = hn::IfThenElse(maskOf<Address>(access.lanes, lane),
                                           hn::Add(hn::Load(d, addresses + lane), hn::Set(d, bias)), first);
        bits = hn::Or(bits, offset);
        furthest = hn::Max(furthest, offset);
        hn::Store(offset, d, &offsets[lane]);
    }
    if (!hn::AllFalse(d, hn::Or(hn::Gt(furthest, last),
                                hn::Ne(hn::And(bits, hn::Set(d, Address(access.bytes - 1))), hn::Zero(d)))))
        return false;
    for (uint32_t lane = 0; lane < warpSize; ++lane)
        access.offsets[lane] = uint32_t(offsets[lane]);
    if (allocation.laneStride != 0)
        for (uint32_t lane = 0; lane < warpSize; ++lane)
            access.offsets[lane] += lane * allocation.laneStride;
    return true;
}

HWY_INLINE bool isDense(const Access& access) {
    constexpr Vectors<uint32_t> d;
    const uint32_t leader = firstLane(access.lanes);
    const auto start = hn::Set(d, access.offsets[leader] - leader * access.bytes);
    LaneMask inPlace = 0;
#pragma GCC unroll 8
    for (uint32_t lane = 0; lane < warpSize; lane += hn::MaxLanes(d)) {
        const auto expected = hn::Add(start, hn::ShiftLeftSame(hn::Iota(d, lane), std::countr_zero(access.bytes)));
        inPlace |= lanesOf<uint32_t>(hn::Eq(hn::Load(d, &access.offsets[lane]), expected), lane);
    }
    const LaneMask run = access.lanes >> leader;
    return (access.lanes & ~inPlace) == 0 && (run & (run + 1)) == 0;
}

// The next blocks usually go on along the same rows, and there are more rows than the processor follows by itself.
HWY_INLINE void prefetchAhead(const void* accessed) {
    __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<uintptr_t>(accessed) + 192));
}

// The lanes of one vector often read neighbouring words, or the same one. A load and a permute beat a gather then.
HWY_INLINE void gatherWords(const Access& access, uint32_t offset, uint32_t* words) {
    constexpr Vectors<int32_t> d;
    constexpr Vectors<uint32_t> du;
    constexpr uint32_t width = hn::MaxLanes(d);
    const auto* memory = reinterpret_cast<const int32_t*>(access.allocation.data + offset);
#pragma GCC unroll 8
    for (size_t lane = 0; lane < warpSize; lane += width) {
        const auto indices = hn::ShiftRight<2>(hn::Load(du, &access.offsets[lane]));
        const uint32_t start = access.offsets[lane] / 4;
        prefetchAhead(memory + start);
        const auto within = hn::Sub(indices, hn::Set(du, start));
        const bool isWindow = hn::AllTrue(du, hn::Lt(within, hn::Set(du, width))) &&
                              uint64_t(start + width) * 4 + offset <= access.allocation.bytes;
        const auto values =
            isWindow ? hn::TableLookupLanes(hn::LoadU(d, memory + start), hn::IndicesFromVec(d, hn::BitCast(d, within)))
                     : hn::GatherIndex(d, memory, hn::BitCast(d, indices));
        hn::Store(hn::BitCast(du, values), du, words + lane);
    }
}

template <typename T>
HWY_INLINE void loadComponent(const Access& access, uint32_t component, Stored<T>* target, LaneMask keep) {
    const std::byte* memory = access.allocation.data + component * sizeof(T);
    LaneArray<Stored<T>> values;
    if (access.isDense && access.lanes == allLanes && access.bytes == sizeof(T)) {
        const auto* source = reinterpret_cast<const T*>(memory + access.offsets[0]);
        for (uint32_t lane = 0; lane < warpSize; ++lane)
            values[lane] = source[lane]; // NOLINT(bugprone-signed-char-misuse)
    } else if constexpr (sizeof(T) == 4) {
        gatherWords(access, component * sizeof(T), values.data());
    } else {
        for (uint32_t lane = 0; lane < warpSize; ++lane)
            values[lane] =
                *reinterpret_cast<const T*>(memory + access.offsets[lane]); // NOLINT(bugprone-signed-char-misuse)
    }
    commit(target, values.data(), keep);
}

template <typename Address>
Addresses widened(const Address* addresses, uint64_t displacement) {
    Addresses wide;
    for (uint32_t lane = 0; lane < warpSize; ++lane)
        wide[lane] = Address(addresses[lane] + displacement);
    return wide;
}

template <typename T, typename Address>
HWY_NOINLINE void loadSlowly(const Op& op, Warp& warp, const Address* addresses) {
    const uint32_t components = op.accessBytes / sizeof(T);
    std::array<T, size_t(4) * warpSize> packed{};
    readLanes(op, warp, widened(addresses, op.immediate), warp.active, op.accessBytes,
              reinterpret_cast<std::byte*>(packed.data()));
    for (uint32_t component = 0; component < components; ++component)
        for (const uint32_t lane : Lanes{warp.active})
            warp.lanes<Stored<T>>(op.slots[component])[lane] =
                packed[lane * components + component]; // NOLINT(bugprone-signed-char-misuse)
}

constexpr uint32_t rowLanes = warpSize / 2;

// The commonest access of all: in each half of the warp, each lane has the next item, and no check watches. Halves, as
// many blocks are 16 wide. Returns their first items, or nulls. Inactive lanes must fit the pattern too.
template <typename T, typename Address>
HWY_INLINE std::array<T*, 2> plainRows(const Op& op, const Allocation& allocation, const Address* addresses) {
    constexpr hn::CappedTag<Address, rowLanes> d;
    const uint64_t lower = Address(addresses[0] + op.immediate - allocation.address);
    const uint64_t upper = Address(addresses[rowLanes] + op.immediate - allocation.address);
    if (op.accessBytes != sizeof(T) || allocation.isWatched || allocation.laneStride != 0 || isStrong(op.access) ||
        (lower | upper) % sizeof(T) != 0 || allocation.bytes < rowLanes * sizeof(T) ||
        std::max(lower, upper) > allocation.bytes - rowLanes * sizeof(T))
        return {};
    auto strays = hn::Zero(d);
#pragma GCC unroll 8
    for (uint32_t lane = 0; lane < warpSize; lane += hn::MaxLanes(d))
        strays =
            hn::Or(strays, hn::Xor(hn::Load(d, addresses + lane),
                                   hn::Add(hn::Set(d, addresses[lane / rowLanes * rowLanes]),
                                           hn::ShiftLeft<std::countr_zero(sizeof(T))>(hn::Iota(d, lane % rowLanes)))));
    if (!hn::AllTrue(d, hn::Eq(strays, hn::Zero(d))))
        return {};
    prefetchAhead(allocation.data + lower);
    prefetchAhead(allocation.data + upper);
    return {reinterpret_cast<T*>(allocation.data + lower), reinterpret_cast<T*>(allocation.data + upper)};
}

template <typename T, typename Address>
HWY_NOINLINE const Op* loadFrom(Allocation* allocation, const Op& op, Warp& warp, const Address* addresses) {
    if (allocation) [[likely]] {
        Access access(op, *allocation, warp.active, op.accessBytes);
        if (resolve(access, addresses, op.immediate)) [[likely]] {
            access.isDense = isDense(access);
            std::optional<CheckedAccess> checked;
            if (allocation->isWatched || isStrong(op.access))
                checked.emplace(access, warp);
            for (uint32_t component = 0; component < op.accessBytes / sizeof(T); ++component)
                loadComponent<T>(access, component, warp.lanes<Stored<T>>(op.slots[component]),
                                 warp.active | op.spareLanes);
            return &op + 1;
        }
    }
    loadSlowly<T>(op, warp, addresses);
    return &op + 1;
}

template <typename T, typename Address>
const Op* runLoad(const Op& op, Warp& warp) {
    const Address* addresses = warp.lanes<Address>(op.slots[op.accessBytes / sizeof(T)]);
    Allocation* allocation = allocationAt(warp, Address(addresses[firstLane(warp.active)] + op.immediate));
    const auto [lower, upper] = allocation ? plainRows<T>(op, *allocation, addresses) : std::array<T*, 2>();
    if (!lower)
        return loadFrom<T>(allocation, op, warp, addresses);
    LaneArray<Stored<T>> values;
    std::copy_n(lower, rowLanes, values.data());
    std::copy_n(upper, rowLanes, values.data() + rowLanes);
    commit(warp.lanes<Stored<T>>(op.slots[0]), values.data(), warp.active | op.spareLanes);
    return &op + 1;
}

template <typename T>
HWY_INLINE void storePacked(const Access& access, uint32_t components) {
    const auto* values = reinterpret_cast<const T*>(access.payload);
    std::byte* memory = access.allocation.data;
    for (const uint32_t lane : {0U, warpSize / 2})
        prefetchAhead(memory + access.offsets[lane]);
    if (access.isDense && access.lanes == allLanes && components == 1)
        std::memcpy(memory + access.offsets[0], values, sizeof(T) * warpSize);
    else if (access.isDense)
        std::memcpy(memory + access.denseOffset(), access.stored(firstLane(access.lanes)), access.denseBytes());
    else
        for (uint32_t component = 0; component < components; ++component)
            for (const uint32_t lane : Lanes{access.lanes})
                reinterpret_cast<T*>(memory + access.offsets[lane])[component] = values[lane * components + component];
}

template <typename T, typename Address>
const Op* runStore(const Op& op, Warp& warp) {
    const uint32_t components = op.accessBytes / sizeof(T);
    const Address* addresses = warp.lanes<Address>(op.slots[0]);
    const std::byte* payload = warp.registers + op.slots[1];
    std::array<T, size_t(4) * warpSize> packed;
    if (sizeof(T) < 4 || components > 1) {
        for (uint32_t component = 0; component < components; ++component)
            for (uint32_t lane = 0; lane < warpSize; ++lane)
                packed[lane * components + component] = T(warp.lanes<Stored<T>>(op.slots[1 + component])[lane]);
        payload = reinterpret_cast<const std::byte*>(packed.data());
    }
    Allocation* allocation = allocationAt(warp, Address(addresses[firstLane(warp.active)] + op.immediate));
    if (allocation && !allocation->isReadOnly) [[likely]] {
        const auto [lower, upper] =
            warp.active == allLanes ? plainRows<T>(op, *allocation, addresses) : std::array<T*, 2>();
        if (lower) {
            std::memcpy(lower, payload, rowLanes * sizeof(T));
            std::memcpy(upper, payload + rowLanes * sizeof(T), rowLanes * sizeof(T));
            return &op + 1;
        }
        Access access(op, *allocation, warp.active, op.accessBytes);
        if (resolve(access, addresses, op.immediate)) [[likely]] {
            access.isDense = isDense(access);
            access.payload = payload;
            std::optional<CheckedAccess> checked;
            if (allocation->isWatched || isStrong(op.access))
                checked.emplace(access, warp);
            storePacked<T>(access, components);
            return &op + 1;
        }
    }
    writeLanes(op, warp, widened(addresses, op.immediate), warp.active, op.accessBytes, payload);
    return &op + 1;
}

template <typename Address>
Handler transferOf(ptx::Type component, bool isStore) {
    const bool isSigned = component.kind == ptx::Type::Signed;
    switch (component.bytes) {
    case 1:
        return isStore ? runStore<uint8_t, Address> : isSigned ? runLoad<int8_t, Address> : runLoad<uint8_t, Address>;
    case 2:
        return isStore    ? runStore<uint16_t, Address>
               : isSigned ? runLoad<int16_t, Address>
                          : runLoad<uint16_t, Address>;
    case 4: return isStore ? runStore<uint32_t, Address> : runLoad<uint32_t, Address>;
    default: return isStore ? runStore<uint64_t, Address> : runLoad<uint64_t, Address>;
    }
}

Handler transferFor(ptx::Type component, uint32_t addressBytes, bool isStore) {
    return addressBytes == 4 ? transferOf<uint32_t>(component, isStore) : transferOf<uint64_t>(component, isStore);
}
} // namespace wb::sim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wb::sim {
HWY_EXPORT(transferFor);

Handler loadHandler(ptx::Type component, uint32_t addressBytes) {
    return HWY_DYNAMIC_DISPATCH(transferFor)(component, addressBytes, false);
}

Handler storeHandler(ptx::Type component, uint32_t addressBytes) {
    return HWY_DYNAMIC_DISPATCH(transferFor)(component, addressBytes, true);
}
} // namespace wb::sim
#endif
