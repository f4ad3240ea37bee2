#include "app/window/StatusText.h"

#include "core/support/Text.h"

namespace wb {
namespace {
std::string countsOf(const Findings& findings) {
    std::string counts;
    for (const Severity severity : {Severity::Error, Severity::Warning})
        if (const auto count = uint64_t(std::ranges::count(findings, severity, &Finding::severity)); count > 0)
            counts += " · " + counted(count, nameOf(severity));
    return counts;
}
} // namespace

std::string statusOf(const Document& document, bool isChecking) {
    const ReportPointer& run = document.latestRun();
    if (!run)
        return "Not run yet" + countsOf(document.findings());
    const std::string work = run->compilation.isProgram ? fmt::format("Exit status {} · {}", run->exitStatus,
                                                                      counted(run->timeline.launches, "launch", "es"))
                                                        : counted(run->coverage.threads, "thread");
    const std::optional<Timing> before = document.timingBeforeEdit();
    const std::string checks = !document.checkAccount().empty() ? document.checkAccount()
                               : isChecking                     ? "Checking on the simulator…"
                                                                : "Not checked on the simulator.";
    return fmt::format("{} · {}{} · {}{}{}", work,
                       run->timeText(document.speed() ? document.speed()->timing.medianMs : run->kernelMs),
                       before ? ", " + describeChange(document.speed()->timing, *before) : "", run->device.title(),
                       countsOf(document.findings()), needsChecks(*run) ? " · " + checks : "");
}
} // namespace wb
