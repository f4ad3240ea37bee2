#include "core/launch/Coverage.h"

#include <cmath>

namespace wb {
Coverage coverageOf(const Signature& signature, const LaunchSpec& complete, const Geometry& geometry,
                    const Path& folder) {
    Evaluation evaluation(signature, complete, folder);
    const auto number = [&](const std::string& expression) {
        return uint64_t(std::clamp<Exact>(evaluation.value(expression).value_or(0), 0, 1e15L));
    };
    Coverage coverage{.threads = geometry.grid.count() * geometry.block.count()};
    double busyShare = 1;
    double reachedShare = 1;
    for (size_t axis = 0; axis < 2; ++axis) {
        const KernelHints::Bound* bound = signature.hints.boundOf(axis);
        coverage.perBlock[axis] = std::max<uint64_t>(bound ? number(bound->perBlock.text()) : geometry.block[axis], 1);
        coverage.covered[axis] = std::max<uint64_t>(coverage.perBlock[axis] * geometry.grid[axis], 1);
        coverage.data[axis] = bound ? std::max<uint64_t>(number(bound->limit.text()), 1) : coverage.covered[axis];
        const auto both = double(std::min(coverage.data[axis], coverage.covered[axis]));
        busyShare *= both / double(coverage.covered[axis]);
        reachedShare *= both / double(coverage.data[axis]);
    }
    coverage.idleThreads = uint64_t(std::round(double(coverage.threads) * (1 - busyShare)));
    coverage.itemsLeft = uint64_t(std::round(double(coverage.data[0]) * double(coverage.data[1]) * (1 - reachedShare)));
    return coverage;
}
} // namespace wb
