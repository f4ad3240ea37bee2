#include "core/insight/Speed.h"

#include "core/support/Text.h"

namespace wb {
namespace {
constexpr double trafficSeconds = 0.25;

double ratioOf(const Timing& a, const Timing& b) {
    return std::max(a.medianMs, b.medianMs) / std::min(a.medianMs, b.medianMs);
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

uint64_t movedBytesOf(Replayer& replayer, const Report& run, double budgetSeconds, const std::stop_token& stop) {
    const auto outcome = replayer.ask(run, {Inquiry::Kind::Traffic}, budgetSeconds, {stop});
    if (!outcome || outcome->finishedBlocks == 0)
        return 0;
    // The blocks that were not reached may use the same sectors again, but the sample spans the whole grid.
    const double scale = double(run.launch.geometry.grid.count()) / double(outcome->finishedBlocks);
    uint64_t moved = 0;
    for (const Traffic& traffic : outcome->answer.traffic)
        moved += uint64_t(std::min(double(traffic.bytes) * scale, double(traffic.spanBytes)));
    return moved;
}

Result<Speed> speedOf(Engine& engine, Replayer& replayer, const Report& run, double seconds,
                      const std::stop_token& stop) {
    WB_TRY(timing, engine.time(run, seconds, stop));
    return Speed{timing, movedBytesOf(replayer, run, trafficSeconds, stop)};
}

bool areAlike(const Timing& a, const Timing& b) {
    return (a.lowMs <= b.highMs && b.lowMs <= a.highMs) || !(ratioOf(a, b) >= 1.01);
}

std::string describeChange(const Timing& now, const Timing& before) {
    if (areAlike(now, before))
        return "no change";
    const double ratio = ratioOf(now, before);
    const bool isFaster = now.medianMs < before.medianMs;
    return ratio < 2 ? fmt::format("{:.0f}% {}", 100 * (ratio - 1), isFaster ? "faster" : "slower")
                     : fmt::format("{:.3g}× as {}", ratio, isFaster ? "fast" : "slow");
}
} // namespace wb
