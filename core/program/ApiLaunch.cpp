// The runtime's calls that launch kernels.
#include "core/program/Runtime.h"
#include "core/support/Text.h"

#include <sys/uio.h>
#include <unistd.h>

using namespace wb;
using namespace wb::program;

namespace {
using Parameters = std::vector<std::vector<std::byte>>;

/// What the latest stub was called with, until its launch() follows.
struct PendingCall {
    const void* kernel = nullptr;
    Parameters parameters;
};
thread_local PendingCall pendingCall;

bool isReadableByHost(void* pointer) {
    char byte = 0;
    const iovec local{&byte, 1};
    const iovec remote{pointer, 1};
    return process_vm_readv(getpid(), &local, 1, &remote, 1, 0) == 1;
}

cudaError_t codeOfFault(const Finding& finding) {
    if (finding.id == FindingId::Assert)
        return cudaErrorAssert;
    if (finding.id == FindingId::Misaligned)
        return cudaErrorMisalignedAddress;
    if (finding.id == FindingId::HostPointer || isOneOf(finding.topic, "wild-pointer illegal-address"))
        return cudaErrorIllegalAddress;
    // What a GPU lets pass, such as a small overrun or a race, gives no error here either.
    return finding.id == FindingId::Timeout ? cudaErrorLaunchTimeout
           : isAnyOf(finding.id, FindingId::Trap, FindingId::StackOverflow, FindingId::GpuFault, FindingId::NeedsGpu)
               ? cudaErrorLaunchFailure
               : cudaSuccess;
}

class Launcher {
public:
    Launcher(Runtime& runtime, const ProgramKernel& kernel, KernelCall call, Site site)
        : m_runtime(runtime), m_kernel(kernel), m_signature(kernel.compiled.signature), m_call(std::move(call)),
          m_location(Runtime::locationOf(site)) {}

    cudaError_t launch() {
        if (const cudaError_t error = checkGeometry())
            return error;
        Timeline::Step step{.kind = Timeline::Step::Kind::Launch,
                            .location = m_location,
                            .kernel = m_signature.name,
                            .geometry = m_call.geometry,
                            .symbol = m_call.symbol};
        if (m_runtime.isPoisoned())
            return cudaSuccess;
        const Result<> moved = moveManagedVariables(true); // first, so that the snapshots have what the host wrote
        if (!examineArguments(step))
            return cudaSuccess;
        const Result<LaunchOutcome> outcome = moved.and_then([&] {
            offerToRecorder();
            return m_runtime.device.launch(m_call, {});
        });
        ++m_runtime.memory.timeline.launches;
        if (!outcome) {
            m_runtime.report(
                {.id = FindingId::Unavailable, .location = m_location, .message = outcome.error().message});
            m_runtime.poison(cudaErrorLaunchFailure);
            return cudaSuccess;
        }
        const cudaError_t refusal = absorb(*outcome);
        for (Block* block : m_runtime.memory.live())
            block->isSnapshotCurrent = block->isUntouched = false;
        for (Block* block : m_touched)
            step.changes.push_back(m_runtime.memory.snapshot(*block));
        step.text = fmt::format("{}<<<{}, {}>>>: {}{}", m_signature.name, formatExtent(m_call.geometry.grid),
                                formatExtent(m_call.geometry.block), readableTime(outcome->kernelMs),
                                m_runtime.request.device.isGpu() ? "" : " of simulator time");
        step.parameters = std::move(m_call.parameters);
        m_runtime.memory.record(std::move(step));
        return refusal;
    }

private:
    // Variables that are pointers are not among a kernel's arguments, so all that have been set come along.
    void offerToRecorder() {
        if (!m_runtime.request.device.isGpu() || !m_call.options.checks ||
            !m_runtime.recorder.wants(m_call, m_location))
            return;
        std::map<std::string, const Block*> variables;
        for (const DeviceVariable& variable : m_runtime.request.program.variables)
            if (const Block* block = m_runtime.variables[variable.name];
                block && (std::ranges::count(m_touched, block) > 0 ||
                          (variable.element && contains(variable.element->name, "*"))))
                variables[variable.symbol] = block;
        m_runtime.recorder.offer(m_runtime.device, m_runtime.memory, m_call, variables, m_location);
    }

    cudaError_t checkGeometry() {
        const KernelResources& resources = m_kernel.compiled.resources;
        auto refusal = checkLaunch(m_call.geometry, resources, m_runtime.request.device);
        const auto allowed = m_runtime.allowedSharedBytes.find(&m_kernel);
        const auto mostShared = uint64_t(allowed != m_runtime.allowedSharedBytes.end()
                                             ? allowed->second
                                             : int(hardware::defaultSharedBytes) - resources.sharedBytes);
        if (!refusal && m_call.geometry.sharedBytes > mostShared)
            refusal = {.id = FindingId::InvalidLaunch,
                       .message = fmt::format(
                           "This launch asks for {} bytes of dynamic shared memory, and the kernel is allowed {}.",
                           m_call.geometry.sharedBytes, mostShared),
                       .topic = "launch-shared-opt-in"};
        if (!refusal)
            return cudaSuccess;
        refusal->location = m_location;
        // CUDA 13 no longer tells a bad configuration from any other bad argument.
        const bool isJustInvalid = m_runtime.request.cudaVersion >= 13000 || contains(refusal->topic, "shared");
        return m_runtime.fail(refusal->topic == "launch-too-many-registers" ? cudaErrorLaunchOutOfResources
                              : isJustInvalid                               ? cudaErrorInvalidValue
                                                                            : cudaErrorInvalidConfiguration,
                              *refusal, true);
    }

    void touch(Block& block, const std::string& name, uint64_t skippedBytes, Timeline::Step& step) {
        step.inputs.push_back({name, {}, m_runtime.memory.snapshot(block), skippedBytes});
        if (std::ranges::count(m_touched, &block) == 0)
            m_touched.push_back(&block);
    }

    bool examinePointer(const Argument& argument, void* pointer, Timeline::Step& step) {
        Block* block = m_runtime.memory.find(pointer);
        if (block && block->freedAt) {
            m_runtime.report(
                {.id = FindingId::UseAfterFree,
                 .location = m_location,
                 .message = fmt::format("The launch passes {} as {}, but it was freed on line {}.",
                                        m_runtime.memory.nameOf(*block), argument.name, block->freedAt->line),
                 .related = {{*block->freedAt, "freed here"}}});
        } else if (block) {
            m_runtime.memory.learnType(*block, argument.element);
            touch(*block, argument.name, reinterpret_cast<DeviceAddress>(pointer) - block->address, step);
        } else if (!contains(argument.name, ".") &&
                   isReadableByHost(pointer)) { // a struct may hold host pointers that the kernel never uses
            m_runtime.report(
                {.id = FindingId::HostPointer,
                 .location = m_location,
                 .message = fmt::format("The launch passes a pointer to the host's memory as {}.", argument.name)});
            m_runtime.poison(cudaErrorIllegalAddress);
            return false;
        }
        return true;
    }

    bool examineArguments(Timeline::Step& step) {
        for (const Argument& argument : m_signature.arguments) {
            if (argument.kind == Argument::Kind::Variable) {
                const auto& variables = m_runtime.request.program.variables;
                const auto variable = std::ranges::find(variables, argument.name, &DeviceVariable::name);
                if (Block* block = variable != variables.end() ? blockOf(m_runtime, *variable, m_location) : nullptr)
                    touch(*block, argument.name, 0, step);
                continue;
            }
            const Scalar scalar =
                argument.kind == Argument::Kind::Buffer ? Scalar::U64 : argument.element.fields[0].scalar;
            if (argument.parameter >= m_call.parameters.size() ||
                argument.offset + bytesOf(scalar) > m_call.parameters[argument.parameter].size())
                continue;
            std::byte* bytes = m_call.parameters[argument.parameter].data() + argument.offset;
            if (argument.kind == Argument::Kind::Buffer)
                redirectToManagedVariable(bytes);
            if (argument.kind == Argument::Kind::Scalar)
                step.inputs.push_back({argument.name, formatScalar(scalar, loadScalar(scalar, bytes))});
            else if (!examinePointer(argument, loadAs<void*>(bytes), step))
                return false;
        }
        // Managed memory is often reached through pointers within other buffers.
        for (Block* block : m_runtime.request.keepsEveryStep ? m_runtime.memory.live() : std::vector<Block*>())
            if (block->residence == Residence::Managed && m_touched.size() < 16 &&
                std::ranges::count(m_touched, block) == 0)
                m_touched.push_back(block);
        return true;
    }

    // Host code uses its own copy of a __managed__ variable.
    void redirectToManagedVariable(std::byte* pointer) {
        for (const DeviceVariable& variable : m_runtime.request.program.variables) {
            const auto offset = loadAs<uintptr_t>(pointer) - m_runtime.libraryBase(nullptr) - variable.shadowOffset;
            if (const Block* block = variable.isManaged && offset < variable.bytes
                                         ? blockOf(m_runtime, variable, m_location)
                                         : nullptr) {
                const DeviceAddress address = block->address + offset;
                std::memcpy(pointer, &address, sizeof address);
            }
        }
    }

    Result<> moveManagedVariables(bool toDevice) {
        for (const DeviceVariable& variable : m_runtime.request.program.variables)
            if (Block* block = variable.isManaged ? blockOf(m_runtime, variable, m_location) : nullptr) {
                block->isSnapshotCurrent = false;
                const std::span shadow(
                    reinterpret_cast<std::byte*>(m_runtime.libraryBase(nullptr) + variable.shadowOffset),
                    variable.bytes);
                WB_CHECK(toDevice ? m_runtime.device.write(block->address, shadow)
                                  : m_runtime.device.read(block->address, shadow));
            }
        return {};
    }

    cudaError_t absorb(const LaunchOutcome& outcome) {
        m_runtime.deviceOutput += m_runtime.deviceOutput.size() < limits::outputBytes ? outcome.output : "";
        m_runtime.kernelMs += outcome.kernelMs;
        m_runtime.deviceMs += outcome.kernelMs;
        for (Finding finding : outcome.findings) {
            if (finding.location.line == 0)
                finding.location = m_location;
            else
                finding.related.push_back({m_location, "launched here"});
            if (finding.id == FindingId::InvalidLaunch)
                return m_runtime.fail(finding.topic == "cooperative-launch-too-large"
                                          ? cudaErrorCooperativeLaunchTooLarge
                                          : cudaErrorInvalidValue,
                                      finding, true);
            m_runtime.poison(codeOfFault(finding));
            m_runtime.report(std::move(finding));
        }
        if (!outcome.completed || !moveManagedVariables(false))
            m_runtime.poison(cudaErrorLaunchFailure);
        return cudaSuccess;
    }

    Runtime& m_runtime;
    const ProgramKernel& m_kernel;
    const Signature& m_signature;
    KernelCall m_call;
    Location m_location;
    std::vector<Block*> m_touched;
};

cudaError_t start(Runtime& runtime, const ProgramKernel& kernel, Parameters parameters, dim3 grid, dim3 block,
                  size_t sharedBytes, cudaStream_t stream, Site site) {
    if (const cudaError_t fault = runtime.status())
        return fault;
    if (!runtime.streams.contains(stream))
        return runtime.fail(cudaErrorInvalidResourceHandle,
                            {.id = FindingId::InvalidLaunch,
                             .location = Runtime::locationOf(site),
                             .message = "The launch names a stream that does not exist.",
                             .topic = "invalid-handle"},
                            true);
    const Geometry geometry{{grid.x, grid.y, grid.z}, {block.x, block.y, block.z}, sharedBytes};
    return Launcher(runtime, kernel, {kernel.compiled.symbol, geometry, std::move(parameters), runtime.request.options},
                    site)
        .launch();
}

} // namespace

void warpbench::takeArguments(const void* const* values, const size_t* sizes, size_t count, const void* insideKernel) {
    pendingCall = {insideKernel, {}};
    for (size_t index = 0; index < count; ++index)
        pendingCall.parameters.emplace_back(static_cast<const std::byte*>(values[index]),
                                            static_cast<const std::byte*>(values[index]) + sizes[index]);
}

void warpbench::launch(Site site, dim3 grid, dim3 block, size_t sharedBytes, cudaStream_t stream) {
    PendingCall call = std::exchange(pendingCall, {});
    withKernel(call.kernel, site, [&](Runtime& runtime, const ProgramKernel& kernel) {
        return start(runtime, kernel, std::move(call.parameters), grid, block, sharedBytes, stream, site);
    });
}

cudaError_t warpbench::launchKernel(const void* address, dim3 grid, dim3 block, void** arguments, size_t sharedBytes,
                                    cudaStream_t stream, Site site) {
    return withKernel(address, site, [&](Runtime& runtime, const ProgramKernel& kernel) {
        Parameters parameters;
        for (const uint32_t bytes : kernel.compiled.resources.parameterBytes) {
            const auto* value = static_cast<const std::byte*>(arguments[parameters.size()]);
            parameters.emplace_back(value, value + bytes);
        }
        const cudaError_t error = start(runtime, kernel, std::move(parameters), grid, block, sharedBytes, stream, site);
        if (const CallSite* call = runtime.callAt(site); error != cudaSuccess && !(call && call->dropsResult))
            runtime.lastError(false); // the program has the code in its hands
        return error;
    });
}
