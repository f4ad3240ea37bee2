#include "core/sim/ops/Matrices.h"

#include "core/sim/ops/Modifiers.h"
#include "core/sim/ops/Transfer.h"

#include <cmath>

namespace wb::sim {
namespace {
/// A matrix spread over the registers of a warp, in tiles of eight lines. Four neighbouring lanes share a line: a row
/// of A or of the accumulator, or a column of B. The tiles run down the lines first, and then along them.
class Fragment {
public:
    struct Place {
        uint32_t line = 0;
        uint32_t along = 0;
    };

    Fragment(const MatrixMode& mode, MatrixRole role, MatrixElement element, const Register* registers = nullptr)
        : lines(role == MatrixRole::B ? mode.n : mode.m), length(role == MatrixRole::Accumulator ? mode.n : mode.k()),
          bits(bitsOf(element)), perTile(role == MatrixRole::Accumulator ? 2 : std::max(32 / bits, 1U)),
          m_registers(registers),
          // wmma keeps the size that f16 inputs had on Volta: eight registers, in which the elements repeat.
          m_isPadded(mode.isWmma && element == MatrixElement::F16 && role != MatrixRole::Accumulator),
          m_runsAlongFirst(role == MatrixRole::B),
          // The hardware computes an 8×32 result as its transpose.
          m_isTransposed(role == MatrixRole::Accumulator && mode.n == 32) {}

    uint32_t distinctElements() const { return lines * length / warpSize; }
    uint32_t registerCount() const { return m_isPadded ? 8 : distinctElements() * bits / std::max(bits, 32U); }
    uint32_t elements() const { return registerCount() * std::max(32 / bits, 1U); }

    Place placeOf(uint32_t lane, uint32_t element) const {
        const uint32_t tile = element % distinctElements() / perTile;
        const uint32_t across = (m_isTransposed ? lines : length) / (4 * perTile);
        // At most 16 lines make one hardware instruction; B has 8 to an instruction.
        const uint32_t down = m_runsAlongFirst ? 1 : std::min((m_isTransposed ? length : lines) / 8, 2U);
        const uint32_t tileLine = tile / (down * across) * down + tile % down;
        const Place place{tileLine * 8 + lane / 4, (tile / down % across * 4 + lane % 4) * perTile + element % perTile};
        return m_isTransposed ? Place{place.along, place.line} : place;
    }

    uint64_t get(const Warp& warp, uint32_t lane, uint32_t element) const {
        if (bits == 64)
            return warp.lanes<uint64_t>(m_registers[element])[lane];
        return warp.lanes<uint32_t>(m_registers[element * bits / 32])[lane] >> (element * bits % 32) & mask();
    }

    void set(const Warp& warp, uint32_t lane, uint32_t element, uint64_t value) const {
        if (bits == 64) {
            warp.lanes<uint64_t>(m_registers[element])[lane] = value;
            return;
        }
        uint32_t& word = warp.lanes<uint32_t>(m_registers[element * bits / 32])[lane];
        word = (word & ~(mask() << (element * bits % 32))) | (uint32_t(value) & mask()) << (element * bits % 32);
    }

    const uint32_t lines;
    const uint32_t length;
    const uint32_t bits;
    const uint32_t perTile; ///< Elements that a lane holds of each tile.

private:
    uint32_t mask() const { return ~0U >> (32 - bits); }

    const Register* m_registers;
    const bool m_isPadded;
    const bool m_runsAlongFirst;
    const bool m_isTransposed;
};

double valueOf(MatrixElement element, uint64_t bits) {
    switch (element) {
    case MatrixElement::F16: return halfFormat.decode(uint32_t(bits));
    case MatrixElement::Bf16: return bfloat16Format.decode(uint32_t(bits));
    case MatrixElement::Tf32: return tensorFloatFormat.decode(uint32_t(bits >> 13));
    case MatrixElement::E4m3: return e4m3Format.decode(uint32_t(bits));
    case MatrixElement::E5m2: return e5m2Format.decode(uint32_t(bits));
    case MatrixElement::F32: return std::bit_cast<float>(uint32_t(bits));
    case MatrixElement::F64: return std::bit_cast<double>(bits);
    case MatrixElement::S32: return int32_t(bits);
    case MatrixElement::S8: return int8_t(bits);
    case MatrixElement::S4: return int8_t(bits << 4) >> 4;
    default: return double(bits);
    }
}

uint64_t bitsFor(const MatrixMode& mode, double value) {
    switch (mode.d) {
    case MatrixElement::F16: return halfFormat.encode(value);
    case MatrixElement::F32: return std::isnan(value) ? 0x7fffffff : std::bit_cast<uint32_t>(float(value));
    case MatrixElement::F64: return std::bit_cast<uint64_t>(value);
    default: return uint64_t(int64_t(mode.saturates ? std::clamp<double>(value, INT32_MIN, INT32_MAX) : value));
    }
}

std::vector<double> gather(const Fragment& fragment, MatrixElement element, const Warp& warp) {
    std::vector<double> matrix(size_t(fragment.lines) * fragment.length);
    for (uint32_t lane = 0; lane < warpSize; ++lane)
        for (uint32_t index = 0; index < fragment.distinctElements(); ++index) {
            const auto [line, along] = fragment.placeOf(lane, index);
            matrix[line * fragment.length + along] = valueOf(element, fragment.get(warp, lane, index));
        }
    return matrix;
}

void bringTogether(Warp& warp) {
    warp.block->ordering.onWarpMeeting(Ordering::Meeting::Barrier, warp.index, warp.active, true);
}

using Tile = std::array<std::array<uint16_t, 8>, 8>;

uint16_t& cellOf(Tile& tile, uint32_t lane, uint32_t half, bool transposed) {
    return transposed ? tile[lane % 4 * 2 + half][lane / 4] : tile[lane / 4][lane % 4 * 2 + half];
}

void spread(Tile& tile, uint32_t* words, bool transposed) {
    for (uint32_t lane = 0; lane < warpSize; ++lane)
        words[lane] = cellOf(tile, lane, 0, transposed) | uint32_t(cellOf(tile, lane, 1, transposed)) << 16;
}

void collect(Tile& tile, const uint32_t* words, bool transposed) {
    for (uint32_t lane = 0; lane < warpSize; ++lane)
        for (const uint32_t half : {0U, 1U})
            cellOf(tile, lane, half, transposed) = uint16_t(words[lane] >> (16 * half));
}
} // namespace

uint32_t bitsOf(MatrixElement element) {
    constexpr std::array<uint32_t, 13> bits{16, 16, 32, 32, 64, 8, 8, 32, 8, 8, 4, 4, 1};
    return bits[size_t(element)];
}

uint32_t fragmentRegisters(const MatrixMode& mode, MatrixRole role, MatrixElement element) {
    return Fragment(mode, role, element).registerCount();
}

const Op* runMatrixMultiply(const Op& op, Warp& warp) {
    constexpr int32_t loopRoundsWorth = 16; // else a loop of these would not look at the clock for minutes
    warp.fuel = std::max(warp.fuel - loopRoundsWorth, 0);
    const auto mode = unpack<MatrixMode>(op.immediate);
    const Register* inputs = op.step->inputs.data();
    const Fragment fragmentA(mode, MatrixRole::A, mode.a, inputs);
    const Fragment fragmentB(mode, MatrixRole::B, mode.b, inputs + fragmentA.registerCount());
    const Fragment fragmentC(mode, MatrixRole::Accumulator, mode.c,
                             inputs + fragmentA.registerCount() + fragmentB.registerCount());
    const Fragment fragmentD(mode, MatrixRole::Accumulator, mode.d, op.step->outputs.data());
    const std::vector<double> a = gather(fragmentA, mode.a, warp);
    const std::vector<double> b = gather(fragmentB, mode.b, warp);
    const std::vector<double> c = gather(fragmentC, mode.c, warp);
    for (const uint32_t lane : Lanes{warp.active})
        for (uint32_t index = 0; index < fragmentD.elements(); ++index) {
            const auto [row, column] = fragmentD.placeOf(lane, index);
            double sum = c[row * mode.n + column];
            for (uint32_t k = 0; k < mode.k(); ++k) {
                const double left = a[row * mode.k() + k];
                const double right = b[column * mode.k() + k];
                sum = mode.a == MatrixElement::F64 ? std::fma(left, right, sum)
                                                   : sum + (mode.usesXor ? double(left != right) : left * right);
            }
            fragmentD.set(warp, lane, index, bitsFor(mode, sum));
        }
    return &op + 1;
}

const Op* runFragmentTransfer(const Op& op, Warp& warp) {
    const auto mode = unpack<MatrixMode>(op.immediate);
    const Step& step = *op.step;
    const bool isStore = writes(op.access);
    const Fragment fragment(mode, MatrixRole(mode.role), mode.a,
                            isStore ? step.inputs.data() + 2 : step.outputs.data());
    const bool linesAreAdjacent = (mode.isColumnMajor != 0) == (MatrixRole(mode.role) == MatrixRole::B);
    const Addresses bases = addressesIn(warp, step.inputs[0], 0);
    const LaneArray<uint32_t> strides = *warp.lanes<LaneArray<uint32_t>>(step.inputs[1]);
    bringTogether(warp);
    for (uint32_t index = 0; index < fragment.elements(); ++index) {
        Addresses addresses;
        LaneArray<uint32_t> shifts;
        LaneArray<uint64_t> storage{};
        auto* packed = reinterpret_cast<std::byte*>(storage.data());
        for (uint32_t lane = 0; lane < warpSize; ++lane) {
            const auto [line, along] = fragment.placeOf(lane, index);
            const uint64_t bit =
                (linesAreAdjacent ? uint64_t(line) * strides[lane] + along : uint64_t(along) * strides[lane] + line) *
                fragment.bits;
            addresses[lane] = bases[lane] + bit / 8;
            shifts[lane] = bit % 8;
            const uint64_t value = isStore ? fragment.get(warp, lane, index) : 0;
            std::memcpy(packed + size_t(lane) * op.accessBytes, &value, op.accessBytes);
        }
        if (isStore) {
            writeLanes(op, warp, addresses, warp.active, op.accessBytes, packed);
            continue;
        }
        readLanes(op, warp, addresses, warp.active, op.accessBytes, packed);
        for (const uint32_t lane : Lanes{warp.active}) {
            uint64_t value = 0;
            std::memcpy(&value, packed + size_t(lane) * op.accessBytes, op.accessBytes);
            fragment.set(warp, lane, index, value >> shifts[lane]);
        }
    }
    bringTogether(warp);
    return &op + 1;
}

const Op* runTileTransfer(const Op& op, Warp& warp) {
    const Step& step = *op.step;
    const bool isStore = writes(op.access);
    const size_t count = isStore ? step.inputs.size() - 1 : step.outputs.size();
    const Addresses rows = addressesIn(warp, step.inputs[0], 0);
    const LaneMask givingRows = allLanes >> (warpSize - 8 * count);
    std::array<Tile, 4> tiles{};
    bringTogether(warp);
    if (isStore) {
        for (size_t tile = 0; tile < count; ++tile)
            collect(tiles[tile], warp.lanes<uint32_t>(step.inputs[1 + tile]), op.immediate != 0);
        writeLanes(op, warp, rows, givingRows, op.accessBytes, reinterpret_cast<std::byte*>(tiles.data()));
    } else {
        readLanes(op, warp, rows, givingRows, op.accessBytes, reinterpret_cast<std::byte*>(tiles.data()));
        for (size_t tile = 0; tile < count; ++tile)
            spread(tiles[tile], warp.lanes<uint32_t>(step.outputs[tile]), op.immediate != 0);
    }
    bringTogether(warp);
    return &op + 1;
}

const Op* runTileTranspose(const Op& op, Warp& warp) {
    Tile tile{};
    collect(tile, warp.lanes<uint32_t>(op.slots[1]), false);
    spread(tile, warp.lanes<uint32_t>(op.slots[0]), true);
    return &op + 1;
}
} // namespace wb::sim
