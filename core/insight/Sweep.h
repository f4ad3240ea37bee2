#pragma once
#include "core/buffer/Comparison.h"
#include "core/engine/Engine.h"

namespace wb {
struct SweepAxis {
    std::string name;                ///< "block", or a macro.
    std::vector<std::string> values; ///< For "block", none stands for the usual sizes.
};
/// "block=64,128,16x16 TILE=8,16"
Result<std::vector<SweepAxis>> parseSweep(std::string_view text);

struct SweepPoint {
    std::string label; ///< "block=128 TILE=8"
    LaunchSpec launch; ///< The request's own, with these values.
    std::optional<Timing> timing;
    std::string problem; ///< Why it did not run, or how its results differ from those of the request's own launch.
};

struct Sweep {
    std::vector<SweepPoint> points;
    DeviceChoice device;
    std::optional<size_t> best; ///< The fastest without a problem. Only a GPU can tell.

    /// A point's time as a fraction of the slowest, for drawing it. 0 if it has none.
    double barOf(const SweepPoint& point) const;
    /// For a point that has no problem.
    std::string verdictOn(const SweepPoint& point) const;
};

/// Sets in `launch` what the sweep varied, and nothing else.
void adoptSweptValues(LaunchSpec& launch, const SweepPoint& point, const std::vector<SweepAxis>& axes);

/// Runs every combination of the values. With no `tolerance`, integers must be equal, and floats agree to 1e-4 of their
/// buffer's largest magnitude. Fails if the request's own launch has an error.
Result<Sweep> sweep(Engine& engine, Request request, std::vector<SweepAxis> axes,
                    const std::optional<Tolerance>& tolerance, const Supervision& supervision);
} // namespace wb
