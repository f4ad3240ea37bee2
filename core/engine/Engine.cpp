#include "core/engine/Engine.h"

#include "core/device/GpuTable.h"
#include "core/engine/AfterRun.h"
#include "core/explain/Catalogue.h"
#include "core/paste/Lift.h"
#include "core/paste/Repair.h"
#include "core/support/Stopwatch.h"
#include "core/support/Text.h"

namespace wb {
namespace {
using namespace std::chrono_literals;
constexpr double trialSeconds = 0.25;
constexpr size_t longestConstant = 200;
constexpr auto compileGrace = 700ms; // an outdated compilation is cheaper to finish than a compiler is to restart

CompileOptions compileOptionsOf(const Request& request, const DeviceChoice& device) {
    CompileOptions options{.architecture = device.architecture,
                           .defines = request.launch.defines,
                           .flags = request.launch.flags,
                           .driverVersion = device.driverVersion,
                           .openFiles = request.openFiles};
    for (const std::string& folder : request.launch.includeFolders)
        options.includeFolders.push_back((request.dataFolder / folder).lexically_normal());
    return options;
}

Result<std::vector<Source>> moreSourcesOf(const Request& request) {
    std::vector<Source> sources;
    for (const std::string& name : request.launch.sources) {
        const std::string path = (request.dataFolder / name).lexically_normal();
        if (path == request.source.path || std::ranges::count(sources, path, &Source::path) > 0)
            continue;
        const auto open = std::ranges::find(request.openFiles, path, &Source::path);
        WB_TRY(text, open != request.openFiles.end() ? open->text : readFile(path, limits::sourceBytes));
        sources.push_back({path, std::move(text)});
    }
    return sources;
}

bool mayBeProgram(const Request& request) {
    if (!request.launch.kernel.empty())
        return request.launch.kernel == wholeProgram;
    return contains(request.source.text, "main") || !request.launch.sources.empty() || !request.executable.empty();
}

Result<> checkRequest(const Request& request) {
    if (request.source.text.size() > limits::sourceBytes)
        return badInput("The source is larger than the limit of {}.", readableBytes(limits::sourceBytes));
    if (request.source.text.find('\0') != std::string::npos)
        return badInput("{} is binary or UTF-16. Save it as UTF-8 text.", request.source.path);
    if (request.source.path.find_first_of("\"\n") != std::string::npos)
        return badInput("NVRTC cannot take a path with a quotation mark or a line break in it. Rename {}.",
                        request.source.path);
    for (const std::string& define : request.launch.defines)
        WB_CHECK(checkDefine(define));
    for (const std::string& flag : request.launch.flags)
        WB_CHECK(checkCompilerFlag(flag));
    return {};
}

Finding findingOf(const Error& error) {
    return {.id = error.code == ErrorCode::WorkerDied  ? FindingId::WorkerDied
                  : error.code == ErrorCode::OverLimit ? FindingId::CompileLimit
                                                       : FindingId::Unavailable,
            .message = error.message};
}
} // namespace

GpuSurvey Engine::survey(bool withFreeMemory) {
    if (const std::scoped_lock lock(m_mutex); m_survey && !withFreeMemory)
        return *m_survey;
    const auto answer = m_runner.call<GpuSurvey>(SurveyRequest{withFreeMemory}, {.limit = 60s});
    const std::scoped_lock lock(m_mutex);
    if (answer)
        m_survey = *answer;
    return answer ? *answer
                  : GpuSurvey{.problem = "asking the driver failed: " + answer.error().message,
                              .cause = FindingId::DriverDoesNotStart};
}

Result<std::vector<ToolkitReport>> Engine::toolkits(const CompileOptions& options) {
    return m_compiler.call<ToolkitsReply>(ToolkitsRequest{options}, {.limit = limits::compileTime})
        .map([](const ToolkitsReply& reply) { return reply.toolkits; });
}

Result<Assistance> Engine::assist(const AssistRequest& request, const std::stop_token& stop) {
    return m_compiler.call<Assistance>(request, {stop, limits::compileTime, compileGrace});
}

Result<Listing> Engine::listing(const Report& compiled, ListingRequest::Language language,
                                const std::stop_token& stop) {
    const Compilation& compilation = compiled.compilation;
    const ListingRequest request{
        language,
        compilation.image,
        compilation.kernel ? compilation.kernel->symbol : "",
        {.architecture = compiled.device.architecture, .driverVersion = compiled.device.driverVersion}};
    return m_lister.call<Listing>(request, {stop, limits::compileTime});
}

Result<Report> Engine::handle(const Request& request, const Supervision& supervision) {
    WB_CHECK(checkRequest(request));
    Report report;
    const Result<> outcome = advance(request, supervision, report);
    if (supervision.stop.stop_requested())
        return fail(ErrorCode::Cancelled, "Stopped.");
    if (!outcome && (outcome.error().code == ErrorCode::BadInput || outcome.error().code == ErrorCode::LosesValues))
        return tl::unexpected(outcome.error());
    if (!outcome)
        report.findings.push_back(findingOf(outcome.error()));
    if (request.expectsMore && report.isOk())
        prepareBlanks(report.launch);
    report.request = request;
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
    if (auto planned = request.goal != Request::Goal::Check ? m_latestPlan.find(request) : std::nullopt) {
        report = std::move(*planned);
        return request.goal == Request::Goal::Run ? run(request, supervision, report) : Result<>();
    }
    const auto began = LatestPlan::Time::clock::now();
    m_compiler.prepare(headStartFor(request)); // it works while the driver starts
    GpuSurvey gpus = mayUseGpu(request.device) ? survey() : GpuSurvey();
    WB_TRY(choice, chooseDevice(request.device, request.architecture, gpus));
    report.device = choice;
    if (request.goal != Request::Goal::Check && request.executable.empty())
        m_runner.prepare(PrepareRequest{choice.device, request.expectsMore, readyBlanks()});
    if (request.goal != Request::Goal::Check && !mayBeProgram(request) && request.launch.grid.empty())
        m_trialRunner.prepare(PrepareRequest{simulatorInfo(choice.device.architecture)});
    WB_CHECK(compile(request, supervision.stop, report));
    while (request.device == "auto" && report.device.device.isGpu() && report.compilation.nvrtcVersion == 0 &&
           request.executable.empty()) {
        const DeviceInfo unusable = report.device.device;
        std::erase_if(gpus.gpus, [&](const DeviceInfo& gpu) { return gpu.architecture == unusable.architecture; });
        gpus.problem = fmt::format("no NVRTC here suits the {} and its driver (see the set-up check)", unusable.name);
        report = {.device = chooseDevice("auto", request.architecture, gpus).value()};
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
    if (request.expectsMore && !supervision.stop.stop_requested()) // a trial that was stopped has taught nothing
        m_latestPlan.keep(request, report, began);
    return request.goal == Request::Goal::Run && report.isOk() ? run(request, supervision, report) : Result<>();
}

Result<> Engine::compile(const Request& request, const std::stop_token& stop, Report& report) {
    const Stopwatch stopwatch;
    CompileRequest job{request.source,           compileOptionsOf(request, report.device), request.launch.kernel,
                       request.kernelIsOptional, request.goal == Request::Goal::Check,     request.expectsMore};
    job.repairs = request.repairs;
    job.executable = request.executable;
    WB_TRY(moreSources, moreSourcesOf(request));
    job.moreSources = std::move(moreSources);
    for (const auto& [name, text] : request.launch.arguments)
        if (text.size() <= longestConstant)
            job.settings[name] = text;
    if (!contains(job.source.text, "\n")) // to a compiler, a lone CR ends no comment
        std::ranges::replace(job.source.text, '\r', '\n');
    if (std::optional<std::string> lifted = liftedKernels(job.source.text))
        job.source.text = std::move(*lifted);
    if (const RepairedText repaired = request.repairs ? repairPaste(job.source.text) : RepairedText();
        !repaired.changes.empty()) {
        job.source.text = repaired.text;
        report.findings.push_back(repairedFinding(repaired, job.source.path));
    }
    WB_TRY(compilation,
           m_compiler.call<Compilation>(
               job, {stop, mayBeProgram(request) ? limits::programBuildTime : limits::compileTime, compileGrace}));
    append(report.findings, std::exchange(compilation.findings, {}));
    report.compilation = std::move(compilation);
    report.compileMs = stopwatch.milliseconds();
    if (hasErrors(report.findings) || report.compilation.outline.kernels.empty())
        if (const RepairedText repairable = repairPaste(job.source.text); !repairable.changes.empty())
            report.findings.insert(report.findings.begin(), damageFinding(repairable, job.source.path));
    return {};
}

std::optional<LaunchOutcome> Engine::trial(const Report& report, const Launch& launch, LaunchOptions::Trial kind,
                                           const std::stop_token& stop) {
    const CompiledKernel& kernel = report.compilation.kernel.value();
    const DeviceInfo simulator = simulatorInfo(report.device.device.architecture);
    auto bound = checkLaunch({launch.geometry.grid, launch.geometry.block, 0}, kernel.resources, simulator)
                     ? badInput("")
                     : boundCallOf(kernel, launch, report.inputs);
    if (!bound)
        return std::nullopt;
    bound->call.options = {.timeoutSeconds = trialSeconds, .trial = kind};
    const RunRequest request{simulator,
                             {report.compilation.image.ptx, {}, report.compilation.image.userFiles},
                             *bound,
                             RunRequest::Purpose::Replay};
    const auto reply = m_trialRunner.call<RunReply>(request, {stop, 10s, 1s});
    return reply ? std::optional(reply->outcome) : std::nullopt;
}

Result<> Engine::plan(const Request& request, const std::stop_token& stop, Report& report) {
    const CompiledKernel& kernel = report.compilation.kernel.value();
    report.inferred = inferLaunch(kernel.signature, kernel.resources, request.launch, request.dataFolder,
                                  [&](const Launch& launch, LaunchOptions::Trial kind) {
                                      return stop.stop_requested() ? std::nullopt : trial(report, launch, kind, stop);
                                  });
    append(report.findings, std::exchange(report.inferred.findings, {}));
    for (const std::string& name : request.requiredNames)
        if (!report.inferred.spec.arguments.contains(name)) {
            std::vector<std::string> known(kernel.signature.arguments.size());
            std::ranges::transform(kernel.signature.arguments, known.begin(), &Argument::name);
            for (const Constant& constant : kernel.signature.constants)
                known.push_back(constant.name);
            std::ranges::copy(report.inferred.ownSizes, std::back_inserter(known));
            return badInput("{} has no argument {}. It has: {}.", kernel.signature.name, name,
                            known.empty() ? "none" : joined(known, ", "));
        }
    report.launch = Evaluation(kernel.signature, report.inferred.spec, request.dataFolder).launch();
    report.coverage = coverageOf(kernel.signature, report.inferred.spec, report.launch.geometry, request.dataFolder);
    if (auto refusal = report.launch.errors.empty()
                           ? checkLaunch(report.launch.geometry, kernel.resources, report.device.device)
                           : std::nullopt) {
        refusal->location = kernel.signature.location;
        report.findings.push_back(*refusal);
        if (!refusal->facts.contains("field") || request.launch.text("<" + refusal->facts.at("field") + ">").empty())
            weighGuesses(report.findings, request.launch, report.inferred);
    }
    return {};
}

} // namespace wb
