#include "app/window/RunController.h"

#include "app/common/Strings.h"
#include "core/engine/AwkwardSizes.h"

namespace wb {
namespace {
constexpr int pauseMs = 110;
constexpr int frameMs = 16;
constexpr double checkSeconds = 20;
constexpr double briefTimingSeconds = 0.05;
constexpr double fullTimingSeconds = 0.5;
constexpr double slowestTimedUnaskedMs = 50; // the next run has to wait for a timing to end

// In the window, a wrong call is one more thing for the Problems list.
Report reportOf(const Error& error) {
    return {.findings = {{.id = FindingId::WrongCall,
                          .message = error.message,
                          .summary = error.message,
                          .explanation = error.message}}};
}

void listLaunchErrors(Report& report) {
    for (const auto& [key, message] : report.launch.errors) {
        const std::string field = key.starts_with('<') ? "The " + key.substr(1, key.size() - 2) : key;
        append(report.findings, reportOf({.message = fmt::format("{}, in the launch: {}", field, message)}).findings);
    }
}
} // namespace

RunController::RunController(Engine& engine, std::function<std::vector<Source>()> unsavedFiles)
    : m_engine(engine), m_unsavedFiles(std::move(unsavedFiles)) {
    m_pause.setSingleShot(true);
    m_pause.setInterval(pauseMs);
    connect(&m_pause, &QTimer::timeout, this, &RunController::onPause);
    m_firstPaint.setSingleShot(true);
    m_firstPaint.setInterval(frameMs);
    connect(&m_firstPaint, &QTimer::timeout, this, &RunController::followUp);
}

void RunController::setDocument(Document* document) {
    disconnect(m_edits);
    m_document = document;
    m_edits = connect(document, &Document::edited, &m_pause, qOverload<>(&QTimer::start));
    m_pause.start();
}

void RunController::setSettings(const Settings& settings) {
    m_settings = settings;
    if (m_document)
        m_document->touch();
}

void RunController::onPause() {
    if (m_document)
        start(m_settings.isLive && m_document->isRunStale() && m_document->launch().kernel != wholeProgram
                  ? Request::Goal::Run
                  : Request::Goal::Plan);
}

void RunController::run() {
    emit aboutToRun();
    m_pause.stop();
    start(Request::Goal::Run, true);
}

void RunController::preview() {
    m_pause.stop();
    start(Request::Goal::Run);
}

void RunController::stop() {
    m_pause.stop();
    m_planning.stop();
    m_running.stop();
    m_firstPaint.stop();
    m_checking.stop();
    m_timing.stop();
    emit runningChanged();
}

Request RunController::requestFor(Request::Goal goal) const {
    Request request = m_document->request(goal);
    // Only a file that the program can name matters. Any other would keep a plan from being used again.
    for (Source& file : m_unsavedFiles())
        if (file.path != request.source.path &&
            (Path(file.path).extension() != ".cu" || !request.launch.sources.empty() ||
             contains(request.source.text, Path(file.path).filename().native())))
            request.openFiles.push_back(std::move(file));
    request.device = m_settings.device;
    request.architecture = m_settings.architecture;
    request.options = m_settings.options;
    return request;
}

Supervision RunController::supervisionFor(const std::stop_token& stop) {
    Supervision supervision{.stop = stop, .input = std::make_shared<ProgramInput>()};
    supervision.onProgress = [this, stop](double fraction) {
        m_running.post(stop, [this, fraction] { emit progressed(fraction); });
    };
    supervision.onProgramStart = [this, stop, input = supervision.input] {
        m_running.post(stop, [this, input] { emit programStarted(input); });
    };
    supervision.onOutput = [this, stop](std::string_view text, bool isError) {
        m_running.post(stop, [this, text = std::string(text), isError] { emit printed(text, isError); });
    };
    return supervision;
}

void RunController::start(Request::Goal goal, bool mayRunHostCode) {
    m_planning.stop();
    if (goal == Request::Goal::Run)
        m_timing.stop();
    Request request = requestFor(goal);
    request.mayRunHostCode = mayRunHostCode;
    const auto work = [this, request](const std::stop_token& stop) {
        Result<Report> report = m_engine.handle(request, supervisionFor(stop));
        if (report)
            listLaunchErrors(*report);
        return std::make_shared<const Report>(report ? std::move(*report) : reportOf(report.error()));
    };
    const auto deliver = [this, goal, mayRunHostCode, document = m_document,
                          revision = m_document->revision()](const ReportPointer& report) {
        const bool isAccepted = document && document->accept(report, revision);
        if (isAccepted && report->hasRun) {
            m_checking.stop();
            m_justRun = document;
            needsFollowUp(*report) || canBeTimed(*report) ? m_firstPaint.start() : m_firstPaint.stop();
        }
        emit runningChanged();
        if (isAccepted) {
            emit reported(document);
        } else if (document && document == m_document) {
            start(goal,
                  mayRunHostCode && !(report->hasRun && report->compilation.isProgram)); // never twice for one command
        }
    };
    (goal == Request::Goal::Run ? m_running : m_planning).start(work, deliver);
    emit runningChanged();
}

void RunController::followUp() {
    if (!m_justRun)
        return;
    const ReportPointer run = m_justRun->latestRun();
    if (needsFollowUp(*run))
        m_checking.start(
            [this, run](const std::stop_token& stop) { return wb::followUp(m_replayer, *run, checkSeconds, {stop}); },
            [this, run, document = m_justRun](const FollowUp& result) {
                if (document)
                    document->acceptFollowUp(run, result);
                emit reported(document);
            });
    if (canBeTimed(*run) && run->kernelMs <= slowestTimedUnaskedMs && !isRunning())
        time(m_justRun, briefTimingSeconds);
}

void RunController::time(Document* document, double seconds) {
    const ReportPointer run = document->latestRun();
    m_timing.start(
        [this, run, seconds](const std::stop_token& stop) {
            return speedOf(m_engine, m_trafficReplayer, *run, seconds, stop);
        },
        [this, run, document = QPointer(document)](const Result<Speed>& speed) {
            if (document && speed)
                document->acceptSpeed(run, *speed);
            emit timed(speed ? QString() : qt(speed.error().message));
        });
}

void RunController::timeAgain() {
    if (m_document->latestRun() && canBeTimed(*m_document->latestRun()))
        time(m_document, fullTimingSeconds);
}

void RunController::sweep(const std::vector<SweepAxis>& axes) {
    m_running.start(
        [this, axes, request = requestFor(Request::Goal::Run)](const std::stop_token& stop) {
            return wb::sweep(m_engine, request, axes, std::nullopt, supervisionFor(stop));
        },
        [this, document = m_document](const Result<Sweep>& result) {
            emit runningChanged();
            emit swept(document, result.value_or(Sweep()), result ? QString() : qt(result.error().message));
        });
    emit runningChanged();
}

void RunController::tryAwkwardSizes() {
    const auto work = [this, request = requestFor(Request::Goal::Run)](const std::stop_token& stop) {
        const Result<Findings> findings = wb::tryAwkwardSizes(m_engine, request, {stop, {}});
        return findings ? *findings : reportOf(findings.error()).findings;
    };
    m_running.start(work, [this, document = m_document](const Findings& findings) {
        emit runningChanged();
        if (document) {
            document->replaceFindings(findings);
            emit reported(document);
        }
    });
    emit runningChanged();
}

void RunController::survey() {
    m_surveying.start([this](const std::stop_token&) { return m_engine.survey(true); },
                      [this](const GpuSurvey& survey) { emit surveyed(survey); });
}
} // namespace wb
