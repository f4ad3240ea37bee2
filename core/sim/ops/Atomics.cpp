#include "core/sim/ops/Atomics.h"

#include "core/sim/ops/Transfer.h"

#include <cmath>

namespace wb::sim {
namespace {
using Combiner = decltype(Step::combine);

float flushed(float value) {
    return std::fpclassify(value) == FP_SUBNORMAL ? std::copysign(0.F, value) : value;
}

template <bool flushes>
uint64_t addFloats(uint64_t old, uint64_t operand, uint64_t /*swap*/) {
    const auto a = std::bit_cast<float>(uint32_t(old));
    const auto b = std::bit_cast<float>(uint32_t(operand));
    const float sum = flushes ? flushed(flushed(a) + flushed(b)) : a + b;
    return std::isnan(sum) ? 0x7fffffff : std::bit_cast<uint32_t>(sum);
}

// Works on both halves; an access of two bytes keeps only the lower.
template <const FloatFormat& format, char operation>
uint64_t combineHalves(uint64_t old, uint64_t operand, uint64_t /*swap*/) {
    uint64_t result = 0;
    for (const int shift : {0, 16}) {
        const double a = format.decode(uint16_t(old >> shift));
        const double b = format.decode(uint16_t(operand >> shift));
        result |= format.encode(operation == '+'   ? a + b
                                : operation == '<' ? std::fmin(a, b)
                                                   : std::fmax(a, b))
                  << shift;
    }
    return result;
}

template <const FloatFormat& format>
Combiner halvesCombiner(std::string_view operation) {
    return operation == "add"   ? combineHalves<format, '+'>
           : operation == "min" ? combineHalves<format, '<'>
                                : combineHalves<format, '>'>;
}

template <typename T>
Combiner orderingCombiner(bool isMin) {
    if (isMin)
        return [](uint64_t old, uint64_t operand, uint64_t) { return T(operand) < T(old) ? operand : old; };
    return [](uint64_t old, uint64_t operand, uint64_t) { return T(operand) > T(old) ? operand : old; };
}

template <typename T>
bool update(const Access& access, const Warp& warp) {
    using Lane = std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>;
    const Op& op = access.op;
    // Only the adder of global memory flushes subnormal floats; shared memory uses the ordinary one.
    const Combiner combine =
        op.step->combine == addFloats<true> && !access.allocation.spansBlocks ? addFloats<false> : op.step->combine;
    bool changed = false;
    for (const uint32_t lane : Lanes{access.lanes}) {
        T& cell = *reinterpret_cast<T*>(access.memory(lane));
        const T old = cell;
        const auto updated =
            T(combine(old, T(warp.lanes<Lane>(op.slots[2])[lane]), warp.lanes<Lane>(op.slots[3])[lane]));
        changed |= updated != old;
        cell = updated;
        warp.lanes<Lane>(op.slots[0])[lane] = old;
    }
    return changed;
}
} // namespace

const Op* runAtomic(const Op& op, Warp& warp) {
    forEachAllocation(op, warp, addressesIn(warp, op.slots[1], op.immediate), warp.active, op.accessBytes,
                      [&](const Access& access) {
                          const CheckedAccess checked(access, warp);
                          if (access.bytes == 4   ? update<uint32_t>(access, warp)
                              : access.bytes == 8 ? update<uint64_t>(access, warp)
                                                  : update<uint16_t>(access, warp))
                              warp.changedMemory = warp.block->progressed = true;
                      });
    return &op + 1;
}

Combiner atomicCombiner(std::string_view operation, const ptx::Type& type) {
    if (type.name == "f32")
        return operation == "add" ? addFloats<true> : nullptr;
    if (type.name == "f64")
        return [](uint64_t old, uint64_t operand, uint64_t) {
            return std::bit_cast<uint64_t>(std::bit_cast<double>(old) + std::bit_cast<double>(operand));
        };
    if (type.kind == ptx::Type::Float)
        return type.name.starts_with("bf16") ? halvesCombiner<bfloat16Format>(operation)
                                             : halvesCombiner<halfFormat>(operation);
    if (operation == "min" || operation == "max") {
        const auto combiner = type.kind != ptx::Type::Signed ? orderingCombiner<uint64_t>
                              : type.bytes == 4              ? orderingCombiner<int32_t>
                                                             : orderingCombiner<int64_t>;
        return combiner(operation == "min");
    }
    static const std::map<std::string_view, Combiner> plain{
        {"add", [](uint64_t old, uint64_t operand, uint64_t) { return old + operand; }},
        {"and", [](uint64_t old, uint64_t operand, uint64_t) { return old & operand; }},
        {"or", [](uint64_t old, uint64_t operand, uint64_t) { return old | operand; }},
        {"xor", [](uint64_t old, uint64_t operand, uint64_t) { return old ^ operand; }},
        {"exch", [](uint64_t, uint64_t operand, uint64_t) { return operand; }},
        {"cas", [](uint64_t old, uint64_t expected, uint64_t swap) { return old == expected ? swap : old; }},
        {"inc", [](uint64_t old, uint64_t limit, uint64_t) { return old >= limit ? 0 : old + 1; }},
        {"dec", [](uint64_t old, uint64_t limit, uint64_t) { return old == 0 || old > limit ? limit : old - 1; }},
    };
    const auto found = plain.find(operation);
    return found != plain.end() ? found->second : nullptr;
}
} // namespace wb::sim
