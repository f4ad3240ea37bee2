// The part of the Engine that runs whole programs.
#include "core/engine/Engine.h"
#include "core/support/Text.h"

namespace wb {
Result<> Engine::runProgram(const Request& request, const Supervision& supervision, Report& report) {
    const bool isChecked = report.device.device.isGpu() && request.options.checks;
    if (request.snapshots != Snapshots::None || isChecked) {
        WB_TRY(arena, SharedBytes::create(Timeline::arenaBytes));
        report.arena = arena;
    }
    const ProgramInput noInput;
    noInput.close();
    ProgramOutput output(supervision.onOutput, request.keepsAllOutput);
    CompiledProgram& program = report.compilation.program.value();
    const ModuleImage& image = report.compilation.image;
    ProgramRequest job{
        .device = report.device.device,
        .image = program.route == CompiledProgram::Route::Quick ? image : ModuleImage{.userFiles = image.userFiles},
        .program = program,
        .arguments = {request.executable.empty() ? Path(request.source.path).stem() : request.executable},
        .folder = request.workingFolder.empty() ? request.dataFolder : request.workingFolder,
        .options = request.options,
        .streams = {(supervision.input ? *supervision.input : noInput).programsEnd(), output.programsEnd(false),
                    output.programsEnd(true)},
        .arena = report.arena,
        .snapshots = request.snapshots};
    job.arguments.insert(job.arguments.end(), request.programArguments.begin(), request.programArguments.end());
    Worker::Patience patience{.stop = supervision.stop, .role = "program"};
    if (request.options.timeoutSeconds > 0) // a little longer, so that an endless kernel is reported on its own line
        patience.limit =
            std::chrono::milliseconds(int64_t(std::min(request.options.timeoutSeconds, 1e6) * 1000) + 1500);
    if (supervision.onProgramStart)
        supervision.onProgramStart();
    if (job.device.ordinal > 0) // only a process in which the driver has not started can make it device 0
        m_runner.kill();
    if (!program.executable.empty())
        m_runner.prepare(ExecRequest{.device = job.device, .program = program, .arguments = job.arguments});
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
             .message = fmt::format("The output was cut off after {}.",
                                    readableBytes(std::max(report.output.size(), report.errorOutput.size())))});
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
    report.compilation.image.ptx = std::move(reply->image.ptx);
    report.compilation.image.userFiles = std::move(reply->image.userFiles);
    program.kernels.clear();
    for (CompiledKernel& kernel : reply->kernels)
        program.kernels.push_back({.compiled = std::move(kernel)});
    if (request.snapshots != Snapshots::None)
        report.buffers = report.timeline.buffersAfter(report.timeline.steps.size() - 1, report.arena);
    if (reply->exitStatus != 0 && !hasErrors(report.findings))
        report.findings.push_back(
            {.id = FindingId::ExitStatus,
             .message = fmt::format("The program ended with exit status {}.", reply->exitStatus)});
    return {};
}
} // namespace wb
