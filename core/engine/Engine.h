#pragma once
#include "core/engine/LatestPlan.h"

#include <future>

namespace wb {
/// What the window and the command line both call. It owns the workers, and never loads the driver, NVRTC or user code
/// itself. Its calls block; several threads may call at once.
class Engine {
public:
    /// Fails for a wrong call and when stopped. Everything else, a worker's death too, is a finding.
    Result<Report> handle(const Request& request, const Supervision& supervision = {});
    Result<Assistance> assist(const AssistRequest& request, const std::stop_token& stop);

    Result<Listing> listing(const Report& compiled, ListingRequest::Language language, const std::stop_token& stop);
    /// Of a kernel that has run on a GPU.
    Result<Timing> time(const Report& run, double seconds, const std::stop_token& stop);
    /// Asks the driver once, unless free memory is wanted.
    GpuSurvey survey(bool withFreeMemory = false);
    Result<std::vector<ToolkitReport>> toolkits(const CompileOptions& options);

private:
    std::optional<Message> headStartFor(const Request& request);
    Result<> advance(const Request& request, const Supervision& supervision, Report& report);
    Result<> compile(const Request& request, const std::stop_token& stop, Report& report);
    /// Runs the first and the last blocks on the simulator, to see how the kernel uses its buffers.
    std::optional<LaunchOutcome> trial(const Report& report, const Launch& launch, LaunchOptions::Trial kind,
                                       const std::stop_token& stop);
    Result<> plan(const Request& request, const std::stop_token& stop, Report& report);
    Result<> run(const Request& request, const Supervision& supervision, Report& report);
    Result<> runProgram(const Request& request, const Supervision& supervision, Report& report);
    std::vector<Buffer> readyBlanks();
    KeptInputs takeBlanks();
    void prepareBlanks(const Launch& launch);
    Result<RunReply> callRunner(const RunRequest& request, const Worker::Patience& patience,
                                const Worker::Listener& listener = {});

    Worker m_compiler{Worker::Kind::Compiler, "compiler"};
    Worker m_runner{Worker::Kind::Runner, "process that runs kernels"};
    /// These two are apart, so that no compilation waits for a long listing, and no plan for a long run.
    Worker m_lister{Worker::Kind::Compiler, "disassembler", Worker::Priority::Low};
    Worker m_trialRunner{Worker::Kind::Runner, "process that tries launches"};
    std::mutex m_mutex;
    std::optional<GpuSurvey> m_survey;
    KeptInputs m_inputs;                     ///< Of the latest run.
    std::shared_future<KeptInputs> m_blanks; ///< For the next run.
    LatestPlan m_latestPlan;
};
} // namespace wb
