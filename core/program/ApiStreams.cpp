// The runtime's calls that wait, tell the time or tell errors, and those about streams that a GPU's observer must see.
#include "core/program/Allocations.h"

#include <dlfcn.h>

using namespace wb;
using namespace wb::program;

namespace {
StreamEvent* eventOf(const Call& call, cudaEvent_t handle) {
    const auto found = call->streams.events.find(handle);
    return found != call->streams.events.end() ? &found->second : nullptr;
}

cudaError_t waitForStream(const Call& call, cudaStream_t handle) {
    Stream* stream = call->streams.find(call.meant(handle));
    if (!stream)
        return call.failHandle();
    if (stream->capture.graph)
        return call.fail(cudaErrorStreamCaptureUnsupported,
                         "The host cannot wait for a stream that is being captured.");
    call->streams.waitFor(*stream);
    return call->surface();
}

cudaError_t waitForEvent(const Call& call, cudaEvent_t handle) {
    const StreamEvent* event = eventOf(call, handle);
    if (!event)
        return call.failHandle();
    call->streams.waitFor(event->clock);
    return call->surface();
}

cudaError_t waitForDevice(const Call& call) {
    if (call->gpu)
        return call.forward(WB_NVIDIAS(cudaDeviceSynchronize));
    call->streams.waitForAll();
    return call->surface();
}

cudaError_t recordEvent(const Call& call, cudaEvent_t handle, cudaStream_t streamHandle, unsigned flags) {
    static const Stopwatch sinceStart;
    if (call->gpu) {
        call->gpu->pausedMsAtEvents[handle] = call->gpu->pausedMs();
        return call.observe(WB_NVIDIAS(cudaEventRecordWithFlags)(handle, call.meant(streamHandle), flags));
    }
    StreamEvent* event = eventOf(call, handle);
    Stream* stream = call->streams.find(call.meant(streamHandle));
    if (!event || !stream)
        return call.failHandle();
    call->streams.record(*stream, *event);
    event->milliseconds = sinceStart.milliseconds();
    return call->status();
}

void reportEventTooEarly(const Call& call) {
    call->report(
        {.id = FindingId::MissingSynchronization,
         .location = call.location(),
         .message = "The time is read without waiting for the later event. A GPU returns cudaErrorNotReady then.",
         .topic = "event-too-early"});
}

cudaError_t fetchLastError(const Call& call, bool clears) {
    if (!call.site().dropsResult())
        call->markErrorsFetched();
    const cudaError_t ours = Runtime::lastError(clears);
    if (!call->gpu)
        return ours;
    const cudaError_t nvidias = clears ? WB_NVIDIAS(cudaGetLastError)() : WB_NVIDIAS(cudaPeekAtLastError)();
    if (isFault(nvidias))
        call->noteFault(nvidias);
    return nvidias != cudaSuccess ? nvidias : ours;
}

void noteRemoved(const Call& call) {
    call->report({.id = FindingId::RemovedRuntimeCall,
                  .severity = Severity::Note,
                  .location = call.location(),
                  .message = fmt::format("{} works here, but no longer with nvcc.", call.name()),
                  .facts = {{"name", call.name()}}});
}
} // namespace

cudaError_t cudaGetLastError() {
    return fetchLastError(Call(), true);
}

cudaError_t cudaPeekAtLastError() {
    return fetchLastError(Call(), false);
}

cudaError_t cudaSetDevice(int device) {
    const Call call;
    const cudaError_t status = call->gpu     ? WB_NVIDIAS(cudaSetDevice)(device)
                               : device == 0 ? call->status()
                                             : cudaErrorInvalidDevice;
    return status == cudaErrorInvalidDevice
               ? call.fail(status, fmt::format("There is no device {}.", device), "invalid-device-ordinal")
               : status;
}

// For a program that uses fields which CUDA 13 has dropped. The compiler has put them where the reserved ones begin.
extern "C" cudaError_t warpbenchGetDeviceProperties(cudaDeviceProp* properties, int device) {
    const auto getProperties =
        reinterpret_cast<decltype(&cudaGetDeviceProperties)>(dlsym(RTLD_DEFAULT, "cudaGetDeviceProperties"));
    const auto getAttribute =
        reinterpret_cast<decltype(&cudaDeviceGetAttribute)>(dlsym(RTLD_DEFAULT, "cudaDeviceGetAttribute"));
    const cudaError_t status = getProperties(properties, device);
    const std::array attributes{cudaDevAttrClockRate, cudaDevAttrMemoryClockRate, cudaDevAttrGpuOverlap,
                                cudaDevAttrKernelExecTimeout, cudaDevAttrComputeMode};
    for (size_t index = 0; status == cudaSuccess && index < attributes.size(); ++index)
        getAttribute(&properties->reserved[index], attributes[index], device);
    return status;
}

cudaError_t cudaDeviceSynchronize() {
    return waitForDevice(Call());
}

extern "C" cudaError_t cudaThreadSynchronize() {
    const Call call;
    noteRemoved(call);
    return waitForDevice(call);
}

extern "C" cudaError_t cudaThreadExit() {
    const Call call;
    noteRemoved(call);
    return resetDevice(call);
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
    const Call call;
    return call->gpu ? call.forward(WB_NVIDIAS(cudaStreamSynchronize), call.meant(stream))
                     : waitForStream(call, stream);
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
    const Call call;
    return call->gpu ? call.observe(WB_NVIDIAS(cudaStreamQuery)(call.meant(stream))) : waitForStream(call, stream);
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
    const Call call;
    if (call->gpu) {
        call->memory.settle();
        call->gpu->forget(stream);
        return call.observe(WB_NVIDIAS(cudaStreamDestroy)(stream));
    }
    if (!stream || !call->streams.find(stream))
        return call.failHandle();
    call->streams.destroy(stream);
    return call->status();
}

cudaError_t cudaStreamBeginCapture(cudaStream_t handle, cudaStreamCaptureMode mode) {
    const Call call;
    handle = call.meant(handle);
    if (call->gpu) {
        call->memory.settle();
        const cudaError_t status = call.observe(WB_NVIDIAS(cudaStreamBeginCapture)(handle, mode));
        call->gpu->captures += int(status == cudaSuccess);
        return status;
    }
    Stream* stream = call->streams.find(handle);
    if (!stream)
        return call.failHandle();
    if (stream->lane == 0)
        return call.fail(cudaErrorStreamCaptureUnsupported,
                         "The legacy default stream cannot be captured. Create a stream for it.");
    stream->capture = {.graph = new Graph};
    return call->status();
}

cudaError_t cudaStreamBeginCaptureToGraph(cudaStream_t handle, cudaGraph_t graph, const cudaGraphNode_t* after,
                                          const cudaGraphEdgeData* edges, size_t count, cudaStreamCaptureMode mode) {
    const Call call;
    if (!call->gpu)
        return call.fail(cudaErrorNotSupported,
                         "The simulator captures only into a new graph. This program needs a GPU.");
    call->memory.settle();
    const cudaError_t status =
        call.observe(WB_NVIDIAS(cudaStreamBeginCaptureToGraph)(call.meant(handle), graph, after, edges, count, mode));
    call->gpu->captures += int(status == cudaSuccess);
    return status;
}

cudaError_t cudaStreamEndCapture(cudaStream_t handle, cudaGraph_t* graph) {
    const Call call;
    if (call->gpu) {
        call->gpu->captures = std::max(call->gpu->captures - 1, 0);
        return call.observe(WB_NVIDIAS(cudaStreamEndCapture)(call.meant(handle), graph));
    }
    const Stream* stream = call->streams.find(call.meant(handle));
    if (!stream || !stream->capture.graph)
        return call.fail(cudaErrorIllegalState, "This stream is not being captured.");
    if (graph)
        *graph = reinterpret_cast<cudaGraph_t>(stream->capture.graph);
    call->streams.endCapture(stream->capture.graph);
    return call->status();
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
    return recordEvent(Call(), event, stream, 0);
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags) {
    return recordEvent(Call(), event, stream, flags);
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
    const Call call;
    return call->gpu ? call.forward(WB_NVIDIAS(cudaEventSynchronize), event) : waitForEvent(call, event);
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
    const Call call;
    return call->gpu ? call.observe(WB_NVIDIAS(cudaEventQuery)(event)) : waitForEvent(call, event);
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
    const Call call;
    if (call->gpu) {
        const cudaError_t status = call.observe(WB_NVIDIAS(cudaEventElapsedTime)(milliseconds, start, end));
        auto& paused = call->gpu->pausedMsAtEvents;
        if (status == cudaSuccess && *milliseconds > 0)
            *milliseconds = std::max(*milliseconds - float(paused[end] - paused[start]), 0.001F);
        if (status == cudaErrorNotReady && call.site().dropsResult())
            reportEventTooEarly(call);
        return status;
    }
    const StreamEvent* first = eventOf(call, start);
    const StreamEvent* second = eventOf(call, end);
    if (!first || !second || !first->milliseconds || !second->milliseconds)
        return call.fail(cudaErrorInvalidResourceHandle, "One of the two events has not been recorded.",
                         "invalid-handle");
    if (((first->flags | second->flags) & cudaEventDisableTiming) != 0)
        return call.fail(cudaErrorInvalidResourceHandle, "One of the two events was made with cudaEventDisableTiming.",
                         "invalid-handle");
    if (call->request.options.checks && !(call->streams.isOver(first->clock) && call->streams.isOver(second->clock)))
        reportEventTooEarly(call);
    *milliseconds = float(*second->milliseconds - *first->milliseconds);
    return call->status();
}
