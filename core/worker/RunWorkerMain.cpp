#include "core/gpu/Gpu.h"
#include "core/program/Host.h"
#include "core/sim/Simulator.h"
#include "core/worker/Channel.h"

namespace wb {
namespace {
class Devices {
public:
    Result<Device*> open(const DeviceInfo& info) {
        std::unique_ptr<Device>& device = m_open[{info.ordinal, info.architecture}];
        if (!device && info.isGpu()) {
            WB_TRY(gpu, openGpu(info.ordinal));
            device = std::move(gpu);
        } else if (!device) {
            warmUpSimulator();
            device = makeSimulator(info.architecture);
        }
        return device.get();
    }

private:
    std::map<std::pair<int, int>, std::unique_ptr<Device>> m_open;
};

/// Mapping a buffer's pages takes about as long as filling them, and can be done while the kernel compiles.
class MappedAhead {
public:
    void keep(std::vector<Buffer> blanks) {
        for (Buffer& blank : blanks) {
            useFor(blank);
            blank.bytes.prefault();
            blank.written.prefault();
        }
        m_blanks = std::move(blanks);
    }

    void useFor(Buffer& buffer) const {
        for (const Buffer& blank : m_blanks)
            if (blank.name == buffer.name && blank.bytes.sharesFileWith(buffer.bytes))
                buffer = blank;
    }

private:
    std::vector<Buffer> m_blanks;
};

Result<RunReply> run(Device& device, RunRequest& request, Channel& channel) {
    WB_CHECK(device.load(request.image));
    if (request.purpose == RunRequest::Purpose::Replay)
        for (Binding& binding : request.launch.bindings) {
            WB_TRY(scratch, binding.buffer.bytes.scratchCopy());
            binding.buffer.bytes = scratch;
        }
    WB_CHECK(bindBuffers(request.launch, device));
    if (request.purpose == RunRequest::Purpose::Timing)
        return device.time(request.launch.call, request.timingSeconds).map([](const Timing& timing) {
            return RunReply{.timing = timing};
        });
    WB_TRY(outcome, device.launch(request.launch.call,
                                  [&](double fraction) { std::ignore = channel.send(Progress{fraction}); }));
    WB_TRY(changed, request.purpose == RunRequest::Purpose::Results && !device.isLost() ? device.readBack()
                                                                                        : std::vector<Buffer>());
    return RunReply{std::move(outcome), std::move(changed), device.isLost()};
}
} // namespace
} // namespace wb

int main() {
    using namespace wb;
    Devices devices;
    MappedAhead mappedAhead;
    return serve([&](Message& request, Channel& channel) -> std::optional<Message> {
        if (const auto* survey = std::get_if<SurveyRequest>(&request))
            return surveyGpus(survey->withFreeMemory);
        if (const auto* prepare = std::get_if<PrepareRequest>(&request)) {
            // A failure shows again when it is used.
            if (const Result<Device*> device = devices.open(prepare->device); device && prepare->expectsMore)
                std::ignore = (*device)->prepareForMore();
            mappedAhead.keep(prepare->blanks);
            return std::nullopt;
        }
        if (const auto* job = std::get_if<ProgramRequest>(&request)) {
            program::showOnly(job->device);
            const Result<Device*> device = devices.open(
                job->device.isGpu() ? DeviceInfo{.ordinal = 0, .architecture = job->device.architecture} : job->device);
            return device ? program::runProgram(*job, **device, channel) : device.error();
        }
        if (const auto* exec = std::get_if<ExecRequest>(&request))
            return program::execProgram(*exec);
        auto* launch = std::get_if<RunRequest>(&request);
        const Result<Device*> device =
            launch ? devices.open(launch->device) : badInput("The run worker does not know this request.");
        if (!device)
            return device.error();
        for (Binding& binding : launch->launch.bindings)
            mappedAhead.useFor(binding.buffer);
        std::ignore = channel.send(asMessage(run(**device, *launch, channel)));
        (*device)->releaseAll(); // after the reply, so that the user does not wait for it
        if (launch->purpose == RunRequest::Purpose::Results)
            mappedAhead.keep({});
        return std::nullopt;
    });
}
