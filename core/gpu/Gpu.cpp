#include "core/gpu/Gpu.h"

#include "core/gpu/Faults.h"
#include "core/gpu/Placements.h"
#include "core/gpu/StreamCapture.h"
#include "core/gpu/Textures.h"
#include "core/support/Stopwatch.h"
#include "core/support/Text.h"

#include <set>
#include <thread>

namespace wb {
namespace {
constexpr size_t leastTimedLaunches = 3;
/// Of CUdevice_attribute.
constexpr int memoryKilohertzAttribute = 36;
constexpr int busBitsAttribute = 37;
constexpr int cacheBytesAttribute = 38;

// The kernels whose text has `word`, and "" if a function that is no kernel has it.
std::set<std::string> functionsThatMention(std::string_view ptx, std::string_view word) {
    constexpr std::string_view entry = ".entry ";
    std::set<std::string> names;
    for (size_t at = ptx.find(word); at != std::string_view::npos; at = ptx.find(word, at + 1)) {
        const size_t start = ptx.rfind(entry, at);
        const bool isInKernel = start != std::string_view::npos && !contains(ptx.substr(start, at - start), ".func ");
        names.emplace(isInKernel ? ptx.substr(start + entry.size(), ptx.find('(', start) - start - entry.size()) : "");
    }
    return names;
}

class Gpu final : public Device {
public:
    explicit Gpu(const Driver& driver) : m_driver(driver) {}

    Result<> open(int ordinal) {
        m_ordinal = ordinal;
        WB_CHECK(m_driver.check(m_driver.init(0), "start"));
        WB_CHECK(m_driver.check(m_driver.retainContext(&m_context, ordinal), "open the GPU"));
        WB_CHECK(activate());
        WB_CHECK(m_driver.check(m_driver.createEvent(&m_start, 0), "make an event"));
        return m_driver.check(m_driver.createEvent(&m_end, 0), "make an event");
    }

    Result<> load(const ModuleImage& image) override {
        WB_CHECK(activate());
        releaseAll();
        if (m_module)
            WB_CHECK(
                m_driver.check(m_driver.unloadModule(std::exchange(m_module, nullptr)), "unload the previous code"));
        m_gridSyncs = functionsThatMention(image.ptx, "%envreg"); // only a cooperative launch fills that register
        if (!image.deviceRuntime.empty())
            return loadLinked(image);
        return m_driver.check(m_driver.loadModule(&m_module, image.cubin.data()), "load the compiled code");
    }

    Result<> prepareForMore() override { return m_comparer.prepare(); }

    Result<DeviceAddress> place(const Buffer& buffer, uint64_t inputId) override {
        return m_placements.place(buffer, inputId);
    }

    Result<DeviceAddress> placeTexture(const Buffer& buffer, const TextureView& view) override {
        return m_textures.place(buffer, view);
    }

    Result<> placeVariable(const std::string& symbol, const Buffer& buffer, bool overwrite) override {
        DeviceAddress address = 0;
        size_t bytes = 0;
        WB_CHECK(m_driver.check(m_driver.variable(&address, &bytes, m_module, symbol.c_str()), "find " + buffer.name));
        if (bytes != buffer.bytes.size())
            return badInput("{} has {} bytes on the GPU, not {}.", buffer.name, bytes, buffer.bytes.size());
        return m_placements.placeVariable(address, buffer, overwrite);
    }

    Result<LaunchOutcome> launch(const KernelCall& call, const ProgressHandler& /*progress*/) override {
        WB_TRY(outcome, launchOnce(call));
        if (outcome.completed) {
            WB_TRY(overruns, m_memory.findOverruns(call));
            append(outcome.findings, overruns);
        }
        return outcome;
    }

    // Reading twice the cache's size leaves it cold and clean, as ncu has it. That also keeps the GPU busy until the
    // launch is queued, so that the time holds none of the host's.
    Result<Timing> time(const KernelCall& call, double seconds) override {
        const uint64_t sweptBytes = 2 * uint64_t(attribute(cacheBytesAttribute));
        if (m_swept == 0)
            WB_CHECK(perform("allocate memory for timing", m_driver.allocate, &m_swept, sweptBytes + 1));
        std::vector<double> times;
        for (const Stopwatch stopwatch;
             times.size() <= leastTimedLaunches || stopwatch.milliseconds() < seconds * 1000;) {
            WB_TRY(outcome, launchOnce(call, [&] {
                       return m_placements.restore().and_then([&] { return m_comparer.sweep(m_swept, sweptBytes); });
                   }));
            if (!outcome.completed)
                return fail(ErrorCode::Unavailable, "The kernel failed when it was launched again. {}",
                            outcome.findings.at(0).message);
            times.push_back(outcome.kernelMs);
        }
        times.erase(times.begin(), times.begin() + ptrdiff_t(times.size() / 4)); // the warm-up
        std::ranges::sort(times);
        const double transfersPerSecond = 2e3 * attribute(memoryKilohertzAttribute);
        return Timing{times[times.size() / 2], times[times.size() / 4], times[times.size() * 3 / 4], int(times.size()),
                      transfersPerSecond * attribute(busBitsAttribute) / 8};
    }

    Result<std::vector<Buffer>> readBack() override {
        return m_textures.readBack().and_then([&] { return m_placements.readBack(); });
    }
    void releaseAll() override {
        m_textures.releaseAll();
        m_isLost = m_isLost || !m_placements.releaseAll();
    }

    Result<DeviceAddress> addressOf(const std::string& symbol) override {
        DeviceAddress address = 0;
        size_t bytes = 0;
        return perform("find " + symbol, m_driver.variable, &address, &bytes, m_module, symbol.c_str()).map([&] {
            return address;
        });
    }

    bool isLost() const override { return m_isLost; }

private:
    int attribute(int number) const {
        int value = 0;
        m_driver.deviceAttribute(&value, number, m_ordinal);
        return value;
    }

    Result<> loadLinked(const ModuleImage& image) {
        constexpr int cubinInput = 0; // of CUjitInputType
        constexpr int libraryInput = 4;
        constexpr std::string_view doing = "link the device runtime";
        Driver::Handle state = nullptr;
        WB_CHECK(m_driver.check(m_driver.startLink(0, nullptr, nullptr, &state), doing));
        const std::unique_ptr<void, Driver::Status (*)(Driver::Handle)> owner(state, m_driver.endLink);
        void* linked = nullptr;
        size_t bytes = 0;
        WB_CHECK(m_driver.check(
            m_driver.linkData(state, cubinInput, image.cubin.data(), image.cubin.size(), "", 0, nullptr, nullptr),
            doing));
        WB_CHECK(m_driver.check(
            m_driver.linkFile(state, libraryInput, image.deviceRuntime.c_str(), 0, nullptr, nullptr), doing));
        WB_CHECK(m_driver.check(m_driver.completeLink(state, &linked, &bytes), doing));
        return m_driver.check(m_driver.loadModule(&m_module, linked), "load the compiled code");
    }

    Result<LaunchOutcome> launchOnce(const KernelCall& call, const std::function<Result<>()>& justBefore = {}) {
        WB_CHECK(activate());
        WB_TRY(function, prepare(call));
        const StreamCapture output(stdout);
        const StreamCapture errors(stderr);
        LaunchOutcome outcome;
        if (justBefore)
            WB_CHECK(justBefore());
        WB_CHECK(m_driver.check(m_driver.recordEvent(m_start, nullptr), "start the clock"));
        if (const Driver::Status refusal = start(function, call); refusal != Driver::success) {
            outcome.findings.push_back(faultFinding(m_driver, refusal, ""));
            return outcome;
        }
        const double seconds =
            call.options.timeoutSeconds > 0 ? call.options.timeoutSeconds : limits::defaultRunSeconds;
        const Driver::Status status = awaitEnd(seconds);
        m_isLost = status != Driver::success;
        if (status == Driver::notReady)
            outcome.findings.push_back({.id = FindingId::Timeout,
                                        .message = fmt::format("The kernel was still running after {:g} s.", seconds)});
        else if (m_isLost)
            outcome.findings.push_back(faultFinding(m_driver, status, errors.text()));
        float milliseconds = 0;
        if (!m_isLost)
            WB_CHECK(m_driver.check(m_driver.elapsedMs(&milliseconds, m_start, m_end), "read the clock"));
        outcome.output = output.text();
        outcome.kernelMs = milliseconds;
        outcome.completed = !m_isLost;
        return outcome;
    }

    Result<> activate() const { return m_driver.check(m_driver.setContext(m_context), "open the GPU"); }

    template <typename Function, typename... Arguments>
    Result<> perform(std::string_view doing, Function function, Arguments... arguments) const {
        WB_CHECK(activate());
        return m_driver.check(function(arguments...), doing);
    }

    Result<Driver::Handle> prepare(const KernelCall& call) const {
        constexpr int maxDynamicSharedBytes = 8; // of CUfunction_attribute
        Driver::Handle function = nullptr;
        WB_CHECK(m_driver.check(m_driver.function(&function, m_module, call.symbol.c_str()), "find the kernel"));
        if (m_driver.loadFunction) // or loading it would count as kernel time
            WB_CHECK(m_driver.check(m_driver.loadFunction(function), "load the kernel"));
        if (call.geometry.sharedBytes > 0)
            WB_CHECK(m_driver.check(
                m_driver.setFunctionAttribute(function, maxDynamicSharedBytes, int(call.geometry.sharedBytes)),
                "allow that much shared memory"));
        return function;
    }

    Driver::Status start(Driver::Handle function, const KernelCall& call) const {
        std::vector<void*> parameters;
        parameters.reserve(call.parameters.size());
        for (const std::vector<std::byte>& bytes : call.parameters)
            parameters.push_back(const_cast<std::byte*>(bytes.data()));
        const auto& [grid, block, shared] = call.geometry;
        if (m_gridSyncs.contains(call.symbol) || m_gridSyncs.contains(""))
            return m_driver.launchCooperative(function, grid.x, grid.y, grid.z, block.x, block.y, block.z,
                                              unsigned(shared), nullptr, parameters.data());
        return m_driver.launch(function, grid.x, grid.y, grid.z, block.x, block.y, block.z, unsigned(shared), nullptr,
                               parameters.data(), nullptr);
    }

    // Polls, because a blocking wait has no time limit. The final synchronize is what flushes printf and assert.
    Driver::Status awaitEnd(double seconds) const {
        const Stopwatch stopwatch;
        Driver::Status status = m_driver.recordEvent(m_end, nullptr);
        while (status == Driver::success || status == Driver::notReady) {
            status = m_driver.queryEvent(m_end);
            if (status != Driver::notReady)
                break;
            if (stopwatch.milliseconds() > seconds * 1000)
                return status;
            if (stopwatch.milliseconds() > 5)
                std::this_thread::sleep_for(std::chrono::microseconds(200));
        }
        const Driver::Status flushed = m_driver.synchronize();
        return status != Driver::success ? status : flushed;
    }

    const Driver& m_driver;
    int m_ordinal = 0;
    Driver::Handle m_context = nullptr;
    Driver::Handle m_module = nullptr;
    Driver::Handle m_start = nullptr;
    Driver::Handle m_end = nullptr;
    GuardedMemory m_memory{m_driver};
    Comparer m_comparer{m_driver};
    Placements m_placements{m_driver, m_memory, m_comparer};
    Textures m_textures{m_driver};
    DeviceAddress m_swept = 0;
    std::set<std::string> m_gridSyncs;
    bool m_isLost = false;
};
} // namespace

Result<std::unique_ptr<Device>> openGpu(int ordinal) {
    const Result<Driver>& driver = Driver::load();
    WB_CHECK(driver);
    auto gpu = std::make_unique<Gpu>(*driver);
    WB_CHECK(gpu->open(ordinal));
    return gpu;
}
} // namespace wb
