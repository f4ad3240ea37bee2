// The part of the Engine that runs and times single kernels.
#include "core/engine/AfterRun.h"
#include "core/engine/Engine.h"

namespace wb {
namespace {
// Finishing an outdated timing is cheaper than opening the GPU again.
constexpr std::chrono::milliseconds timingGrace{400};
constexpr double doubtfulRunSeconds = 1;
} // namespace

std::vector<Buffer> Engine::readyBlanks() {
    const std::scoped_lock lock(m_mutex);
    std::vector<Buffer> buffers;
    if (m_blanks.valid() && m_blanks.wait_for(std::chrono::seconds(0)) == std::future_status::ready)
        for (const auto& [key, blank] : m_blanks.get())
            buffers.push_back(blank.buffer);
    return buffers;
}

KeptInputs Engine::takeBlanks() {
    const std::shared_future<KeptInputs> blanks = (std::scoped_lock(m_mutex), std::move(m_blanks));
    return blanks.valid() ? blanks.get() : KeptInputs();
}

void Engine::prepareBlanks(const Launch& launch) {
    std::shared_future<KeptInputs> blanks = std::async(std::launch::async, blanksFor, launch, takeBlanks());
    const std::scoped_lock lock(m_mutex);
    std::swap(m_blanks, blanks);
}

// A GPU that has failed is of no use to that process again.
Result<RunReply> Engine::callRunner(const RunRequest& request, const Worker::Patience& patience,
                                    const Worker::Listener& listener) {
    Result<RunReply> reply = m_runner.call<RunReply>(request, patience, listener);
    if (reply ? reply->isDeviceLost : reply.error().code == ErrorCode::Unavailable)
        m_runner.kill();
    return reply;
}

Result<Timing> Engine::time(const Report& run, double seconds, const std::stop_token& stop) {
    WB_TRY(bound, boundCallOf(run.compilation.kernel.value(), run.launch, run.inputs));
    bound.call.options = run.request.options;
    const RunRequest request{run.device.device, run.compilation.image, bound, RunRequest::Purpose::Timing, seconds};
    return callRunner(request, {.stop = stop, .grace = timingGrace}).map([](const RunReply& reply) {
        return reply.timing;
    });
}

Result<> Engine::run(const Request& request, const Supervision& supervision, Report& report) {
    const CompiledKernel& kernel = report.compilation.kernel.value();
    const DeviceInfo& device = report.device.device;
    WB_CHECK(checkFitsMemory(report.launch));
    if (request.expectsMore) {
        const KeptInputs earlier = (std::scoped_lock(m_mutex), m_inputs);
        WB_TRY(inputs, keepInputs(kernel.signature, report.launch, device.isGpu(), earlier));
        const std::scoped_lock lock(m_mutex);
        m_inputs = report.inputs = inputs;
    }
    KeptInputs ready = takeBlanks();
    ready.insert(report.inputs.begin(), report.inputs.end());
    WB_TRY(bound, boundCallOf(kernel, report.launch, ready));
    if (!device.isGpu())
        WB_CHECK(copyKeptInputs(bound));
    bound.call.options = request.options;
    // Nobody wants to wait out the whole limit for a launch that is likely wrong.
    if (report.inferred.seemsEndless && !report.inferred.doubts.empty() && request.options.timeoutSeconds == 0)
        bound.call.options.timeoutSeconds = doubtfulRunSeconds;
    const auto reply =
        callRunner({device, report.compilation.image, bound}, {supervision.stop}, supervision.listener());
    if (request.expectsMore && (!reply || reply->isDeviceLost)) // the next one opens the GPU while the user reads
        m_runner.prepare(PrepareRequest{device, true});
    WB_CHECK(reply);

    report.hasRun = true;
    report.output = reply->outcome.output;
    report.kernelMs = reply->outcome.kernelMs;
    report.isDeviceLost = reply->isDeviceLost;
    if (!reply->isDeviceLost)
        report.buffers = buffersOf(bound, reply->changedInputs);

    Findings findings = reply->outcome.findings;
    if (reply->outcome.completed && !hasErrors(findings))
        append(findings, findUnwritten(report.buffers));
    if (request.options.checks && reply->outcome.completed && !hasErrors(findings)) {
        report.hasNonFiniteOutput = hasNonFiniteOutput(report.buffers, report.launch);
        report.hasOverflowedHalf = reply->outcome.hasOverflowedHalf;
    }
    weighGuesses(findings, request.launch, report.inferred);
    for (Finding& finding : findings)
        if (finding.location.line == 0 && finding.id != FindingId::LaunchNeeded)
            finding.location = kernel.signature.location;
    append(report.findings, findings);
    return {};
}
} // namespace wb
