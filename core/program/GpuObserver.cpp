#include "core/program/GpuObserver.h"

#include "core/program/Runtime.h"
#include "core/support/Text.h"

#include <thread>

namespace wb::program {
namespace {
constexpr size_t mostCheckedFromOneSite = 16;
constexpr ptrdiff_t mostCheckedWithOneGeometry = 4;
constexpr double longestWaitMs = 5000;
} // namespace

GpuObserver::Pause::Pause(GpuObserver* observer) : m_observer(observer) {
    if (observer)
        ++observer->m_pauses;
}

GpuObserver::Pause::~Pause() {
    if (m_observer && --m_observer->m_pauses == 0)
        m_observer->m_pausedMs += m_stopwatch.milliseconds();
}

DeviceAddress GpuObserver::allocateGuarded(const std::string& name, uint64_t bytes) {
    if (captures > 0 || !m_runtime.request.options.checks ||
        WB_NVIDIAS(cudaFree)(nullptr) != cudaSuccess) // that makes a context current
        return 0;
    return m_guards.allocate(name, bytes, 0).value_or(0);
}

void GpuObserver::checkGuards(const Block& block) {
    if (!block.isGuarded || !block.latestLaunch || !waitUntilIdle())
        return;
    const Pause pause(this);
    for (Finding& finding : m_guards.findOverruns(block.address).value_or(Findings())) {
        finding.location = block.latestLaunch->location;
        m_runtime.report(std::move(finding));
    }
}

DeviceAddress GpuObserver::addressOf(const Variable& variable) {
    void* address = nullptr;
    if (!variable.isManaged)
        WB_NVIDIAS(cudaGetSymbolAddress)(&address, variable.shadow);
    else if (WB_NVIDIAS(__cudaInitModule)(variable.module->handle) != 0)
        address = *static_cast<void* const*>(variable.shadow);
    return reinterpret_cast<DeviceAddress>(address);
}

bool GpuObserver::isKnownToRuntime(const void* pointer) {
    cudaPointerAttributes attributes{};
    return WB_NVIDIAS(cudaPointerGetAttributes)(&attributes, pointer) != cudaSuccess ||
           attributes.type != cudaMemoryTypeUnregistered;
}

// It polls, because a synchronization has no time limit, and would print the kernels' output early.
bool GpuObserver::waitUntilIdle() {
    const Stopwatch stopwatch;
    while (captures == 0 && !isStuck && !m_runtime.isPoisoned()) {
        if (m_busyStreams.empty())
            return true;
        const cudaError_t status = WB_NVIDIAS(cudaStreamQuery)(*m_busyStreams.begin());
        if (isFault(status))
            m_runtime.noteFault(status);
        if (status != cudaErrorNotReady)
            m_busyStreams.erase(m_busyStreams.begin());
        else if (stopwatch.milliseconds() > 5)
            std::this_thread::sleep_for(std::chrono::microseconds(50));
        isStuck = stopwatch.milliseconds() > longestWaitMs;
    }
    return false;
}

bool GpuObserver::read(DeviceAddress address, std::span<std::byte> to) {
    if (!waitUntilIdle())
        return false;
    const Pause pause(this);
    return WB_NVIDIAS(cudaMemcpy)(to.data(), reinterpret_cast<void*>(address), to.size(), cudaMemcpyDefault) ==
           cudaSuccess;
}

bool GpuObserver::wantsToCheck(const Site& site, const KernelCall& call, uint64_t bytes) {
    if (!m_runtime.request.options.checks || call.symbol.empty() || !m_runtime.memory.hasRoomFor(bytes))
        return false;
    std::vector<KernelCall>& earlier = m_offered[{&site, call.symbol}];
    const auto hasSameGeometry = [&](const KernelCall& other) { return other.geometry == call.geometry; };
    const auto isSame = [&](const KernelCall& other) {
        return hasSameGeometry(other) && other.parameters == call.parameters;
    };
    if (!earlier.empty()) {
        if (earlier.size() == mostCheckedFromOneSite || std::ranges::any_of(earlier, isSame) ||
            std::ranges::count_if(earlier, hasSameGeometry) == mostCheckedWithOneGeometry ||
            m_bytesOfRepeats + bytes > limits::snapshotBytes / 4)
            return false;
        m_bytesOfRepeats += bytes;
    }
    earlier.push_back(call);
    return true;
}

void GpuObserver::startTiming(const void* kernel, cudaStream_t stream) {
    m_isTiming = m_runtime.memory.timeline.launches < Timeline::mostTimedOnGpu && m_runtime.memory.listsMoreSteps() &&
                 !m_runtime.isPoisoned();
    if (!m_isTiming)
        return;
    cudaFuncAttributes attributes{};
    WB_NVIDIAS(cudaFuncGetAttributes)(&attributes, kernel); // or loading it would count as its time
    Timed& timed = m_timed.emplace_back(Timed{.step = m_runtime.memory.timeline.steps.size()});
    WB_NVIDIAS(cudaEventCreate)(&timed.start);
    WB_NVIDIAS(cudaEventCreate)(&timed.end);
    WB_NVIDIAS(cudaEventRecord)(timed.start, stream);
}

void GpuObserver::stopTiming(cudaStream_t stream, bool wasLaunched) {
    if (m_isTiming && wasLaunched)
        WB_NVIDIAS(cudaEventRecord)(m_timed.back().end, stream);
    else if (m_isTiming)
        m_timed.pop_back();
}

void GpuObserver::finish() {
    for (const Block* block : m_runtime.memory.live())
        checkGuards(*block);
    const bool isIdle = waitUntilIdle();
    for (const Timed& timed : std::exchange(m_timed, {}))
        if (float milliseconds = 0;
            isIdle && WB_NVIDIAS(cudaEventElapsedTime)(&milliseconds, timed.start, timed.end) == cudaSuccess) {
            m_runtime.kernelMs += milliseconds;
            m_runtime.memory.timeline.steps.at(timed.step).text += ": " + readableTime(milliseconds);
        }
    if (isIdle && !m_runtime.isPoisoned())
        if (const cudaError_t status = WB_NVIDIAS(cudaDeviceSynchronize)(); isFault(status))
            m_runtime.noteFault(status);
}
} // namespace wb::program
