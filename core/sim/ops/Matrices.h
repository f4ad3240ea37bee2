#pragma once
#include "core/sim/exec/Program.h"

namespace wb::sim {
enum class MatrixElement : uint8_t { F16, Bf16, Tf32, F32, F64, E4m3, E5m2, S32, S8, U8, S4, U4, B1 };
enum class MatrixRole : uint8_t { A, B, Accumulator };

uint32_t bitsOf(MatrixElement element);

/// The immediate of the tensor-core instructions. Each of them runs inside runWholeWarp.
struct MatrixMode {
    uint8_t m = 0;
    uint8_t n = 0;
    uint8_t kQuarter = 0;
    MatrixElement a = MatrixElement::F16; ///< For a load or a store, the fragment's element.
    MatrixElement b = MatrixElement::F16;
    MatrixElement c = MatrixElement::F32;
    MatrixElement d = MatrixElement::F32;
    uint8_t role : 2 = 0; ///< A MatrixRole, for loads and stores.
    uint8_t isColumnMajor : 1 = 0;
    uint8_t saturates : 1 = 0;
    uint8_t usesXor : 1 = 0; ///< One-bit products are AND unless this is set.
    uint8_t isWmma : 1 = 0;
    uint8_t unused : 2 = 0;

    uint32_t k() const { return kQuarter * 4U; }
};

/// How many registers a fragment has.
uint32_t fragmentRegisters(const MatrixMode& mode, MatrixRole role, MatrixElement element);

/// Outputs: D. Inputs: A, B and C.
const Op* runMatrixMultiply(const Op& op, Warp& warp);
/// wmma.load and wmma.store. Inputs: a 64-bit address, the stride in elements, and for a store the fragment.
const Op* runFragmentTransfer(const Op& op, Warp& warp);
/// ldmatrix and stmatrix, on 8×8 tiles. Inputs: a 64-bit row address, and for a store the tiles. The immediate says
/// whether to transpose.
const Op* runTileTransfer(const Op& op, Warp& warp);
/// movmatrix
const Op* runTileTranspose(const Op& op, Warp& warp);
} // namespace wb::sim
