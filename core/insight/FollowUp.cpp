#include "core/insight/FollowUp.h"

#include "core/engine/AfterRun.h"
#include "core/explain/Catalogue.h"
#include "core/insight/NonFinite.h"
#include "core/insight/ProgramLaunches.h"
#include "core/support/Stopwatch.h"
#include "core/support/Text.h"

namespace wb {
namespace {
constexpr double faultSearchSeconds = 10;
constexpr double loopSearchSeconds = 1;

bool isFromKernel(const Finding& finding) {
    return isAnyOf(finding.id, FindingId::OutOfBounds, FindingId::Misaligned, FindingId::Assert,
                   FindingId::StackOverflow, FindingId::GpuFault);
}

bool explains(const Finding& found, const Finding& reported) {
    const auto nameIn = [](const Finding& finding) {
        return finding.facts.contains("name") ? finding.facts.at("name") : "";
    };
    return isFromKernel(reported) &&
           (reported.id == FindingId::GpuFault ||
            (found.id == reported.id && (nameIn(reported).empty() || nameIn(reported) == nameIn(found))));
}

// The simulator's finding takes the place of the GPU's vaguer one.
void merge(Findings& findings, Findings found) {
    for (Finding& reported : findings)
        for (const Finding& finding : found)
            if (reported.id == FindingId::Timeout && finding.id == FindingId::Timeout && finding.location.line > 0)
                reported.location = finding.location;
    // Only the GPU is a judge of time.
    std::erase_if(found, [](const Finding& finding) {
        return finding.id == FindingId::Timeout || finding.severity != Severity::Error;
    });
    std::erase_if(findings, [&](const Finding& reported) {
        const auto cause =
            std::ranges::find_if(found, [&](const Finding& finding) { return explains(finding, reported); });
        if (cause != found.end() && reported.facts.contains("driver-status"))
            cause->related.push_back({cause->location, reported.message});
        return cause != found.end();
    });
    for (const Finding& finding : found) // a program may launch a kernel from several places
        if (std::ranges::none_of(findings, [&](const Finding& known) {
                return std::tie(known.id, known.location, known.facts) ==
                       std::tie(finding.id, finding.location, finding.facts);
            }))
            findings.push_back(finding);
    if (hasErrors(findings))
        std::erase_if(findings, [](const Finding& finding) { return finding.id == FindingId::UnwrittenOutput; });
}

class Checker {
public:
    Checker(Replayer& replayer, const Report& run, double budgetSeconds, const Supervision& supervision)
        : m_replayer(replayer), m_run(run), m_supervision(supervision),
          m_seconds(std::ranges::any_of(run.findings, isFromKernel) ? std::max(budgetSeconds, faultSearchSeconds)
                                                                    : budgetSeconds),
          m_result{run.findings} {}

    FollowUp check() {
        if (!m_run.compilation.isProgram)
            checkKernel();
        const std::vector<Timeline::Step>& steps = m_run.timeline.steps;
        auto left =
            size_t(std::ranges::count_if(steps, [](const Timeline::Step& step) { return step.launch.isForChecking; }));
        for (const Timeline::Step& step : steps)
            if (step.launch.isForChecking)
                checkCaptured(step, left--);
        m_result.account = account();
        return m_result;
    }

private:
    LaunchOptions optionsFor(size_t launchesLeft) const {
        if (launchesLeft == 1 && std::ranges::count(m_run.findings, FindingId::Timeout, &Finding::id) > 0)
            return {.timeoutSeconds = loopSearchSeconds};
        return {.budgetSeconds = std::max(m_seconds - m_stopwatch.milliseconds() / 1000, 0.01) / double(launchesLeft)};
    }

    bool counts(const Result<LaunchOutcome>& outcome, const Geometry& geometry) {
        m_result.blocks += geometry.grid.count();
        const std::string obstacle = !outcome ? outcome.error().message
                                     : m_run.compilation.isProgram && followsStoredPointers(*outcome)
                                         ? "the kernel uses a texture, or memory that was not kept"
                                         : obstacleIn(*outcome);
        if (!obstacle.empty()) {
            m_obstacle = obstacle;
            return false;
        }
        ++m_launches;
        m_result.checkedBlocks += outcome->finishedBlocks;
        return true;
    }

    void checkKernel() {
        auto outcome = m_replayer.replay(m_run, optionsFor(1), m_supervision);
        if (!counts(outcome, m_run.launch.geometry))
            return;
        merge(m_result.findings, outcome->findings);
        weighGuesses(m_result.findings, m_run.request.launch, m_run.inferred);
    }

    void checkCaptured(const Timeline::Step& step, size_t launchesLeft) {
        auto outcome = boundCallOf(step.launch, m_run).and_then([&](BoundCall launch) {
            launch.call.options = optionsFor(launchesLeft);
            return m_replayer.replay(m_run, launch, m_supervision);
        });
        if (!counts(outcome, step.launch.call.geometry))
            return;
        for (Finding& finding : outcome->findings) {
            if (finding.location.line == 0)
                finding.location = step.location;
            else
                finding.related.push_back({step.location, "launched here"});
        }
        merge(m_result.findings, outcome->findings);
    }

    std::string account() const {
        const std::string obstacle = m_obstacle.ends_with('.') ? m_obstacle : m_obstacle + ".";
        if (m_launches == 0)
            return "Not checked on the simulator: " +
                   (m_obstacle.empty() ? "the buffers are too large to record." : obstacle);
        const std::string launches =
            m_run.compilation.isProgram
                ? fmt::format("{} of {}, ", m_launches, counted(m_run.timeline.launches, "launch", "es"))
                : "";
        const std::string blocks =
            m_result.checkedBlocks != m_result.blocks
                ? fmt::format("{} of {}", groupedDigits(m_result.checkedBlocks), counted(m_result.blocks, "block"))
            : m_result.blocks == 1 ? "the one block"
                                   : "all " + counted(m_result.blocks, "block");
        return fmt::format("Checked on the simulator: {}{}, in {}.{}", launches, blocks,
                           readableTime(m_stopwatch.milliseconds()),
                           m_obstacle.empty() ? "" : " Not all could be: " + obstacle);
    }

    Replayer& m_replayer;
    const Report& m_run;
    const Supervision& m_supervision;
    const double m_seconds;
    const Stopwatch m_stopwatch;
    FollowUp m_result;
    uint64_t m_launches = 0;
    std::string m_obstacle;
};
} // namespace

bool needsChecks(const Report& run) {
    return run.hasRun && run.device.device.isGpu() && run.request.options.checks &&
           (run.compilation.isProgram ? run.timeline.launches > 0
                                      : std::ranges::count(run.findings, FindingId::InvalidLaunch, &Finding::id) == 0);
}

bool needsFollowUp(const Report& run) {
    return needsChecks(run) || run.hasNonFiniteOutput || run.hasOverflowedHalf;
}

FollowUp followUp(Replayer& replayer, const Report& run, double budgetSeconds, const Supervision& supervision) {
    FollowUp result = needsChecks(run) ? Checker(replayer, run, budgetSeconds, supervision).check()
                                       : FollowUp{.findings = run.findings};
    if ((run.hasNonFiniteOutput || run.hasOverflowedHalf) && !hasErrors(result.findings))
        append(result.findings, explainNonFinite(replayer, run, budgetSeconds, supervision));
    explain(result.findings);
    return result;
}
} // namespace wb
