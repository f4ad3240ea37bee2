#pragma once
#include "core/guess/Shapes.h"

namespace wb::guess {
/// A draft, and what one trial of it showed.
struct Attempt {
    Draft draft;
    Guesses buffers;
    std::map<std::string, FittedShape> shapes;
    std::vector<Footprint> footprints;
    std::optional<Finding> fault;
    bool hasStarted = false;
    bool isCutShort = false; ///< It took too long.
    bool isSample = false;   ///< It ran only some of the blocks.
    bool hasHoles = false;   ///< Much of an output lies unwritten between the parts that were written.
    bool overrunsShared = false;
    double work = 0; ///< The accesses of the whole launch.

    bool has(FittedShape::Fit fit) const;
    /// 0 for a good trial: it faults nowhere, stays within the sizes, and fills its outputs.
    int badness() const;
    /// With `asImplied`, a buffer that was overrun keeps the smaller shape that the source implies.
    LaunchSpec spec(const Problem& problem, bool asImplied) const;
};

Attempt attempt(const Problem& problem, Draft draft, LaunchOptions::Trial kind = LaunchOptions::Trial::OpenEnded);
/// The first error of a sample of the launch, run just as it is.
std::optional<Finding> faultOf(const Problem& problem, const LaunchSpec& spec);
} // namespace wb::guess
