#include "core/engine/Engine.h"

#include "core/device/GpuTable.h"
#include "core/engine/AfterRun.h"
#include "core/explain/Catalogue.h"
#include "core/paste/Repair.h"
#include "core/support/Stopwatch.h"
#include "core/support/Text.h"

namespace wb {
namespace {
using namespace std::chrono_literals;
constexpr double trialSeconds = 0.25;
constexpr auto compileGrace = 700ms; // an outdated compilation is cheaper to finish than a compiler is to restart

CompileOptions compileOptionsOf(const Request& request, const DeviceChoice& device) {
    return {device.architecture, request.launch.defines, request.includeFolders, request.launch.flags,
            device.driverVersion};
}

Result<> checkRequest(const Request& request) {
    if (request.source.text.size() > limits::sourceBytes)
        return badInput("The source is larger than the limit of {}.", readableBytes(limits::sourceBytes));
    if (request.source.text.find('\0') != std::string::npos)
        return badInput("{} is binary or UTF-16. Save it as UTF-8 text.", request.source.path);
    for (const std::string& define : request.launch.defines)
        WB_CHECK(checkDefine(define));
    for (const std::string& flag : request.launch.flags)
        WB_CHECK(checkCompilerFlag(flag));
    return {};
}

Result<RunRequest> runRequestFor(const CompiledKernel& kernel, const Launch& launch) {
    RunRequest run{.call = {kernel.symbol, launch.geometry, packParameters(kernel.signature, launch), {}}};
    for (const BufferRecipe& recipe : launch.buffers) {
        const Argument& argument = *std::ranges::find(kernel.signature.arguments, recipe.name, &Argument::name);
        WB_TRY(buffer, makeBuffer(recipe).map_error(about(recipe.name)));
        if (argument.kind == Argument::Kind::Variable) // it always holds something
            buffer.written = {};
        run.bindings.push_back({buffer, argument.parameter, argument.offset, argument.symbol,
                                recipe.contents.kind != Contents::Kind::Keep});
    }
    return run;
}

Finding findingOf(const Error& error) {
    return {.id = error.code == ErrorCode::WorkerDied ? "worker-died"
                  : error.code == ErrorCode::TimedOut ? "worker-timeout"
                                                      : "unavailable",
            .message = error.message};
}
} // namespace

Engine::Engine()
    : m_compiler(programFolder() / "warpbench-compile-worker", "compiler"),
      m_runner(programFolder() / "warpbench-run-worker", "process that runs kernels"),
      m_trialRunner(programFolder() / "warpbench-run-worker", "process that tries launches") {}

GpuSurvey Engine::survey(bool withFreeMemory) {
    if (const std::scoped_lock lock(m_mutex); m_survey && !withFreeMemory)
        return *m_survey;
    const auto answer = m_runner.call<GpuSurvey>(SurveyRequest{withFreeMemory}, {.limit = 60s});
    const std::scoped_lock lock(m_mutex);
    if (answer)
        m_survey = *answer;
    return answer ? *answer
                  : GpuSurvey{.problem = "asking the driver failed: " + answer.error().message,
                              .topic = "driver-does-not-start"};
}

Result<std::vector<ToolkitReport>> Engine::toolkits(const CompileOptions& options) {
    return m_compiler.call<ToolkitsReply>(ToolkitsRequest{options}, {.limit = limits::compileTime})
        .map([](const ToolkitsReply& reply) { return reply.toolkits; });
}

Result<Assistance> Engine::assist(const AssistRequest& request, const std::stop_token& stop) {
    return m_compiler.call<Assistance>(request, {stop, limits::compileTime, compileGrace});
}

Result<Report> Engine::handle(const Request& request, const Supervision& supervision) {
    WB_CHECK(checkRequest(request));
    Report report;
    const Result<> outcome = advance(request, supervision, report);
    if (supervision.stop.stop_requested())
        return fail(ErrorCode::Cancelled, "Stopped.");
    if (!outcome && outcome.error().code == ErrorCode::BadInput)
        return tl::unexpected(outcome.error());
    if (!outcome)
        report.findings.push_back(findingOf(outcome.error()));
    explain(report.findings);
    return report;
}

std::optional<Message> Engine::headStartFor(const Request& request) {
    const std::scoped_lock lock(m_mutex);
    if (m_survey || !mayUseGpu(request.device) || request.repairs || !request.launch.kernel.empty() ||
        !contains(request.source.text, "main"))
        return std::nullopt;
    // Any device will do for the host half.
    return HeadStartRequest{request.source, compileOptionsOf(request, chooseDevice("sim", "", {}).value())};
}

Result<> Engine::advance(const Request& request, const Supervision& supervision, Report& report) {
    m_compiler.prepare(headStartFor(request)); // it works while the driver starts
    const GpuSurvey gpus = mayUseGpu(request.device) ? survey() : GpuSurvey();
    WB_TRY(choice, chooseDevice(request.device, request.architecture, gpus));
    report.device = choice;
    if (request.goal != Request::Goal::Check)
        m_runner.prepare(PrepareRequest{choice.device});
    WB_CHECK(compile(request, supervision.stop, report));
    if (request.device == "auto" && choice.device.isGpu() && report.compilation.nvrtcVersion == 0) {
        const GpuSurvey none{.problem = fmt::format("no NVRTC here suits the {} and its driver (see the set-up check)",
                                                    choice.device.name)};
        report = {.device = chooseDevice("auto", request.architecture, none).value()};
        WB_CHECK(compile(request, supervision.stop, report));
    }
    if (request.goal == Request::Goal::Check || hasErrors(report.findings))
        return {};
    if (report.compilation.program)
        return request.goal == Request::Goal::Run && request.mayRunHostCode ? runProgram(request, supervision, report)
                                                                            : Result<>();
    if (report.compilation.whyNoKernel) {
        report.findings.push_back(*report.compilation.whyNoKernel);
        return {};
    }
    WB_CHECK(plan(request, supervision.stop, report));
    return request.goal == Request::Goal::Run && report.isOk() ? run(request, supervision, report) : Result<>();
}

Result<> Engine::compile(const Request& request, const std::stop_token& stop, Report& report) {
    const Stopwatch stopwatch;
    CompileRequest job{request.source, compileOptionsOf(request, report.device), request.launch.kernel,
                       request.kernelIsOptional, request.goal == Request::Goal::Check};
    if (!contains(job.source.text, "\n")) // to a compiler, a lone CR ends no comment
        std::ranges::replace(job.source.text, '\r', '\n');
    if (const RepairedText repaired = request.repairs ? repairPaste(job.source.text) : RepairedText();
        !repaired.changes.empty()) {
        job.source.text = repaired.text;
        report.findings.push_back({.id = "repaired",
                                   .severity = Severity::Note,
                                   .location = {job.source.path, repaired.changes[0].line, 0},
                                   .message = "Repaired: " + repaired.summary() + "."});
    }
    WB_TRY(compilation, m_compiler.call<Compilation>(job, {stop, limits::compileTime, compileGrace}));
    append(report.findings, std::exchange(compilation.findings, {}));
    report.compilation = std::move(compilation);
    report.compileMs = stopwatch.milliseconds();
    if (hasErrors(report.findings) || report.compilation.outline.kernels.empty())
        if (const RepairedText repairable = repairPaste(job.source.text); !repairable.changes.empty())
            report.findings.insert(report.findings.begin(),
                                   {.id = "paste-damage",
                                    .severity = Severity::Warning,
                                    .location = {job.source.path, repairable.changes[0].line, 0},
                                    .message = "This text was damaged on its way here: " + repairable.summary() + "."});
    return {};
}

std::optional<LaunchOutcome> Engine::trial(const Report& report, const Launch& launch, const std::stop_token& stop) {
    const CompiledKernel& kernel = report.compilation.kernel.value();
    const DeviceInfo simulator = simulatorInfo(report.device.device.architecture);
    auto request = checkLaunch({launch.geometry.grid, launch.geometry.block, 0}, kernel.resources, simulator)
                       ? badInput("")
                       : runRequestFor(kernel, launch);
    if (!request)
        return std::nullopt;
    request->device = simulator;
    request->image = {report.compilation.image.ptx, {}, {}};
    request->call.options = {trialSeconds, true, true};
    const auto reply = m_trialRunner.call<RunReply>(*request, {stop, 10s, 1s});
    return reply ? std::optional(reply->outcome) : std::nullopt;
}

Result<> Engine::plan(const Request& request, const std::stop_token& stop, Report& report) {
    const CompiledKernel& kernel = report.compilation.kernel.value();
    for (const std::string& name : request.requiredNames)
        if (std::ranges::count(kernel.signature.arguments, name, &Argument::name) == 0) {
            std::vector<std::string> known(kernel.signature.arguments.size());
            std::ranges::transform(kernel.signature.arguments, known.begin(), &Argument::name);
            return badInput("{} has no argument {}. It has: {}.", kernel.signature.name, name,
                            known.empty() ? "none" : joined(known, ", "));
        }
    report.inferred = inferLaunch(kernel.signature, kernel.resources, request.launch, request.dataFolder,
                                  [&](const Launch& launch) { return trial(report, launch, stop); });
    report.launch = Evaluation(kernel.signature, report.inferred.spec, request.dataFolder).launch();
    report.coverage = coverageOf(kernel.signature, report.inferred.spec, report.launch.geometry, request.dataFolder);
    if (auto refusal = report.launch.errors.empty()
                           ? checkLaunch(report.launch.geometry, kernel.resources, report.device.device)
                           : std::nullopt) {
        refusal->location = kernel.signature.location;
        report.findings.push_back(*refusal);
    }
    return {};
}

Result<> Engine::run(const Request& request, const Supervision& supervision, Report& report) {
    const CompiledKernel& kernel = report.compilation.kernel.value();
    WB_TRY(job, runRequestFor(kernel, report.launch));
    job.device = report.device.device;
    job.image = report.compilation.image;
    job.call.options = request.options;
    const auto reply = m_runner.call<RunReply>(job, {supervision.stop}, [&](const Message& message) {
        if (const auto* progress = std::get_if<Progress>(&message); progress && supervision.onProgress)
            supervision.onProgress(progress->fraction);
    });
    if (reply ? reply->isDeviceLost : reply.error().code == ErrorCode::Unavailable)
        m_runner.kill();
    WB_CHECK(reply);
    report.hasRun = true;
    report.output = reply->outcome.output;
    report.kernelMs = reply->outcome.kernelMs;
    for (const Binding& binding : reply->hasResults ? job.bindings : std::vector<Binding>())
        report.buffers.push_back(binding.buffer);

    Findings findings = reply->outcome.findings;
    if (reply->outcome.completed && !hasErrors(findings))
        append(findings, findUnwritten(report.buffers));
    for (Finding& finding : findings) {
        if (finding.location.line == 0)
            finding.location = kernel.signature.location;
        noteGuesses(finding, request.launch, report.inferred);
    }
    append(report.findings, findings);
    return {};
}
} // namespace wb
