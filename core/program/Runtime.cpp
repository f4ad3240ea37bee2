#include "core/program/Runtime.h"

#include "core/support/Text.h"

#include <dlfcn.h>

namespace wb::program {
namespace {
Runtime* theRuntime = nullptr;
constexpr size_t mostFindings = 100;
} // namespace

Runtime::Runtime(const ProgramRequest& request, Device& device)
    : request(request), device(device), memory(device, request.arena, request.keepsEveryStep) {
    theRuntime = this;
}

Runtime& Runtime::instance() {
    return *theRuntime;
}

uintptr_t Runtime::libraryBase(const void* inside) {
    if (Dl_info info{};
        m_libraryBase == 0 && dladdr(inside, &info) != 0 && info.dli_fname == request.program.library.path())
        m_libraryBase = reinterpret_cast<uintptr_t>(info.dli_fbase);
    return m_libraryBase;
}

const CallSite* Runtime::callAt(Site site) const {
    const auto& calls = request.program.calls;
    const auto found = std::ranges::find_if(calls, [&](const CallSite& call) {
        return call.location.line == site.line && call.location.file == site.file;
    });
    return found != calls.end() ? &*found : nullptr;
}

void Runtime::report(Finding finding) {
    const auto repeats = [&](const Finding& known) {
        return known.id == finding.id && known.location.line == finding.location.line &&
               known.location.file == finding.location.file && known.facts == finding.facts;
    };
    if (m_findings.size() < mostFindings && std::ranges::none_of(m_findings, repeats))
        m_findings.push_back(std::move(finding));
}

cudaError_t Runtime::fail(cudaError_t error, Finding finding, bool isLaunch) {
    const CallSite* call = callAt({finding.location.file.c_str(), finding.location.line});
    if (!isLaunch && finding.id == FindingId::ApiError && !(call && call->dropsResult))
        finding.severity = Severity::Note;
    const size_t before = m_findings.size();
    const bool canBeHandled = finding.id == FindingId::ApiError || finding.id == FindingId::InvalidLaunch;
    report(std::move(finding));
    if (m_findings.size() > before && canBeHandled)
        m_unfetched.push_back(before);
    return m_last = error;
}

cudaError_t Runtime::failCall(cudaError_t error, Site site, std::string message, const char* topic) {
    return fail(error,
                {.id = std::string_view(topic) == "use-after-free" ? FindingId::UseAfterFree : FindingId::ApiError,
                 .location = locationOf(site),
                 .message = fmt::format("{} It returned {}.", message, cudaGetErrorName(error)),
                 .topic = topic});
}

cudaError_t Runtime::status() {
    if (m_sticky != cudaSuccess)
        m_last = m_sticky;
    return m_sticky;
}

cudaError_t Runtime::synchronize() {
    std::fwrite(deviceOutput.data(), 1, deviceOutput.size(), stdout);
    deviceOutput.clear();
    m_sticky = m_upcoming;
    return status();
}

cudaError_t Runtime::lastError(bool clears) {
    for (const size_t index : std::exchange(m_unfetched, {}))
        m_findings[index].severity = Severity::Note;
    return clears ? std::exchange(m_last, m_sticky) : m_last;
}

ProgramReply Runtime::finish(int exitStatus) {
    synchronize();
    Timeline::Step end{.text = fmt::format("End, with exit status {}", exitStatus)};
    for (Block* block : memory.live())
        end.changes.push_back(memory.snapshot(*block, true));
    memory.record(std::move(end));
    return {m_findings, std::move(memory.timeline), exitStatus, kernelMs, recorder.launches()};
}

const ProgramKernel* kernelAt(Runtime& runtime, const void* address, Site site) {
    const uintptr_t offset = reinterpret_cast<uintptr_t>(address) - runtime.libraryBase(address);
    for (const ProgramKernel& kernel : runtime.request.program.kernels)
        if (offset - kernel.stubOffset < kernel.stubBytes)
            return &kernel;
    runtime.fail(cudaErrorInvalidDeviceFunction,
                 {.id = FindingId::InvalidLaunch,
                  .location = Runtime::locationOf(site),
                  .message = "This is not a __global__ function.",
                  .topic = "not-a-kernel"},
                 true);
    return nullptr;
}

Block* blockOf(Runtime& runtime, const DeviceVariable& variable, const Location& use) {
    Block*& block = runtime.variables[variable.name];
    if (const auto address = block ? Result<DeviceAddress>() : runtime.device.addressOf(variable.symbol);
        !block && address) {
        block = &runtime.memory.add({.address = *address, .bytes = variable.bytes, .isVariable = true}, variable.name,
                                    variable.element);
        runtime.memory.timeline.allocations[block->index].symbol = variable.symbol;
        runtime.memory.record({Timeline::Step::Kind::Copy,
                               use,
                               fmt::format("{} starts from its initializer", variable.name),
                               {runtime.memory.snapshot(*block)}});
    }
    return block;
}
} // namespace wb::program
