#include "core/program/Runtime.h"

#include "core/device/GpuTable.h"
#include "core/gpu/Faults.h"
#include "core/program/Host.h"
#include "core/program/Synchronization.h"
#include "core/support/Text.h"

namespace wb::program {
namespace {
Runtime* theRuntime = nullptr;
constexpr size_t mostFindings = 100;
thread_local cudaError_t lastErrorOfThread = cudaSuccess;
} // namespace

bool isFault(cudaError_t error) {
    return error == cudaErrorIllegalAddress || error == cudaErrorLaunchTimeout || error == cudaErrorAssert ||
           (error >= cudaErrorHardwareStackError && error <= cudaErrorLaunchFailure);
}

const char* nameOf(cudaError_t error) {
    const auto nvidias = WB_NVIDIAS(cudaGetErrorName);
    return nvidias ? nvidias(error) : "an error";
}

Runtime::Runtime(const ProgramRequest& request, Simulator* simulator)
    : request(request), device(request.device), simulator(simulator),
      gpu(simulator ? nullptr : std::make_unique<GpuObserver>(*this)),
      sites(request.program.calls, request.image.userFiles),
      memory(request,
             [this](DeviceAddress address, std::span<std::byte> to) {
                 if (gpu)
                     return gpu->read(address, to);
                 std::ranges::copy(this->simulator->read(address, to.size()), to.begin());
                 return true;
             }),
      modules(request.program, request.image), streams(synchronizationChecks(*this)) {
    streams.tracksTouches = request.options.checks;
    theRuntime = this;
}

Runtime& Runtime::instance() {
    if (!theRuntime) // a library of a preloaded program may start before ours
        startPreloaded();
    return *theRuntime;
}

void Runtime::report(Finding finding) {
    const auto repeats = [&](const Finding& known) {
        return known.id == finding.id && known.location.line == finding.location.line &&
               known.location.file == finding.location.file &&
               (known.facts == finding.facts || finding.id == FindingId::MissingSynchronization);
    };
    if (m_findings.size() < mostFindings && std::ranges::none_of(m_findings, repeats))
        m_findings.push_back(std::move(finding));
}

cudaError_t Runtime::fail(cudaError_t error, Finding finding) {
    const size_t before = m_findings.size();
    const bool canBeHandled = finding.id == FindingId::ApiError || finding.id == FindingId::InvalidLaunch;
    report(std::move(finding));
    if (m_findings.size() > before && canBeHandled)
        m_unfetched.push_back(before);
    return lastErrorOfThread = error;
}

cudaError_t Runtime::status() const {
    if (m_sticky != cudaSuccess)
        lastErrorOfThread = m_sticky;
    return m_sticky;
}

cudaError_t Runtime::surface() {
    std::fwrite(deviceOutput.data(), 1, deviceOutput.size(), stdout);
    deviceOutput.clear();
    printingLaunch = nullptr;
    m_sticky = m_upcoming;
    return status();
}

cudaError_t Runtime::lastError(bool clears) {
    return clears ? std::exchange(lastErrorOfThread, theRuntime->m_sticky) : lastErrorOfThread;
}

void Runtime::markErrorsFetched() {
    for (const size_t index : std::exchange(m_unfetched, {}))
        m_findings[index].severity = Severity::Note;
}

// The GPU does not say which kernel it was. The simulator looks for it afterwards.
void Runtime::noteFault(cudaError_t error) {
    if (isPoisoned())
        return;
    poison(error);
    Finding finding = faultFinding(Driver::load().value(), error, "");
    finding.location = latestLaunch ? latestLaunch->location : Location();
    if (!hasFinding(FindingId::HostPointer))
        report(std::move(finding));
}

ModuleImage Runtime::linkedImage() {
    ModuleImage image{.ptx = modules.ptx(), .userFiles = request.image.userFiles};
    for (const std::string& file : modules.sourceFiles())
        if (sites.isUsersFile(file) && std::ranges::count(image.userFiles, file) == 0)
            image.userFiles.push_back(file);
    return image;
}

void Runtime::linkModules() {
    if (!modules.link(device.architecture) || !simulator)
        return;
    if (modules.architecture() > device.architecture)
        device = simulatorInfo(modules.architecture());
    if (const Result<> loaded = simulator->extend(linkedImage()); !loaded) {
        report({.id = FindingId::Unavailable, .message = loaded.error().message});
        endProgram(1);
    }
}

Kernel* Runtime::kernelAt(const void* stub) {
    linkModules();
    return modules.kernelAt(stub);
}

Block* Runtime::blockOf(Variable& variable, const Location& use) {
    if (variable.block)
        return variable.block;
    linkModules();
    const std::string symbol = Modules::linkedName(*variable.module, variable.symbol);
    const DeviceAddress address = gpu ? gpu->addressOf(variable) : simulator->addressOf(symbol).value_or(0);
    if (address == 0)
        return nullptr;
    variable.block = &memory.add({.address = address,
                                  .bytes = variable.bytes,
                                  .residence = variable.isManaged ? Residence::Managed : Residence::Device,
                                  .isVariable = true},
                                 variable.name, modules.elementOf(variable));
    memory.timeline.allocations.back().symbol = symbol;
    memory.settle();
    memory.record(
        {.kind = Timeline::Step::Kind::Copy, .location = use, .text = variable.name + " starts from its initializer"},
        {variable.block}, request.snapshots == Snapshots::EveryStep);
    memory.settle();
    return variable.block;
}

ProgramReply Runtime::finish(int exitStatus) {
    if (printingLaunch)
        report({.id = FindingId::MissingSynchronization,
                .severity = Severity::Note,
                .location = printingLaunch->location,
                .message = "This kernel prints, and the program ended without waiting for it.",
                .topic = "printf-not-awaited"});
    surface();
    if (gpu)
        gpu->finish();
    memory.settle();
    Timeline::Step end{.text = fmt::format("End, with exit status {}", exitStatus)};
    for (Block* block : memory.live())
        end.changes.push_back(memory.snapshot(*block, Memory::Purpose::Last));
    memory.record(std::move(end));
    return {.findings = m_findings,
            .timeline = std::move(memory.timeline),
            .exitStatus = exitStatus,
            .kernelMs = kernelMs,
            .image = linkedImage(),
            .kernels = modules.describedKernels()};
}

const Site& Call::site() const {
    if (!m_site)
        m_site = &m_runtime.sites.of(m_caller, m_name);
    return *m_site;
}

cudaError_t Call::fail(cudaError_t error, const std::string& message, const char* topic) const {
    const bool isUseAfterFree = std::string_view(topic) == "use-after-free";
    return m_runtime.fail(error, {.id = isUseAfterFree ? FindingId::UseAfterFree : FindingId::ApiError,
                                  .severity = isUseAfterFree || site().dropsResult() ? Severity::Error : Severity::Note,
                                  .location = location(),
                                  .message = fmt::format("{} It returned {}.", message, nameOf(error)),
                                  .topic = topic});
}

cudaError_t Call::failHandle() const {
    return fail(cudaErrorInvalidResourceHandle,
                fmt::format("{} was given a stream or event that does not exist.", m_name), "invalid-handle");
}

void Call::needsGpu(const std::string& what) const {
    m_runtime.report({.id = FindingId::NeedsGpu,
                      .location = location(),
                      .message = fmt::format("The simulator does not have {}. This program needs a GPU.", what),
                      .topic = "call-needs-gpu",
                      .facts = {{"feature", what}}});
    endProgram(1);
}

cudaError_t Call::observe(cudaError_t status) const {
    if (isFault(status))
        m_runtime.noteFault(status);
    else if (status == cudaErrorMemoryAllocation)
        fail(status, fmt::format("{} found too little free memory.", m_name), "out-of-memory");
    else if (status == cudaErrorInvalidResourceHandle)
        failHandle();
    else if (status != cudaSuccess && status != cudaErrorNotReady)
        fail(status, fmt::format("{} failed: {}.", m_name, WB_NVIDIAS(cudaGetErrorString)(status)));
    return status;
}

cudaError_t Call::submit(cudaStream_t handle, Operation operation, cudaGraphNodeType type, bool waits) const {
    Stream* stream = m_runtime.streams.find(meant(handle));
    if (!stream)
        return failHandle();
    if (const cudaError_t fault = m_runtime.status())
        return fault;
    operation.location = location();
    m_runtime.streams.submit(*stream, std::move(operation), type);
    if (!waits || stream->capture.graph)
        return cudaSuccess;
    m_runtime.streams.waitFor(*stream);
    return m_runtime.surface();
}
} // namespace wb::program
