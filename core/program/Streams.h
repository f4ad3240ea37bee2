#pragma once
#include "core/explain/Finding.h"
#include "core/sim/Touch.h"

#include <cuda_runtime_api.h>

#include <functional>
#include <list>
#include <span>

/// On the simulator, work runs as soon as it is submitted. Each stream is a vector clock, so work that a GPU might
/// have run in another order is found on every run.
namespace wb::program {
/// For each lane, the latest tick that is known to be over. A lane is a stream, or a branch of a graph.
using Clock = std::map<uint32_t, uint64_t>;

struct Operation {
    std::string subject; ///< "the kernel scale"
    Location location;
    /// Does the work, and tells what it touched. Empty for a node that only joins others.
    std::function<void(std::vector<Touch>&)> perform;
    bool runsOnHost = false;
};

struct Graph;
struct GraphNode {
    cudaGraphNodeType type = cudaGraphNodeTypeEmpty;
    Operation operation;
    std::vector<GraphNode*> dependencies;
    const GraphNode* original = nullptr; ///< In a clone or an instance.
    bool isEnabled = true;
    uint32_t lane = 0;
};
struct Graph {
    std::list<GraphNode> nodes;

    /// Each node comes after those that it depends on.
    std::vector<GraphNode*> inOrder();
};

/// Where a stream or an event stands in a graph that is being captured.
struct CapturePoint {
    Graph* graph = nullptr;
    std::vector<GraphNode*> frontier;
};

struct Stream {
    uint32_t lane = 0;
    Clock clock;
    unsigned flags = 0;
    int priority = 0;
    CapturePoint capture;
};

struct StreamEvent {
    unsigned flags = 0;
    Clock clock;
    std::optional<double> milliseconds;
    CapturePoint capture;
};

class Streams {
public:
    /// Work that the host has not waited for.
    struct Pending {
        uint32_t lane = 0;
        uint64_t tick = 0;
        Touch touch;
        std::string subject;
        Location location;
        bool signalsHost = false; ///< Its kernel writes a flag that the host may be polling.
    };
    struct Handlers {
        std::function<void(const Pending& earlier, const Pending& later, uint64_t offset)> onConflict;
        std::function<void(uint64_t allocation, std::span<const Pending>)> onPendingChanged;
        std::function<bool(const Touch&)> signalsHost;
    };

    explicit Streams(Handlers handlers) : m_handlers(std::move(handlers)) {}

    cudaStream_t create(unsigned flags, int priority);
    void destroy(cudaStream_t handle);
    /// Null if there is no such stream.
    Stream* find(cudaStream_t handle);
    uint32_t newLane() { return ++m_lanes; }
    /// Whether any two operations can be unordered.
    bool hasSeveralLanes() const { return m_lanes > 0; }

    /// Runs the operation, or adds it to the graph that the stream is capturing.
    void submit(Stream& stream, Operation operation, cudaGraphNodeType type);
    void launch(Stream& stream, Graph& graph);
    void record(Stream& stream, StreamEvent& event);
    void wait(Stream& stream, const StreamEvent& event);
    void endCapture(const Graph* graph);

    /// The host waits.
    void waitFor(const Clock& clock);
    void waitFor(Stream& stream);
    void waitForAll();
    bool isOver(const Clock& clock) const;
    std::span<const Pending> pendingOn(uint64_t allocation) const;
    void forget(uint64_t allocation) { m_pending.erase(allocation); }

    std::map<cudaEvent_t, StreamEvent> events;
    bool tracksTouches = true;

private:
    bool isOver(uint32_t lane, uint64_t tick) const;
    void join(Clock& clock, const Clock& other) const;
    /// The legacy default stream and the blocking streams wait for each other.
    void joinImplicitly(Stream& stream);
    void run(uint32_t lane, Clock& clock, const Operation& operation);
    void add(Pending later, const Clock& clock);
    void dropFinished();

    Handlers m_handlers;
    Stream m_legacy;
    std::map<cudaStream_t, Stream> m_streams;
    Clock m_destroyed; ///< Of the blocking streams that are gone.
    uintptr_t m_handles = 16;
    uint32_t m_lanes = 0;
    uint64_t m_tick = 0;
    uint64_t m_allOverUpTo = 0;
    Clock m_host;
    std::map<uint64_t, std::vector<Pending>> m_pending; ///< By allocation.
};
} // namespace wb::program
