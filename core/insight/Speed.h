#pragma once
#include "core/engine/Engine.h"
#include "core/insight/Replayer.h"

namespace wb {
struct Speed {
    Timing timing;
    uint64_t movedBytes = 0;

    double bytesPerSecond() const { return timing.medianMs > 0 ? double(movedBytes) / timing.medianMs * 1000 : 0; }
    /// "half of 80 launches lie within ±0.4%"
    std::string spreadText() const;
    /// "2,400 GB/s, 72% of the peak of 3,352 GB/s", or "".
    std::string bandwidthText() const;
};

inline bool canBeTimed(const Report& run) {
    return run.hasRun && run.isOk() && run.device.device.isGpu() && run.compilation.kernel;
}
/// Each sector that the launch reads counts once, and each that it writes. If the simulator does not reach every block
/// within the budget, its sample is scaled up. 0 if it is not known.
uint64_t movedBytesOf(Replayer& replayer, const Report& run, double budgetSeconds, const std::stop_token& stop);
/// Launches a GPU's run again and again for about `seconds`. The run's buffers stay as they are.
Result<Speed> speedOf(Engine& engine, Replayer& replayer, const Report& run, double seconds,
                      const std::stop_token& stop);
/// Their spreads overlap, or their medians lie within 1%.
bool areAlike(const Timing& a, const Timing& b);
/// "12% faster", "3.1× as slow" or "no change".
std::string describeChange(const Timing& now, const Timing& before);
} // namespace wb
