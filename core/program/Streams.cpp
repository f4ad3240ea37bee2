#include "core/program/Streams.h"

#include <set>

namespace wb::program {
namespace {
constexpr size_t mostPendingOnOneAllocation = 64;

std::optional<uint64_t> firstConflict(const Touch& one, const Touch& other) {
    if (!Touch::conflict(one.uses, other.uses))
        return std::nullopt;
    const uint32_t stepShift =
        std::min(one.granules.size() > 0 ? one.granuleShift : 2, other.granules.size() > 0 ? other.granuleShift : 2);
    for (uint64_t offset = std::max(one.begin, other.begin); offset < std::min(one.end, other.end);
         offset += 1 << stepShift)
        if (Touch::conflict(one.usesAt(offset), other.usesAt(offset)))
            return offset;
    return std::nullopt;
}

void addInOrder(GraphNode& node, std::set<const GraphNode*>& seen, std::vector<GraphNode*>& order) {
    if (!seen.insert(&node).second)
        return;
    for (GraphNode* dependency : node.dependencies)
        addInOrder(*dependency, seen, order);
    order.push_back(&node);
}
} // namespace

std::vector<GraphNode*> Graph::inOrder() {
    std::set<const GraphNode*> seen;
    std::vector<GraphNode*> order;
    for (GraphNode& node : nodes)
        addInOrder(node, seen, order);
    return order;
}

cudaStream_t Streams::create(unsigned flags, int priority) {
    auto* handle = reinterpret_cast<cudaStream_t>(++m_handles);
    m_streams[handle] = {.lane = newLane(), .flags = flags, .priority = priority};
    return handle;
}

void Streams::destroy(cudaStream_t handle) {
    if (const auto stream = m_streams.extract(handle); stream && (stream.mapped().flags & cudaStreamNonBlocking) == 0)
        join(m_destroyed, stream.mapped().clock);
}

Stream* Streams::find(cudaStream_t handle) {
    if (handle == nullptr || handle == cudaStreamLegacy)
        return &m_legacy;
    if (handle == cudaStreamPerThread) {
        thread_local cudaStream_t own = create(cudaStreamDefault, 0);
        handle = own;
    }
    const auto found = m_streams.find(handle);
    return found != m_streams.end() ? &found->second : nullptr;
}

bool Streams::isOver(uint32_t lane, uint64_t tick) const {
    const auto waited = m_host.find(lane);
    return tick <= m_allOverUpTo || (waited != m_host.end() && tick <= waited->second);
}

bool Streams::isOver(const Clock& clock) const {
    return std::ranges::all_of(clock, [&](const auto& entry) { return isOver(entry.first, entry.second); });
}

// What the host has waited for comes before all later work, so no clock needs to hold it.
void Streams::join(Clock& clock, const Clock& other) const {
    for (const auto& [lane, tick] : other)
        clock[lane] = std::max(clock[lane], tick);
    std::erase_if(clock, [&](const auto& entry) { return isOver(entry.first, entry.second); });
}

void Streams::joinImplicitly(Stream& stream) {
    if (&stream != &m_legacy) {
        if ((stream.flags & cudaStreamNonBlocking) == 0)
            join(stream.clock, m_legacy.clock);
        return;
    }
    join(stream.clock, std::exchange(m_destroyed, {}));
    for (const auto& [handle, other] : m_streams)
        if ((other.flags & cudaStreamNonBlocking) == 0 && !other.clock.empty())
            join(stream.clock, other.clock);
}

void Streams::add(Pending later, const Clock& clock) {
    std::vector<Pending>& pending = m_pending[later.touch.allocation];
    for (const Pending& earlier : pending) {
        const auto known = clock.find(earlier.lane);
        if (known != clock.end() && earlier.tick <= known->second)
            continue;
        if (const std::optional<uint64_t> offset = firstConflict(earlier.touch, later.touch))
            m_handlers.onConflict(earlier, later, *offset);
    }
    std::erase_if(pending, [&](const Pending& earlier) { // a loop repeats the same work
        return std::tie(earlier.lane, earlier.location, earlier.touch.begin, earlier.touch.end, earlier.touch.uses) ==
               std::tie(later.lane, later.location, later.touch.begin, later.touch.end, later.touch.uses);
    });
    if (pending.size() == mostPendingOnOneAllocation)
        pending.erase(pending.begin());
    pending.push_back(std::move(later));
    m_handlers.onPendingChanged(pending.back().touch.allocation, pending);
}

void Streams::run(uint32_t lane, Clock& clock, const Operation& operation) {
    if (operation.runsOnHost) // it may pass on to other threads that the work before it is over
        waitFor(clock);
    const uint64_t tick = clock[lane] = ++m_tick;
    std::vector<Touch> touches;
    if (operation.perform)
        operation.perform(touches);
    if (!tracksTouches)
        return;
    const bool signalsHost = std::ranges::any_of(touches, m_handlers.signalsHost);
    for (Touch& touch : touches)
        add({.lane = lane,
             .tick = tick,
             .touch = std::move(touch),
             .subject = operation.subject,
             .location = operation.location,
             .signalsHost = signalsHost},
            clock);
}

void Streams::submit(Stream& stream, Operation operation, cudaGraphNodeType type) {
    if (CapturePoint& capture = stream.capture; capture.graph) {
        capture.graph->nodes.push_back(
            {.type = type, .operation = std::move(operation), .dependencies = capture.frontier});
        capture.frontier = {&capture.graph->nodes.back()};
        return;
    }
    joinImplicitly(stream);
    run(stream.lane, stream.clock, operation);
}

void Streams::launch(Stream& stream, Graph& graph) {
    joinImplicitly(stream);
    std::map<const GraphNode*, Clock> clocks;
    std::set<const GraphNode*> continued;
    Clock end;
    for (GraphNode* node : graph.inOrder()) {
        Clock& clock = clocks[node] = stream.clock;
        for (const GraphNode* dependency : node->dependencies) {
            join(clock, clocks[dependency]);
            if (node->lane == 0 && continued.insert(dependency).second) // a chain needs only one lane
                node->lane = dependency->lane;
        }
        if (node->lane == 0)
            node->lane = newLane();
        run(node->lane, clock, node->isEnabled ? node->operation : Operation());
        join(end, clock);
    }
    join(stream.clock, end);
}

void Streams::record(Stream& stream, StreamEvent& event) {
    event.capture = stream.capture;
    if (stream.capture.graph)
        return;
    joinImplicitly(stream);
    event.clock = stream.clock;
}

void Streams::wait(Stream& stream, const StreamEvent& event) {
    if (!event.capture.graph)
        return join(stream.clock, event.clock);
    stream.capture.graph = event.capture.graph;
    for (GraphNode* node : event.capture.frontier)
        if (std::ranges::count(stream.capture.frontier, node) == 0)
            stream.capture.frontier.push_back(node);
}

void Streams::endCapture(const Graph* graph) {
    for (auto& [handle, stream] : m_streams)
        if (stream.capture.graph == graph)
            stream.capture = {};
    for (auto& [handle, event] : events)
        if (event.capture.graph == graph)
            event.capture = {};
}

void Streams::waitFor(const Clock& clock) {
    if (isOver(clock))
        return;
    for (const auto& [lane, tick] : clock)
        m_host[lane] = std::max(m_host[lane], tick);
    dropFinished();
}

void Streams::waitFor(Stream& stream) {
    joinImplicitly(stream);
    waitFor(stream.clock);
}

void Streams::waitForAll() {
    m_allOverUpTo = m_tick;
    m_host.clear();
    dropFinished();
}

void Streams::dropFinished() {
    for (auto& [allocation, pending] : m_pending)
        if (std::erase_if(pending, [&](const Pending& work) { return isOver(work.lane, work.tick); }) > 0)
            m_handlers.onPendingChanged(allocation, pending);
    std::erase_if(m_pending, [](const auto& entry) { return entry.second.empty(); });
}

std::span<const Streams::Pending> Streams::pendingOn(uint64_t allocation) const {
    const auto found = m_pending.find(allocation);
    return found != m_pending.end() ? found->second : std::span<const Pending>();
}
} // namespace wb::program
