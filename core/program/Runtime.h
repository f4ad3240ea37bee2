#pragma once
#include "core/program/Recorder.h"
#include "resources/host/warpbench_runtime.h"

#include <mutex>
#include <set>

namespace wb::program {
using warpbench::Site;

/// The state behind our CUDA runtime API, of which the Api*.cpp files have the calls. A process has one.
class Runtime {
public:
    /// Holds the runtime for the length of one call, since a program's threads may call at once.
    class Call {
    public:
        Call() : m_lock(instance().m_mutex) {}
        Runtime* operator->() const { return &instance(); }
        Runtime& operator*() const { return instance(); }

    private:
        std::scoped_lock<std::recursive_mutex> m_lock;
    };

    Runtime(const ProgramRequest& request, Device& device);
    static Runtime& instance();

    /// Where the program's shared object was loaded. Its static constructors may call before dlopen has returned.
    uintptr_t libraryBase(const void* inside);
    const CallSite* callAt(Site site) const;
    static Location locationOf(Site site) { return {site.file, site.line, 0}; }

    /// Once for each line and id.
    void report(Finding finding);
    /// A call or a launch failed. It is an error unless the program looks at the code, and then a note.
    cudaError_t fail(cudaError_t error, Finding finding, bool isLaunch = false);
    cudaError_t failCall(cudaError_t error, Site site, std::string message, const char* topic = "api-error");
    /// A kernel faulted: from the next synchronization on, every call fails.
    void poison(cudaError_t error) { m_upcoming = m_upcoming != cudaSuccess ? m_upcoming : error; }
    bool isPoisoned() const { return m_upcoming != cudaSuccess; }
    cudaError_t status();
    /// Prints what the kernels have printed, and brings their faults to light.
    cudaError_t synchronize();
    cudaError_t lastError(bool clears);
    ProgramReply finish(int exitStatus);

    const ProgramRequest& request;
    Device& device;
    Memory memory;
    Recorder recorder;
    std::string deviceOutput;
    double kernelMs = 0;
    double deviceMs = 0; ///< Kernels and copies: the clock that events read.
    std::set<cudaStream_t> streams{nullptr, cudaStreamLegacy, cudaStreamPerThread};
    std::map<cudaEvent_t, std::optional<double>> events;
    std::map<const ProgramKernel*, int> allowedSharedBytes;
    std::map<std::string, Block*> variables;
    uintptr_t handles = 16;

private:
    std::recursive_mutex m_mutex;
    uintptr_t m_libraryBase = 0;
    Findings m_findings;
    std::vector<size_t> m_unfetched; ///< The findings that cudaGetLastError would bring to the program's notice.
    cudaError_t m_last = cudaSuccess;
    cudaError_t m_upcoming = cudaSuccess;
    cudaError_t m_sticky = cudaSuccess;
};

/// The block of a device variable. It is entered in the timeline when first used.
Block* blockOf(Runtime& runtime, const DeviceVariable& variable, const Location& use);
/// The kernel whose stub lies there. If there is none, the call at `site` has failed.
const ProgramKernel* kernelAt(Runtime& runtime, const void* address, Site site);

template <typename Action>
cudaError_t withKernel(const void* address, Site site, Action action) {
    const Runtime::Call runtime;
    const ProgramKernel* kernel = kernelAt(*runtime, address, site);
    return kernel ? action(*runtime, *kernel) : cudaErrorInvalidDeviceFunction;
}
} // namespace wb::program
