#pragma once
#include "core/support/Formula.h"

#include <algorithm>
#include <array>
#include <cstdint>

namespace wb {
/// What a kernel's own code says about how it wants to be launched. Formulas are in its arguments and block.x.
struct KernelHints {
    /// A comparison of the position on a grid axis with something that is the same for all threads.
    struct Bound {
        size_t axis = 0;
        Formula limit;
        Formula perBlock; ///< How far the position moves from one block to the next.
    };
    struct Axis {
        bool usesThread = false;
        bool usesBlock = false;
        /// From the strides of its addresses: the next larger stride says where an index must end.
        std::optional<Formula> threads;
        std::optional<Formula> blocks;
        std::optional<Formula> perBlock; ///< Rows or elements, if no larger stride ends this axis.
        uint64_t threadsForShared = 0;   ///< That the shared arrays have room for, if threads index them.
        bool splitsThread = false;       ///< It is divided into parts other than warps and lanes.
    };
    /// How a buffer's values end up in another address.
    struct Lookup {
        std::optional<Formula> range; ///< That they must lie in, if the other array says.
        bool scatters = false;        ///< They say where a plain store goes, so they should all differ.
    };
    std::array<Axis, 3> axes;
    std::vector<Bound> bounds;
    std::vector<std::string> usedScalars;
    std::vector<std::string> limits;           ///< The scalars in comparisons.
    std::vector<std::string> multipliers;      ///< Those that multiply or divide an index.
    std::vector<std::string> offsets;          ///< Those that have any part in an address.
    std::map<std::string, Formula> rowLengths; ///< By buffer.
    std::map<std::string, Lookup> lookups;
    Numbers unitsPerColumn; ///< By the scalar that rows are apart: what it must be for each column of a row.
    std::vector<std::string> steeringBuffers; ///< Their values have a part in an address, or in how long a loop runs.
    std::vector<std::string> offsetBuffers;   ///< Their values are where loops begin and end.
    /// By accessor and axis: the grid axis ("x", "y" or "z") that runs along it, the number of places that constant
    /// indices need, or "" for a loop.
    std::map<std::string, std::vector<std::string>> accessorAxes;
    Numbers constants;
    bool hasDynamicShared = false;
    bool hasBarrier = false;
    bool usesWarps = false; ///< It has instructions that a whole warp must reach.
    bool mentionsPadding = false;
    bool mentionsMultiples = false;

    size_t rank() const {
        size_t count = axes.size();
        while (count > 1 && !axes[count - 1].usesThread && !axes[count - 1].usesBlock)
            --count;
        return count;
    }
    /// The likeliest of that axis, or null.
    const Bound* boundOf(size_t axis) const {
        const auto found = std::ranges::find(bounds, axis, &Bound::axis);
        return found != bounds.end() ? &*found : nullptr;
    }
    bool guardsEveryAxis() const {
        return std::ranges::all_of(std::array{0, 1, 2},
                                   [&](size_t axis) { return !axes[axis].usesBlock || boundOf(axis); });
    }
};
} // namespace wb
