#pragma once
#include "core/engine/Request.h"
#include "core/engine/Worker.h"

namespace wb {
/// What the window and the command line both call. It owns the workers, and never loads the driver, NVRTC or user code
/// itself. Its calls block; several threads may call at once.
class Engine {
public:
    Engine();

    /// Fails for a wrong call and when stopped. Everything else, a worker's death too, is a finding.
    Result<Report> handle(const Request& request, const Supervision& supervision = {});
    Result<Assistance> assist(const AssistRequest& request, const std::stop_token& stop);

    /// Asks the driver once, unless free memory is wanted.
    GpuSurvey survey(bool withFreeMemory = false);
    Result<std::vector<ToolkitReport>> toolkits(const CompileOptions& options);

private:
    std::optional<Message> headStartFor(const Request& request);
    Result<> advance(const Request& request, const Supervision& supervision, Report& report);
    Result<> compile(const Request& request, const std::stop_token& stop, Report& report);
    Result<> plan(const Request& request, const std::stop_token& stop, Report& report);
    Result<> run(const Request& request, const Supervision& supervision, Report& report);
    Result<> runProgram(const Request& request, const Supervision& supervision, Report& report);
    std::optional<LaunchOutcome> trial(const Report& report, const Launch& launch, const std::stop_token& stop);

    Worker m_compiler;
    Worker m_runner;
    Worker m_trialRunner; ///< Of its own, so that planning goes on during a long run.
    std::mutex m_mutex;
    std::optional<GpuSurvey> m_survey;
};
} // namespace wb
