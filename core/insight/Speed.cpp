#include "core/insight/Speed.h"

#include "core/support/Text.h"

namespace wb {
namespace {
uint64_t movedBytesOf(const LaunchOutcome& trial, const Launch& launch) {
    uint64_t moved = 0;
    for (const Footprint& footprint : trial.footprints)
        if (const auto buffer = std::ranges::find(launch.buffers, footprint.buffer, &BufferRecipe::name);
            buffer != launch.buffers.end())
            moved += std::min(countOf(buffer->shape) * buffer->type.bytes, footprint.endBytes) *
                     (uint64_t(footprint.read || footprint.updatedAtomically) + uint64_t(footprint.written));
    return moved;
}

std::string gigabytesPerSecond(double bytesPerSecond) {
    return (bytesPerSecond < 1e11 ? fmt::format("{:.3g}", bytesPerSecond / 1e9)
                                  : groupedDigits(uint64_t(bytesPerSecond / 1e9))) +
           " GB/s";
}
} // namespace

std::string Speed::spreadText() const {
    return fmt::format(
        "half of {} lie within ±{:.2g}%", counted(uint64_t(timing.launches), "launch", "es"),
        std::max(100 * std::max(timing.highMs - timing.medianMs, timing.medianMs - timing.lowMs) / timing.medianMs,
                 0.01));
}

std::string Speed::bandwidthText() const {
    if (movedBytes == 0 || timing.peakBytesPerSecond == 0)
        return {};
    return fmt::format("{}, {:.0f}% of the peak of {}", gigabytesPerSecond(bytesPerSecond()),
                       100 * bytesPerSecond() / timing.peakBytesPerSecond,
                       gigabytesPerSecond(timing.peakBytesPerSecond));
}

Result<Speed> speedOf(Engine& engine, const Report& run, double seconds, const std::stop_token& stop) {
    WB_TRY(timing, engine.time(run, seconds, stop));
    const auto trial = engine.trial(run, run.launch, stop);
    return Speed{timing, trial && trial->completed ? movedBytesOf(*trial, run.launch) : 0};
}

std::string describeChange(const Timing& now, const Timing& before) {
    const double ratio = std::max(now.medianMs, before.medianMs) / std::min(now.medianMs, before.medianMs);
    if ((now.lowMs <= before.highMs && before.lowMs <= now.highMs) || !(ratio >= 1.01))
        return "no change";
    const bool isFaster = now.medianMs < before.medianMs;
    return ratio < 2 ? fmt::format("{:.0f}% {}", 100 * (ratio - 1), isFaster ? "faster" : "slower")
                     : fmt::format("{:.3g}× as {}", ratio, isFaster ? "fast" : "slow");
}
} // namespace wb
