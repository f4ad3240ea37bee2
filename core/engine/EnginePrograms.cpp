// The part of the Engine that runs whole programs.
#include "core/engine/Engine.h"
#include "core/support/Text.h"

namespace wb {
Result<> Engine::runProgram(const Request& request, const Supervision& supervision, Report& report) {
    if (request.snapshots != Request::Snapshots::None) {
        WB_TRY(arena, SharedBytes::create(Timeline::arenaBytes));
        report.arena = arena;
    }
    const ProgramInput noInput;
    noInput.close();
    ProgramOutput output(supervision.onOutput);
    ProgramRequest job{report.device.device,
                       report.compilation.image,
                       report.compilation.program.value(),
                       report.compilation.nvrtcVersion,
                       report.device.driverVersion,
                       {Path(request.source.path).stem()},
                       request.workingFolder.empty() ? request.dataFolder : request.workingFolder,
                       request.options,
                       {(supervision.input ? *supervision.input : noInput).programsEnd(), output.programsEnd(false),
                        output.programsEnd(true)},
                       report.arena,
                       request.snapshots == Request::Snapshots::EveryStep};
    job.arguments.insert(job.arguments.end(), request.programArguments.begin(), request.programArguments.end());
    Worker::Patience patience{.stop = supervision.stop, .role = "program"};
    if (request.options.timeoutSeconds > 0) // a little longer, so that an endless kernel is reported on its own line
        patience.limit =
            std::chrono::milliseconds(int64_t(std::min(request.options.timeoutSeconds, 1e6) * 1000) + 1500);
    if (supervision.onProgramStart)
        supervision.onProgramStart();
    auto reply = m_runner.call<ProgramReply>(job, patience);
    m_runner.kill(); // and with it whatever the program has started
    if (request.expectsMore)
        m_runner.prepare(PrepareRequest{report.device.device});
    output.finish();

    report.hasRun = true;
    report.output = std::move(output.texts[0]);
    report.errorOutput = std::move(output.texts[1]);
    if (output.wasCapped)
        report.findings.push_back(
            {.id = FindingId::OutputCapped,
             .severity = Severity::Note,
             .message = fmt::format("The output was cut off after {}.", readableBytes(limits::outputBytes))});
    if (!reply && reply.error().code == ErrorCode::TimedOut)
        report.findings.push_back(
            {.id = FindingId::Timeout,
             .message = fmt::format("The program was still running after {:g} s.", request.options.timeoutSeconds)});
    else if (!reply && reply.error().code == ErrorCode::WorkerDied)
        report.findings.push_back({.id = FindingId::HostCrash, .message = reply.error().message});
    else
        WB_CHECK(reply);
    if (!reply)
        return {};

    append(report.findings, reply->findings);
    report.exitStatus = reply->exitStatus;
    report.kernelMs = reply->kernelMs;
    report.timeline = std::move(reply->timeline);
    report.recorded = std::move(reply->recorded);
    if (report.arena)
        report.buffers = report.timeline.buffersAfter(report.timeline.steps.size() - 1, report.arena);
    if (reply->exitStatus != 0 && !hasErrors(report.findings))
        report.findings.push_back(
            {.id = FindingId::ExitStatus,
             .message = fmt::format("The program ended with exit status {}.", reply->exitStatus)});
    return {};
}
} // namespace wb
