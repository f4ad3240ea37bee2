#include "core/program/Launcher.h"

#include "core/program/LaunchInputs.h"
#include "core/support/Text.h"

namespace wb::program {
namespace {
struct Refusal {
    cudaError_t error = cudaErrorInvalidValue;
    Finding finding;
};

cudaError_t codeOfFault(const Finding& finding) {
    if (finding.id == FindingId::Assert)
        return cudaErrorAssert;
    if (finding.id == FindingId::Misaligned)
        return cudaErrorMisalignedAddress;
    if (finding.id == FindingId::HostPointer ||
        isOneOf(finding.topic, "wild-pointer illegal-address outside-surface device-heap-full"))
        return cudaErrorIllegalAddress;
    // What a GPU lets pass, such as a small overrun or a race, gives no error here either.
    return finding.id == FindingId::Timeout ? cudaErrorLaunchTimeout
           : isAnyOf(finding.id, FindingId::Trap, FindingId::StackOverflow, FindingId::GpuFault, FindingId::NeedsGpu)
               ? cudaErrorLaunchFailure
               : cudaSuccess;
}

KernelCall callOf(const Runtime& runtime, const Kernel& kernel, const LaunchOrder& order) {
    KernelCall call{.symbol = kernel.compiled.symbol,
                    .geometry = {.grid = {order.grid.x, order.grid.y, order.grid.z},
                                 .block = {order.block.x, order.block.y, order.block.z},
                                 .sharedBytes = order.sharedBytes},
                    .options = runtime.request.options,
                    .maySynchronizeGrid = order.isCooperative,
                    .cluster = order.cluster};
    call.parameters.reserve(kernel.compiled.resources.parameterBytes.size());
    for (const uint32_t bytes : kernel.compiled.resources.parameterBytes) {
        const auto* value = static_cast<const std::byte*>(order.arguments[call.parameters.size()]);
        call.parameters.emplace_back(value, value + bytes);
    }
    return call;
}

std::optional<Refusal> refusalOf(const Runtime& runtime, const Kernel& kernel, const KernelCall& call) {
    const KernelResources& resources = kernel.compiled.resources;
    if (const std::optional<Finding> finding = checkLaunch(call.geometry, resources, runtime.device)) {
        // CUDA 13 no longer tells a bad configuration from any other bad argument.
        const bool isJustInvalid = runtime.request.program.cudaVersion >= 13000 || contains(finding->topic, "shared");
        return Refusal{.error = finding->topic == "launch-too-many-registers" ? cudaErrorLaunchOutOfResources
                                : isJustInvalid                               ? cudaErrorInvalidValue
                                                                              : cudaErrorInvalidConfiguration,
                       .finding = *finding};
    }
    if (call.geometry.sharedBytes > uint64_t(allowedSharedBytes(kernel)))
        return Refusal{
            .finding = {.id = FindingId::InvalidLaunch,
                        .message = fmt::format(
                            "This launch asks for {} bytes of dynamic shared memory, and the kernel is allowed {}.",
                            call.geometry.sharedBytes, allowedSharedBytes(kernel)),
                        .topic = "launch-shared-opt-in"}};
    const auto resident =
        uint64_t(occupancyOf(needsOf(call.geometry, resources), runtime.device).blocksPerSm) * runtime.device.smCount;
    if (call.maySynchronizeGrid && call.geometry.grid.count() > resident)
        return Refusal{
            .error = cudaErrorCooperativeLaunchTooLarge,
            .finding = {.id = FindingId::InvalidLaunch,
                        .message = fmt::format("This cooperative launch has {}, and only {} can run at once.",
                                               counted(call.geometry.grid.count(), "block"), resident),
                        .topic = "cooperative-launch-too-large"}};
    return std::nullopt;
}

cudaError_t refuse(const Call& call, const LaunchOrder& order, Refusal refusal) {
    refusal.finding.location = call.location();
    if (!order.hasBrackets && !call.site().dropsResult()) // the program has the code in its hands
        refusal.finding.severity = Severity::Note;
    return call->fail(refusal.error, std::move(refusal.finding));
}

Refusal unknownStream() {
    return {.error = cudaErrorInvalidResourceHandle,
            .finding = {.id = FindingId::InvalidLaunch,
                        .message = "The launch names a stream that does not exist.",
                        .topic = "invalid-handle"}};
}

Timeline::Step stepOf(const Site& site, CapturedLaunch launch, const std::string& time) {
    const Geometry& geometry = launch.call.geometry;
    std::string text =
        fmt::format("{}<<<{}, {}>>>{}", launch.kernel, formatExtent(geometry.grid), formatExtent(geometry.block), time);
    return {.kind = Timeline::Step::Kind::Launch,
            .location = site.location,
            .text = std::move(text),
            .launch = std::move(launch)};
}

void absorb(Runtime& runtime, const Site& site, const LaunchOutcome& outcome) {
    if (!outcome.output.empty() && !runtime.printingLaunch)
        runtime.printingLaunch = &site;
    runtime.deviceOutput += outcome.output;
    if (runtime.deviceOutput.size() > limits::outputBytes) { // a GPU's buffer is flushed by later launches too
        std::fwrite(runtime.deviceOutput.data(), 1, runtime.deviceOutput.size(), stdout);
        runtime.deviceOutput.clear();
    }
    runtime.kernelMs += outcome.kernelMs;
    for (Finding finding : outcome.findings) {
        if (finding.location.line == 0)
            finding.location = site.location;
        else
            finding.related.push_back({site.location, "launched here"});
        const auto isPitched = [&](const Timeline::Allocation& allocation) {
            return allocation.pitch != 0 && allocation.name == finding.facts.at("name");
        };
        if (finding.topic == "out-of-bounds" && std::ranges::any_of(runtime.memory.timeline.allocations, isPitched))
            finding.topic = "out-of-bounds-pitched";
        runtime.poison(codeOfFault(finding));
        runtime.report(std::move(finding));
    }
    if (!outcome.completed)
        runtime.poison(cudaErrorLaunchFailure);
}

void simulate(Runtime& runtime, const Kernel& kernel, const KernelCall& call, const Site& site,
              std::vector<Touch>& touches) {
    if (runtime.isPoisoned())
        return;
    LaunchInputs inputs(runtime, kernel, call, site);
    if (inputs.hasHostPointer())
        return runtime.poison(cudaErrorIllegalAddress);
    const bool isKept = runtime.memory.keepsStepFrom(site);
    CapturedLaunch captured = inputs.capture(isKept ? std::optional(Memory::Purpose::Step) : std::nullopt);
    const auto tracking = !call.options.checks                ? Simulator::Tracking::None
                          : runtime.streams.hasSeveralLanes() ? Simulator::Tracking::All
                                                              : Simulator::Tracking::SharedWithHost;
    const Result<LaunchOutcome> outcome = runtime.simulator->launchTracking(call, tracking, touches);
    ++runtime.memory.timeline.launches;
    if (!outcome) {
        runtime.report({.id = FindingId::Unavailable, .location = site.location, .message = outcome.error().message});
        return runtime.poison(cudaErrorLaunchFailure);
    }
    absorb(runtime, site, *outcome);
    if (runtime.memory.listsMoreSteps())
        runtime.memory.record(
            stepOf(site, std::move(captured), fmt::format(": {} of simulator time", readableTime(outcome->kernelMs))),
            inputs.blocks(), isKept);
}

cudaError_t explainRefusal(const Call& call, const LaunchOrder& order, const Kernel* kernel, cudaError_t status) {
    if (status == cudaSuccess || isFault(status))
        return call.observe(status);
    std::optional<Refusal> refusal = kernel ? refusalOf(*call, *kernel, callOf(*call, *kernel, order)) : std::nullopt;
    if (!refusal && kernel && status == cudaErrorInvalidResourceHandle)
        refusal = unknownStream();
    if (!refusal)
        refusal = {
            .finding = {.id = FindingId::InvalidLaunch,
                        .message = fmt::format("The launch was refused: {}.", WB_NVIDIAS(cudaGetErrorString)(status)),
                        .topic = kernel ? "invalid-configuration" : "not-a-kernel"}};
    refusal->error = status;
    return refuse(call, order, *refusal);
}

cudaError_t launchOnGpu(const Call& call, const LaunchOrder& order, const std::function<cudaError_t()>& forward) {
    GpuObserver& gpu = *call->gpu;
    Memory& memory = call->memory;
    const Kernel* kernel = call->kernelAt(order.stub);
    if (!kernel || gpu.captures > 0 || call->isPoisoned())
        return explainRefusal(call, order, kernel, call.unlocked(forward));
    const Site& site = call.site();
    const KernelCall kernelCall = callOf(*call, *kernel, order);
    memory.settle();
    LaunchInputs inputs(*call, *kernel, kernelCall, site);
    const bool isKept = memory.keepsStepFrom(site);
    const bool isChecked = !inputs.hasHostPointer() && gpu.wantsToCheck(site, kernelCall, inputs.bytes());
    const bool isListed = isChecked || memory.listsMoreSteps();
    CapturedLaunch captured;
    if (isKept || isChecked) {
        gpu.noteWorkIn(order.stream); // NVIDIA's libraries may have put work there
        gpu.waitUntilIdle();
        const GpuObserver::Pause pause(&gpu);
        captured = inputs.capture(isChecked ? Memory::Purpose::Checking : Memory::Purpose::Step);
        captured.isForChecking = isChecked && captured.isReplayable();
    } else if (isListed) {
        captured = inputs.capture(std::nullopt);
    }
    gpu.startTiming(order.stub, order.stream);
    const cudaError_t status = forward();
    gpu.stopTiming(order.stream, status == cudaSuccess);
    if (status != cudaSuccess)
        return explainRefusal(call, order, kernel, status);
    gpu.noteWorkIn(order.stream);
    call->latestLaunch = &site;
    ++memory.timeline.launches;
    if (isListed)
        memory.record(stepOf(site, std::move(captured), ""), inputs.blocks(), isKept);
    return cudaSuccess;
}
} // namespace

int allowedSharedBytes(const Kernel& kernel) {
    return kernel.allowedSharedBytes.value_or(int(hardware::defaultSharedBytes) -
                                              kernel.compiled.resources.sharedBytes);
}

Kernel* kernelFor(const Call& call, const void* stub) {
    Kernel* kernel = call->kernelAt(stub);
    if (!kernel)
        call->fail(cudaErrorInvalidDeviceFunction, {.id = FindingId::InvalidLaunch,
                                                    .location = call.location(),
                                                    .message = "This is not a __global__ function.",
                                                    .topic = "not-a-kernel"});
    return kernel;
}

tl::expected<Operation, cudaError_t> operationOf(const Call& call, const LaunchOrder& order) {
    const Kernel* kernel = kernelFor(call, order.stub);
    if (!kernel)
        return tl::unexpected(cudaErrorInvalidDeviceFunction);
    if (kernel->compiled.symbol.empty())
        call.needsGpu(
            fmt::format("any PTX for {}, as the program holds only machine code", kernel->compiled.signature.name));
    KernelCall kernelCall = callOf(*call, *kernel, order);
    if (const std::optional<Refusal> refusal = refusalOf(*call, *kernel, kernelCall))
        return tl::unexpected(refuse(call, order, *refusal));
    return Operation{.subject = "the kernel " + kernel->compiled.signature.name,
                     .location = call.location(),
                     .perform = [&runtime = *call, kernel, kernelCall = std::move(kernelCall),
                                 &site = call.site()](std::vector<Touch>& touches) {
                         simulate(runtime, *kernel, kernelCall, site, touches);
                     }};
}

cudaError_t launch(const Call& call, const LaunchOrder& order, const std::function<cudaError_t()>& forward) {
    if (call->gpu)
        return launchOnGpu(call, order, forward);
    if (const cudaError_t fault = call->status())
        return fault;
    if (!call->streams.find(order.stream))
        return refuse(call, order, unknownStream());
    auto operation = operationOf(call, order);
    return operation ? call.submit(order.stream, std::move(*operation), cudaGraphNodeTypeKernel) : operation.error();
}
} // namespace wb::program
