// Turns a function of one lane into the handler for a whole warp. Highway includes this once for each instruction set.
#if defined(WARPBENCH_LANEWISE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef WARPBENCH_LANEWISE_INL_H
#undef WARPBENCH_LANEWISE_INL_H
#else
#define WARPBENCH_LANEWISE_INL_H
#endif

#include "core/sim/exec/Warp.h"
#include "core/sim/ops/OpTable.h"
#include "core/support/Text.h"

#include <hwy/highway.h>

#include <cstring>

HWY_BEFORE_NAMESPACE();
namespace wb::sim::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

template <typename T>
using Vectors = hn::CappedTag<T, warpSize>;

/// How a register holds a T. A true predicate has every bit set.
template <typename T>
using Stored = std::conditional_t<sizeof(T) >= 4, T, std::conditional_t<std::is_signed_v<T>, int32_t, uint32_t>>;

template <typename T>
HWY_INLINE auto maskOf(LaneMask lanes, size_t first) {
    const uint64_t bits = lanes >> first;
    return hn::LoadMaskBits(Vectors<T>(), reinterpret_cast<const uint8_t*>(&bits));
}

template <typename T, typename Mask>
HWY_INLINE LaneMask lanesOf(Mask mask, size_t first) {
    uint64_t bits = 0;
    hn::StoreMaskBits(Vectors<T>(), mask, reinterpret_cast<uint8_t*>(&bits));
    return LaneMask(bits) << first;
}

template <typename T>
HWY_INLINE void commit(T* target, const T* values, LaneMask lanes) {
    constexpr Vectors<T> d;
    if (lanes == allLanes) [[likely]] {
#pragma GCC unroll 8
        for (size_t first = 0; first < warpSize; first += hn::MaxLanes(d))
            hn::Store(hn::LoadU(d, values + first), d, target + first);
    } else {
#pragma GCC unroll 8
        for (size_t first = 0; first < warpSize; first += hn::MaxLanes(d))
            hn::Store(
                hn::IfThenElse(maskOf<T>(lanes, first), hn::LoadU(d, values + first), hn::Load(d, target + first)), d,
                target + first);
    }
}

template <typename T>
constexpr LaneType laneTypeOf = std::is_same_v<T, float>    ? LaneType::Float
                                : std::is_same_v<T, double> ? LaneType::Double
                                : sizeof(T) == 8            ? LaneType::Wide
                                                            : LaneType::Word;

template <typename Function, typename Result, typename... Inputs>
struct Lifted {
    static HWY_INLINE Stored<Result> apply(Stored<Inputs>... inputs) {
        if constexpr (std::is_same_v<Result, bool>)
            return Function()(Inputs(inputs)...) ? ~0U : 0;
        else
            return Function()(Inputs(inputs)...);
    }

    // Computing every lane, active or not, is what lets the compiler use vectors. No lane function may trap.
    template <size_t... input>
    static HWY_FLATTEN const Op* runAllLanes(const Op& op, Warp& warp) {
        const auto computeInto = [](Stored<Result>* results, const Stored<Inputs>*... inputs) {
#ifndef __clang__
#pragma GCC ivdep // an input is either the result's own register or apart from it
#endif
            for (size_t lane = 0; lane < warpSize; ++lane)
                results[lane] = apply(inputs[lane]...);
        };
        const LaneMask lanes = warp.active | op.spareLanes;
        Stored<Result>* target = warp.lanes<Stored<Result>>(op.slots[0]);
        if (lanes == allLanes) [[likely]] {
            computeInto(target, warp.lanes<Stored<Inputs>>(op.slots[input + 1])...);
        } else {
            LaneArray<Stored<Result>> results;
            computeInto(results.data(), warp.lanes<Stored<Inputs>>(op.slots[input + 1])...);
            commit(target, results.data(), lanes);
        }
        return &op + 1;
    }

    template <size_t... input>
    static const Op* runActiveLanes(const Op& op, Warp& warp) {
        for (const uint32_t lane : Lanes{warp.active})
            warp.lanes<Stored<Result>>(op.slots[0])[lane] =
                apply(warp.lanes<Stored<Inputs>>(op.slots[input + 1])[lane]...);
        return &op + 1;
    }

    template <bool vectorizes, size_t... input>
    static Lanewise describe(std::index_sequence<input...> /*inputs*/) {
        if constexpr (vectorizes)
            return {runAllLanes<input...>, laneTypeOf<Result>, {laneTypeOf<Inputs>...}};
        else
            return {runActiveLanes<input...>, laneTypeOf<Result>, {laneTypeOf<Inputs>...}};
    }
};

template <bool vectorizes, typename Function, typename Result, typename... Inputs>
Lanewise lift(Result (Function::* /*call*/)(Inputs...) const) {
    return Lifted<Function, Result, Inputs...>::template describe<vectorizes>(std::index_sequence_for<Inputs...>());
}

/// Enters lane functions under names made of any of the stems and any of the types: "add sub" and "s32 u32".
class Entries {
public:
    Entries(OpTable& table, std::string_view types) : m_table(table), m_types(types) {}

    template <typename Function>
    void vector(std::string_view stems, Function /*function*/) const {
        enter(stems, lift<true>(&Function::operator()));
    }

    template <typename Function>
    void scalar(std::string_view stems, Function /*function*/) const {
        enter(stems, lift<false>(&Function::operator()));
    }

private:
    HWY_NOINLINE void enter(std::string_view stems, const Lanewise& operation) const {
        for (const std::string_view stem : split(stems, ' '))
            for (const std::string_view type : split(m_types, ' '))
                m_table[std::string(stem).append(type.empty() ? "" : ".").append(type)] = operation;
    }

    OpTable& m_table;
    std::string_view m_types;
};
} // namespace wb::sim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
