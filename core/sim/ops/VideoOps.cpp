#include "core/sim/ops/VideoOps.h"

#include "core/sim/ops/Lanewise-inl.h"
#include "core/sim/ops/Modifiers.h"

namespace wb::sim {
namespace {
struct Part {
    uint32_t shift = 0;
    uint32_t bits = 32;

    static Part selected(uint32_t selector) {
        return selector < 4 ? Part{selector * 8, 8} : selector < 6 ? Part{(selector - 4) * 16, 16} : Part{};
    }

    int64_t from(uint64_t source, bool isSigned) const {
        const uint64_t atTop = source >> shift << (64 - bits);
        return isSigned ? int64_t(atTop) >> (64 - bits) : int64_t(atTop >> (64 - bits));
    }
    uint32_t into(uint32_t target, int64_t value) const {
        const auto mask = uint32_t(((uint64_t(1) << bits) - 1) << shift);
        return (target & ~mask) | (uint32_t(value) << shift & mask);
    }
    int64_t clamped(int64_t value, bool isSigned) const {
        const int64_t range = int64_t(1) << bits;
        return isSigned ? std::clamp(value, -range / 2, range / 2 - 1) : std::clamp<int64_t>(value, 0, range - 1);
    }
};

int64_t apply(const VideoMode& mode, int64_t a, int64_t b) {
    const int64_t shift = mode.wraps ? b & 31 : std::min<int64_t>(b, 32);
    switch (mode.operation) {
    case VideoMode::Add: return a + b;
    case VideoMode::Subtract: return a - b;
    case VideoMode::AbsoluteDifference: return std::abs(a - b);
    case VideoMode::Min: return std::min(a, b);
    case VideoMode::Max: return std::max(a, b);
    case VideoMode::Average: return (a + b + int64_t(a + b >= 0)) >> 1;
    case VideoMode::ShiftLeft: return Part{0, 34}.from(uint64_t(a) << shift, true); // the intermediate has 34 bits
    case VideoMode::ShiftRight: return a >> shift;
    case VideoMode::Equal: return a == b;
    case VideoMode::NotEqual: return a != b;
    case VideoMode::Less: return a < b;
    case VideoMode::LessOrEqual: return a <= b;
    case VideoMode::Greater: return a > b;
    default: return a >= b;
    }
}

uint32_t multiplyAdd(const VideoMode& mode, int64_t a, int64_t b, uint32_t c) {
    const bool isSigned = mode.signedA || mode.signedB || mode.negatesProduct || mode.negatesAddend;
    const __int128_t product = __int128_t(a) * b;
    const int64_t addend = Part().from(c, true);
    const __int128_t sum =
        ((mode.negatesProduct ? -product : product) + (mode.negatesAddend ? -addend : addend) + mode.plusOne) >>
        mode.scale;
    return uint32_t(
        mode.saturates ? Part().clamped(int64_t(std::clamp<__int128_t>(sum, INT64_MIN, INT64_MAX)), isSigned) : sum);
}

uint32_t scalarVideo(const VideoMode& mode, uint32_t wordA, uint32_t wordB, uint32_t c) {
    const int64_t a = Part::selected(mode.selectA).from(wordA, mode.signedA);
    const int64_t b = Part::selected(mode.selectB).from(wordB, mode.signedB);
    if (mode.operation == VideoMode::MultiplyAdd)
        return multiplyAdd(mode, a, b, c);
    const Part target = Part::selected(mode.selectResult);
    int64_t value = apply(mode, a, b);
    // Where the manual and an H100 differ, this follows the H100: an unsigned word saturates only at 0, and an
    // unsigned min or max takes a negative difference for a huge number.
    if (mode.saturates)
        value = target.bits == 32 && !mode.signedResult ? std::max<int64_t>(value, 0)
                                                        : target.clamped(value, mode.signedResult);
    if (!mode.signedResult && value < 0)
        value += int64_t(1) << 34;
    const int64_t other = Part().from(c, mode.signedResult);
    switch (mode.secondary) {
    case VideoMode::Accumulate: return uint32_t(value + other);
    case VideoMode::Smaller: return uint32_t(std::min(value, other));
    case VideoMode::Larger: return uint32_t(std::max(value, other));
    default: return target.into(c, value);
    }
}

uint32_t packedVideo(const VideoMode& mode, uint32_t wordA, uint32_t wordB, uint32_t result) {
    const uint64_t both = uint64_t(wordB) << 32 | wordA;
    const uint32_t bits = 32 / mode.parts;
    for (uint32_t part = 0; part < mode.parts; ++part) {
        if ((mode.selectResult >> part & 1) == 0)
            continue;
        const auto source = [&](uint32_t selectors) { return Part{(selectors >> (4 * part) & 15) * bits % 64, bits}; };
        const Part target{part * bits, bits};
        int64_t value =
            apply(mode, source(mode.selectA).from(both, mode.signedA), source(mode.selectB).from(both, mode.signedB));
        value = mode.saturates ? target.clamped(value, mode.signedResult) : value;
        result = mode.secondary == VideoMode::Accumulate ? result + uint32_t(value) : target.into(result, value);
    }
    return result;
}
} // namespace

void addVideoOps(OpTable& table) {
    HWY_NAMESPACE::Entries(table, "").scalar("video", [](uint32_t a, uint32_t b, uint32_t c, uint64_t modifiers) {
        const auto mode = unpack<VideoMode>(modifiers);
        return mode.parts == 1 ? scalarVideo(mode, a, b, c) : packedVideo(mode, a, b, c);
    });
}
} // namespace wb::sim
