#include "core/insight/Replayer.h"

#include "core/device/GpuTable.h"
#include "core/insight/ProgramLaunches.h"

namespace wb {
namespace {
Result<BoundCall> launchOf(const Report& run, const LaunchOptions& options) {
    if (!run.compilation.kernel)
        return badInput("This needs a single launch. Choose one in the Timeline and open it alone.");
    WB_TRY(launch, run.inProgram ? boundCallOf(run.inProgram->program->timeline.steps[run.inProgram->step].launch,
                                               *run.inProgram->program)
                                 : boundCallOf(*run.compilation.kernel, run.launch, run.inputs));
    launch.call.options = options;
    return launch;
}

Result<> checkSimulated(const LaunchOutcome& outcome) {
    const std::string obstacle = obstacleIn(outcome);
    if (!obstacle.empty())
        return fail(ErrorCode::Unavailable, "The simulator cannot replay this kernel: {}.", obstacle);
    return {};
}
} // namespace

std::string obstacleIn(const LaunchOutcome& outcome) {
    const auto lack = std::ranges::find(outcome.findings, FindingId::NeedsGpu, &Finding::id);
    if (lack == outcome.findings.end())
        return {};
    return "it lacks " + lack->facts.at("feature");
}

bool followsStoredPointers(const LaunchOutcome& outcome) {
    return std::ranges::any_of(outcome.findings, [](const Finding& finding) {
        return finding.id == FindingId::HostPointer || isOneOf(finding.topic, "wild-pointer bad-texture") ||
               (finding.id == FindingId::Trap && finding.topic.empty());
    });
}

Replayer::Replayer() : m_worker(Worker::Kind::Runner, "simulator", Worker::Priority::Low) {}

Result<LaunchOutcome> Replayer::call(const Report& run, BoundCall launch, RunRequest::Purpose purpose,
                                     const Supervision& supervision) {
    const ModuleImage& image = run.compilation.image;
    const RunRequest request{
        simulatorInfo(run.device.device.architecture), {image.ptx, {}, image.userFiles}, std::move(launch), purpose};
    return m_worker
        .call<RunReply>(request, {.stop = supervision.stop, .grace = std::chrono::milliseconds(30)},
                        supervision.listener())
        .map([](RunReply&& reply) { return std::move(reply.outcome); });
}

Result<LaunchOutcome> Replayer::replay(const Report& run, const BoundCall& launch, const Supervision& supervision) {
    return call(run, launch, RunRequest::Purpose::Replay, supervision);
}

Result<LaunchOutcome> Replayer::replay(const Report& run, const LaunchOptions& options,
                                       const Supervision& supervision) {
    return launchOf(run, options).and_then([&](const BoundCall& launch) { return replay(run, launch, supervision); });
}

Result<LaunchOutcome> Replayer::ask(const Report& run, const Inquiry& inquiry, double budgetSeconds,
                                    const Supervision& supervision) {
    // Only the checks know which shared memory has been written.
    const LaunchOptions options{.timeoutSeconds = run.device.device.isGpu() ? 0 : run.request.options.timeoutSeconds,
                                .checks = inquiry.kind == Inquiry::Kind::Path,
                                .budgetSeconds = budgetSeconds,
                                .inquiry = inquiry};
    WB_TRY(outcome, replay(run, options, supervision));
    WB_CHECK(checkSimulated(outcome));
    if (run.inProgram && followsStoredPointers(outcome) && run.inProgram->program->isOk())
        return cannotFollowPointers(*run.inProgram);
    return std::move(outcome);
}

Result<std::vector<Buffer>> Replayer::results(const Report& run, const Supervision& supervision) {
    WB_TRY(launch, launchOf(run, {.checks = false}));
    WB_CHECK(copyKeptInputs(launch));
    WB_TRY(outcome, call(run, launch, RunRequest::Purpose::Results, supervision));
    WB_CHECK(checkSimulated(outcome));
    if (!outcome.completed)
        return fail(ErrorCode::Unavailable, "The kernel did not end on the simulator. {}",
                    outcome.findings.at(0).message);
    return buffersOf(launch, {});
}
} // namespace wb
