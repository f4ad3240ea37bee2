#pragma once
#include "core/compile/Polynomial.h"
#include "core/ptx/Module.h"
#include "core/source/Outline.h"

namespace wb {
/// A kernel's addresses and comparisons, as polynomials in its arguments and indices. They are read from the PTX,
/// where macros, templates and helpers are gone. Branches are ignored, so this is a guess, and is used as one.
struct IndexFlow {
    struct Atom {
        enum Kind { Thread, Block, BlockSize, GridSize, Scalar, Stride, Buffer, Shared, Turn, Opaque };
        Kind kind = Opaque;
        std::string name;
        size_t index = 0; ///< An axis; for a buffer the bytes of an element, and for a shared array all its bytes.
        /// What an opaque value was made from.
        std::set<int> sources;
        std::string loadedFrom; ///< The buffer, if it is one of its integers.
        bool isFromShared = false;

        bool isUniform() const { return kind == BlockSize || kind == GridSize || kind == Scalar; }
    };
    struct Access {
        int base = 0;
        Polynomial offset; ///< In bytes.
        bool isStore = false;
    };
    std::vector<Atom> atoms;
    std::vector<Access> accesses;
    std::vector<Polynomial> comparisons; ///< The difference of the two sides.
    std::set<int> divisors;              ///< The atoms that something is divided by.
    std::array<bool, 3> splitsThread{};

    /// The atoms in it, and those that they were made from.
    std::set<int> sourcesOf(const Polynomial& value) const;
};

/// The first atoms are these, for x, y and z.
constexpr int atomOf(IndexFlow::Atom::Kind kind, size_t axis) {
    return 3 * int(kind) + int(axis);
}

/// Axes that the signature's hints do not use have the extent 1.
IndexFlow indexFlowOf(const ptx::Module& module, const ptx::Function& kernel, const Signature& signature);
} // namespace wb
