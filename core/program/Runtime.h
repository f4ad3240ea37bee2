#pragma once
#include "core/program/GpuObserver.h"
#include "core/program/Modules.h"
#include "core/program/Streams.h"

#include <mutex>

namespace wb::program {
/// The state behind the CUDA runtime API, of which the Api*.cpp files have the calls. A process has one. It either
/// does the work on the simulator, or passes it on to NVIDIA's runtime and observes.
class Runtime {
public:
    /// `simulator` is null on a GPU.
    Runtime(const ProgramRequest& request, Simulator* simulator);
    static Runtime& instance();

    /// Once for each line and id.
    void report(Finding finding);
    /// A call or a launch failed. An error among such findings becomes a note if the program fetches the code.
    cudaError_t fail(cudaError_t error, Finding finding);
    /// A kernel faulted: from the next synchronization on, every call fails.
    void poison(cudaError_t error) { m_upcoming = m_upcoming != cudaSuccess ? m_upcoming : error; }
    bool isPoisoned() const { return m_upcoming != cudaSuccess; }
    cudaError_t status() const;
    /// The host has waited for the device: prints what the kernels have printed, and brings their faults to light.
    cudaError_t surface();
    static cudaError_t lastError(bool clears);
    void markErrorsFetched();
    void noteFault(cudaError_t error);
    bool hasErrors() const { return wb::hasErrors(m_findings); }
    bool hasFinding(FindingId id) const { return std::ranges::count(m_findings, id, &Finding::id) > 0; }
    ProgramReply finish(int exitStatus);

    /// Null for an address that is none.
    Kernel* kernelAt(const void* stub);
    /// A device variable is entered in the timeline when it is first used.
    Block* blockOf(Variable& variable, const Location& use);
    void linkModules();

    const ProgramRequest& request;
    DeviceInfo device;
    Simulator* const simulator;
    const std::unique_ptr<GpuObserver> gpu;
    std::recursive_mutex mutex;
    Sites sites;
    Memory memory;
    Modules modules;
    Streams streams;
    std::string deviceOutput;
    const Site* printingLaunch = nullptr; ///< The first whose output has not been waited for.
    const Site* latestLaunch = nullptr;
    double kernelMs = 0;
    bool hasStreamPerThread = false; ///< The program was built with --default-stream per-thread.
    std::map<const std::byte*, Block*> registeredMemory;

private:
    ModuleImage linkedImage();

    Findings m_findings;
    std::vector<size_t> m_unfetched; ///< The findings that cudaGetLastError would bring to the program's notice.
    cudaError_t m_upcoming = cudaSuccess;
    cudaError_t m_sticky = cudaSuccess;
};

/// One call of the API. It holds the runtime, since a program's threads may call at once.
class Call {
public:
    explicit Call(const char* name = __builtin_FUNCTION(), const void* caller = __builtin_return_address(0))
        : m_runtime(Runtime::instance()), m_lock(m_runtime.mutex), m_name(name), m_caller(caller) {}

    Runtime* operator->() const { return &m_runtime; }
    Runtime& operator*() const { return m_runtime; }
    const char* name() const { return m_name; }
    const Site& site() const;
    const Location& location() const { return site().location; }
    /// The launch that a stub makes stands where its <<<...>>> do.
    void standAt(const Site& site) const { m_site = &site; }

    /// It is an error if the program drops the code, and otherwise a note.
    cudaError_t fail(cudaError_t error, const std::string& message, const char* topic = "api-error") const;
    cudaError_t failHandle() const;
    /// Ends the program with a finding that says so.
    [[noreturn]] void needsGpu(const std::string& what) const;

    /// Calls a function of NVIDIA's, while other threads may use the runtime.
    template <typename Function, typename... Arguments>
    auto unlocked(Function function, Arguments... arguments) const {
        m_lock.unlock();
        const auto result = function(arguments...);
        m_lock.lock();
        return result;
    }
    /// The same, and reports a failure.
    template <typename Function, typename... Arguments>
    cudaError_t forward(Function function, Arguments... arguments) const {
        return observe(unlocked(function, arguments...));
    }
    cudaError_t observe(cudaError_t status) const;

    cudaStream_t meant(cudaStream_t stream) const {
        return !stream && m_runtime.hasStreamPerThread ? cudaStreamPerThread : stream;
    }
    /// On the simulator. With `waits`, the host waits for the stream afterwards.
    cudaError_t submit(cudaStream_t stream, Operation operation, cudaGraphNodeType type, bool waits = false) const;

private:
    Runtime& m_runtime;
    mutable std::unique_lock<std::recursive_mutex> m_lock;
    const char* m_name;
    const void* m_caller;
    mutable const Site* m_site = nullptr;
};

/// After such an error, the GPU is of no more use to the process.
bool isFault(cudaError_t error);
const char* nameOf(cudaError_t error);
} // namespace wb::program
