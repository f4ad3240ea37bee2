// The runtime's calls that make streams and events, join them, and run host functions in them.
#include "core/program/Runtime.h"

using namespace wb;
using namespace wb::program;

namespace {
template <typename Action>
cudaError_t withStream(const Call& call, cudaStream_t handle, Action action) {
    Stream* stream = call->streams.find(call.meant(handle));
    if (!stream)
        return call.failHandle();
    action(*stream);
    return call->status();
}

cudaStreamCaptureStatus captureStatusOf(const Stream& stream) {
    return stream.capture.graph ? cudaStreamCaptureStatusActive : cudaStreamCaptureStatusNone;
}

cudaError_t runOnHost(const Call& call, cudaStream_t stream, const std::function<void()>& function) {
    return call.submit(stream,
                       {.subject = "the host function",
                        .perform = [function](std::vector<Touch>&) { function(); },
                        .runsOnHost = true},
                       cudaGraphNodeTypeHost);
}
} // namespace

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int priority) {
    const Call call;
    *stream = call->streams.create(flags, priority);
    return call->status();
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
    return cudaStreamCreateWithPriority(stream, flags, 0);
}
cudaError_t cudaStreamCreate(cudaStream_t* stream) {
    return cudaStreamCreateWithPriority(stream, cudaStreamDefault, 0);
}

cudaError_t cudaStreamGetFlags(cudaStream_t handle, unsigned* flags) {
    return withStream(Call(), handle, [&](const Stream& stream) { *flags = stream.flags; });
}

cudaError_t cudaStreamGetPriority(cudaStream_t handle, int* priority) {
    return withStream(Call(), handle, [&](const Stream& stream) { *priority = stream.priority; });
}

cudaError_t cudaStreamGetId(cudaStream_t handle, unsigned long long* id) {
    return withStream(Call(), handle, [&](const Stream& stream) { *id = stream.lane + 1; });
}

cudaError_t cudaStreamGetDevice(cudaStream_t handle, int* device) {
    return withStream(Call(), handle, [&](const Stream&) { *device = 0; });
}

cudaError_t cudaStreamIsCapturing(cudaStream_t handle, cudaStreamCaptureStatus* status) {
    return withStream(Call(), handle, [&](const Stream& stream) { *status = captureStatusOf(stream); });
}

cudaError_t cudaStreamGetCaptureInfo(cudaStream_t handle, cudaStreamCaptureStatus* status, unsigned long long* id,
                                     cudaGraph_t* graph, const cudaGraphNode_t** frontier,
                                     const cudaGraphEdgeData** edges, size_t* count) {
    return withStream(Call(), handle, [&](const Stream& stream) {
        *status = captureStatusOf(stream);
        if (id)
            *id = reinterpret_cast<uintptr_t>(stream.capture.graph);
        if (graph)
            *graph = reinterpret_cast<cudaGraph_t>(stream.capture.graph);
        if (frontier)
            *frontier = reinterpret_cast<const cudaGraphNode_t*>(stream.capture.frontier.data());
        if (edges)
            *edges = nullptr;
        if (count)
            *count = stream.capture.frontier.size();
    });
}

cudaError_t cudaStreamUpdateCaptureDependencies(cudaStream_t handle, cudaGraphNode_t* nodes,
                                                const cudaGraphEdgeData* /*edges*/, size_t count, unsigned flags) {
    return withStream(Call(), handle, [&](Stream& stream) {
        if (flags == cudaStreamSetCaptureDependencies)
            stream.capture.frontier.clear();
        std::ranges::copy(std::span(reinterpret_cast<GraphNode**>(nodes), count),
                          std::back_inserter(stream.capture.frontier));
    });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t handle, cudaEvent_t event, unsigned /*flags*/) {
    const Call call;
    if (!call->streams.events.contains(event))
        return call.failHandle();
    return withStream(call, handle, [&](Stream& stream) { call->streams.wait(stream, call->streams.events[event]); });
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data) {
    return runOnHost(Call(), stream, [=] { function(data); });
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t function, void* data, unsigned /*flags*/) {
    return runOnHost(Call(), stream, [=] { function(stream, cudaSuccess, data); });
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
    static uintptr_t handles = 1 << 20;
    const Call call;
    *event = reinterpret_cast<cudaEvent_t>(++handles);
    call->streams.events[*event].flags = flags;
    return call->status();
}

cudaError_t cudaEventCreate(cudaEvent_t* event) {
    return cudaEventCreateWithFlags(event, cudaEventDefault);
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
    const Call call;
    return call->streams.events.erase(event) > 0 ? call->status() : call.failHandle();
}
