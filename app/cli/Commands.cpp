#include "app/cli/Commands.h"

#include "app/cli/JsonOutput.h"
#include "app/cli/TerminalOutput.h"
#include "core/engine/AwkwardSizes.h"
#include "core/explain/Catalogue.h"
#include "core/launch/LaunchFile.h"
#include "core/support/Text.h"

#include <unistd.h>

namespace wb::cli {
namespace {
// The program is in a process group of its own, which may not read the terminal, so its input is passed on.
void forwardInput(const std::shared_ptr<ProgramInput>& input) {
    std::string chunk(1 << 16, '\0');
    for (ssize_t count = 0; (count = read(STDIN_FILENO, chunk.data(), chunk.size())) > 0 &&
                            input->write({chunk.data(), size_t(count)}, true);) {
    }
    input->close();
}

Supervision supervisionFor(const Options& options) {
    Supervision supervision{.input = std::make_shared<ProgramInput>()};
    supervision.onProgramStart = [input = supervision.input] { std::thread(forwardInput, input).detach(); };
    if (options.printsJson)
        return supervision;
    supervision.onProgress = showProgress;
    supervision.onOutput = [](std::string_view text, bool isError) {
        std::fwrite(text.data(), 1, text.size(), isError ? stderr : stdout);
        std::fflush(stdout);
    };
    return supervision;
}

template <typename Action>
Result<> forEachNamed(const Report& report, const Assignments& assignments, Action action) {
    for (const auto& [name, file] : report.buffers.empty() && !report.isOk() ? Assignments() : assignments) {
        const auto buffer = std::ranges::find(report.buffers, name, &Buffer::name);
        if (buffer == report.buffers.end())
            return badInput("{} is not a buffer.", name);
        WB_CHECK(action(*buffer, file));
    }
    return {};
}

void noteMismatch(const Buffer& buffer, const Buffer& expected, const std::string& origin, const Tolerance& tolerance,
                  Findings& findings) {
    const auto comparison = compare(buffer, expected, tolerance);
    if (!comparison || comparison->differing > 0)
        findings.push_back(
            {.id = FindingId::Mismatch,
             .message = comparison ? describe(*comparison, buffer, expected) : comparison.error().message,
             .facts = {{"name", buffer.name}, {"file", origin}}});
}

Result<> checkExpected(const Buffer& buffer, const std::string& file, const Tolerance& tolerance, Report& report) {
    WB_TRY(expected, loadBuffer(file, buffer.type));
    // A flat shape says nothing about rows, and neither does one that we guessed.
    const bool isShapeGiven =
        !report.compilation.isProgram && std::ranges::count(report.inferred.fittedBuffers, buffer.name) == 0;
    const bool differs = buffer.shape.size() == expected.shape.size() ? buffer.shape != expected.shape
                                                                      : buffer.shape.back() != expected.shape.back();
    if (isShapeGiven && buffer.shape.size() > 1 && expected.shape.size() > 1 && differs)
        report.findings.push_back({.id = FindingId::Mismatch,
                                   .message = fmt::format("{} has the shape {}, and the file has {}.", buffer.name,
                                                          formatShape(buffer.shape), formatShape(expected.shape)),
                                   .facts = {{"name", buffer.name}, {"file", file}}});
    else
        noteMismatch(buffer, expected, file, tolerance, report.findings);
    return {};
}

Result<> compareWithSimulator(Replayer& replayer, Report& report, const Tolerance& tolerance) {
    WB_TRY(simulated, replayer.results(report, {}));
    for (size_t index = 0; index < report.buffers.size(); ++index)
        noteMismatch(report.buffers[index], simulated[index], "the simulator", tolerance, report.findings);
    return {};
}

Result<Report> launchedBy(Engine& engine, const Request& request, const Supervision& supervision) {
    WB_TRY(report, engine.handle(request, supervision));
    if (report.compilation.isProgram && !request.mayRunHostCode)
        return badInput(
            "This file has a main(), which makes its own launches. Name a kernel with --kernel to launch it alone.");
    if (!report.launch.errors.empty())
        return badInput("{}: {}", replaced(replaced(report.launch.errors.begin()->first, "<", "--"), ">", ""),
                        report.launch.errors.begin()->second);
    return std::move(report);
}

Insights checkedOnSimulator(Replayer& replayer, Report& report, const Options& options) {
    Insights insights;
    if (needsFollowUp(report)) {
        const FollowUp result = followUp(replayer, report, options.checkSeconds, {});
        report.findings = result.findings;
        if (needsChecks(report))
            insights.followUp = result;
    }
    const std::optional<FollowUp>& checked = insights.followUp;
    if (options.requiresChecks && checked && (report.compilation.isProgram || checked->checkedBlocks < checked->blocks))
        report.findings.push_back({.id = FindingId::NotChecked,
                                   .message = report.compilation.isProgram
                                                  ? "On a GPU, a program is checked only in part."
                                                  : checked->account,
                                   .topic = "checks-required"});
    return insights;
}

// Only what the sweep varies is saved: the other options of this one call are not meant to last.
Result<> saveInLaunchFile(const SweepPoint& best, const std::vector<SweepAxis>& axes, const Path& source,
                          const std::string& kernel) {
    WB_TRY(saved, readLaunchFile(launchPathFor(source)));
    saved.select(kernel, saved.selected.kernel.empty());
    adoptSweptValues(saved.selected, best, axes);
    return writeFile(launchPathFor(source), {formatLaunchFile(saved)});
}

int finish(const Options& options, const Request& request, Report& report, const Insights& insights = {}) {
    wb::explain(report.findings);
    if (options.printsJson)
        printJson(report, insights);
    else
        printReport(report, request, insights);
    return report.isOk() ? 0 : foundErrors;
}
} // namespace

Result<int> run(const Options& options) {
    WB_TRY(saves, assignmentsOf(options.saves, "--save"));
    WB_TRY(expectations, assignmentsOf(options.expectations, "--expect"));
    for (const auto& [name, file] : saves)
        WB_CHECK(checkSavable(file));
    WB_TRY(request, requestOf(options, Request::Goal::Run));
    Engine engine;
    const Supervision supervision = supervisionFor(options);
    request.mayRunHostCode &= !options.profiles && !options.comparesWithSimulator;
    WB_TRY(report, launchedBy(engine, request, supervision));
    Replayer replayer;
    Insights insights = checkedOnSimulator(replayer, report, options);
    if (options.profiles && report.hasRun) {
        const Result<Profile> profile = profileOf(replayer, report, 0, supervision);
        if (profile)
            insights.profile = *profile;
        else
            report.findings.push_back({.id = FindingId::Unavailable, .message = profile.error().message});
    }
    if (options.comparesWithSimulator && !report.buffers.empty())
        WB_CHECK(compareWithSimulator(replayer, report, options.tolerance));
    if (options.triesAwkwardSizes) {
        WB_TRY(trials, tryAwkwardSizes(engine, request, {}));
        append(report.findings, trials);
    }
    WB_CHECK(forEachNamed(report, saves,
                          [](const Buffer& buffer, const std::string& file) { return saveBuffer(file, buffer); }));
    WB_CHECK(forEachNamed(report, expectations, [&](const Buffer& first, const std::string& file) -> Result<> {
        for (const Buffer& buffer : report.buffers) // a program may allocate under one name several times
            if (buffer.name == first.name)
                WB_CHECK(checkExpected(buffer, file, options.tolerance, report));
        return {};
    }));
    return finish(options, request, report, insights);
}

Result<int> bench(const Options& options) {
    WB_TRY(axes, parseSweep(joined(options.sweeps, " ")));
    if (options.appliesBest && (axes.empty() || options.file == "-"))
        return badInput("--apply needs a --sweep, and a source file to save the launch beside.");
    WB_TRY(request, requestOf(options, Request::Goal::Run));
    request.mayRunHostCode = false;
    request.expectsMore = true;
    Engine engine;
    const Supervision supervision = supervisionFor(options);
    WB_TRY(report, launchedBy(engine, request, supervision));
    if (report.isOk() && !report.device.device.isGpu() && (axes.empty() || options.appliesBest))
        return badInput("Only a GPU can time a kernel. {} 'warpbench run --profile' counts its costs without one.",
                        report.device.reason);
    Replayer replayer;
    Insights insights = checkedOnSimulator(replayer, report, options);
    if (canBeTimed(report)) {
        WB_TRY(speed, speedOf(engine, replayer, report, options.benchSeconds, {}));
        insights.speed = speed;
    }
    if (report.isOk() && !axes.empty()) {
        const bool hasTolerance = options.tolerance.relative > 0 || options.tolerance.absolute > 0;
        WB_TRY(swept, sweep(engine, request, axes, hasTolerance ? std::optional(options.tolerance) : std::nullopt,
                            supervision));
        if (options.appliesBest && !swept.best)
            return badInput("No combination gave the same results as the launch itself, so none was applied.");
        if (options.appliesBest)
            WB_CHECK(
                saveInLaunchFile(swept.points[*swept.best], axes, request.source.path, report.inferred.spec.kernel));
        insights.sweep = swept;
    }
    return finish(options, request, report, insights);
}

Result<int> exec(const Options& options) {
    WB_TRY(request, requestToExecute(options));
    Engine engine;
    WB_TRY(report, engine.handle(request, supervisionFor(options)));
    Replayer replayer;
    const Insights insights = checkedOnSimulator(replayer, report, options);
    return finish(options, request, report, insights);
}

Result<int> check(const Options& options) {
    WB_TRY(request, requestOf(options, Request::Goal::Check));
    WB_TRY(report, Engine().handle(request));
    return finish(options, request, report);
}

Result<int> explain(const Options& options) {
    WB_TRY(log, readInput(options.file, limits::logBytes));
    const Findings findings = explainLog(log);
    if (options.printsJson)
        printJson(findings);
    else
        printFindings(findings, {});
    return 0;
}

Result<int> doctor(const Options& options) {
    Engine engine;
    const Diagnosis diagnosis = diagnose(engine);
    if (options.fetches && diagnosis.seriesToFetch != 0) {
        execl(nvrtcFetcher().c_str(), "fetch-nvrtc", std::to_string(diagnosis.seriesToFetch).c_str(), nullptr);
        return badInput("Cannot start {}: {}.", nvrtcFetcher().string(), systemError());
    }
    if (options.fetches)
        return 0;
    if (options.printsJson)
        printJson(diagnosis);
    else
        printDiagnosis(diagnosis);
    return hasErrors(diagnosis.findings) ? foundErrors : 0;
}

int reportWrongCall(const Options& options, const Error& error) {
    if (options.printsJson)
        printJson(Findings{{.id = FindingId::WrongCall, .message = error.message, .explanation = error.message}});
    fmt::print(stderr, "warpbench: {}\n", error.message);
    return wrongCall;
}
} // namespace wb::cli
