#pragma once
#include "core/gpu/GuardedMemory.h"
#include "core/program/Memory.h"
#include "core/program/Nvidia.h"
#include "core/support/Stopwatch.h"

#include <atomic>

namespace wb::program {
class Runtime;
struct Variable;

/// What is done beside NVIDIA's runtime on a GPU: guard zones, snapshots and the times of kernels.
class GpuObserver {
public:
    /// Time that the program would not have spent without us. It is taken off its clocks and events.
    class Pause {
    public:
        explicit Pause(GpuObserver* observer);
        Pause(const Pause&) = delete;
        Pause& operator=(const Pause&) = delete;
        ~Pause();

    private:
        GpuObserver* m_observer;
        Stopwatch m_stopwatch;
    };

    explicit GpuObserver(Runtime& runtime) : m_runtime(runtime), m_guards(Driver::load().value()) {}

    /// 0 if that failed.
    DeviceAddress allocateGuarded(const std::string& name, uint64_t bytes);
    /// Reports what kernels have written beside the block.
    void checkGuards(const Block& block);
    bool releaseGuarded(const Block& block) { return m_guards.release(block.address).has_value(); }
    DeviceAddress addressOf(const Variable& variable);
    /// Whether NVIDIA's runtime knows the memory, which it may have handed out by calls that we do not see.
    static bool isKnownToRuntime(const void* pointer);

    void noteWorkIn(cudaStream_t stream) { m_busyStreams.insert(stream); }
    void forget(cudaStream_t stream) { m_busyStreams.erase(stream); }
    /// False during a capture, after a fault, and for good once a kernel has kept running, as it may be waiting for us.
    bool waitUntilIdle();
    bool read(DeviceAddress address, std::span<std::byte> to);
    /// Whether to keep a launch for the simulator: the first from each site, and a few later ones that differ.
    bool wantsToCheck(const Site& site, const KernelCall& call, uint64_t bytes);

    /// Around the first launches. The time goes to the step that is recorded next.
    void startTiming(const void* kernel, cudaStream_t stream);
    void stopTiming(cudaStream_t stream, bool wasLaunched);
    /// Before the program ends or resets the device.
    void finish();

    double pausedMs() const { return m_pausedMs; }
    std::map<cudaEvent_t, double> pausedMsAtEvents;
    int captures = 0; ///< That have begun and not ended. Work that is captured does not run.
    bool isStuck = false;

private:
    struct Timed {
        cudaEvent_t start = nullptr;
        cudaEvent_t end = nullptr;
        size_t step = 0;
    };

    Runtime& m_runtime;
    GuardedMemory m_guards;
    std::set<cudaStream_t> m_busyStreams;
    std::map<std::pair<const Site*, std::string>, std::vector<KernelCall>> m_offered;
    uint64_t m_bytesOfRepeats = 0;
    std::vector<Timed> m_timed;
    bool m_isTiming = false;
    int m_pauses = 0;
    std::atomic<double> m_pausedMs = 0;
};
} // namespace wb::program
