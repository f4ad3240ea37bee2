// The runtime's calls that allocate and free.
#include "core/program/Allocations.h"
#include "core/support/Text.h"

using namespace wb;
using namespace wb::program;

namespace {
using Kind = Timeline::Step::Kind;
constexpr size_t pitchAlignment = 512;

std::string nameFor(const Call& call) {
    const CallSite* written = call.site().call;
    return call->memory.uniqueName(written && !written->variable.empty() ? written->variable
                                                                         : fmt::format("line{}", call.location().line));
}

Block& enter(const Call& call, const Block& fresh, const std::string& name, uint64_t pitch) {
    const CallSite* written = call.site().call;
    call->memory.settle();
    Block& block = call->memory.add(fresh, name, written ? written->element : std::nullopt);
    call->memory.timeline.allocations.back().pitch = pitch;
    const char* kind = block.residence == Residence::Device    ? ""
                       : block.residence == Residence::Managed ? ", managed"
                                                               : ", pinned";
    call->memory.record({.kind = Kind::Allocate,
                         .location = call.location(),
                         .text = fmt::format("Allocate {}: {}{}", name, readableBytes(block.bytes), kind)},
                        {&block});
    return block;
}

struct Wish {
    void** pointer = nullptr;
    size_t bytes = 0;
    Residence residence = Residence::Device;
    size_t pitch = 0;
    bool mayBeGuarded = false;
};

cudaError_t allocate(const Call& call, const Wish& wish, const std::function<cudaError_t()>& forward) {
    if (!wish.pointer)
        return call.fail(cudaErrorInvalidValue, "The allocation has no place for its pointer: pass &p, not p.");
    *wish.pointer = nullptr;
    if (call->simulator) {
        if (call->status() != cudaSuccess || wish.bytes == 0)
            return call->status();
        const Block* block = allocateSimulated(call, wish.bytes, wish.residence, wish.pitch);
        *wish.pointer = block ? reinterpret_cast<void*>(block->address) : nullptr;
        return block ? cudaSuccess : cudaErrorMemoryAllocation;
    }
    const std::string name = nameFor(call);
    Block block{.bytes = wish.bytes, .residence = wish.residence};
    block.address = wish.mayBeGuarded && wish.bytes > 0 ? call->gpu->allocateGuarded(name, wish.bytes) : 0;
    block.isGuarded = block.address != 0;
    if (block.isGuarded)
        *wish.pointer = reinterpret_cast<void*>(block.address);
    else if (const cudaError_t error = call.forward(forward))
        return error;
    block.address = reinterpret_cast<DeviceAddress>(*wish.pointer);
    if (block.address != 0 && call->gpu->captures == 0) // what a graph allocates exists only while that runs
        enter(call, block, name, wish.pitch);
    return cudaSuccess;
}

void retire(Runtime& runtime, Block& block, const Location& location) {
    runtime.memory.settle();
    if (runtime.gpu)
        runtime.gpu->checkGuards(block);
    runtime.memory.record({.kind = Kind::Free,
                           .location = location,
                           .text = "Free " + runtime.memory.nameOf(block),
                           .changes = {runtime.memory.snapshot(block, Memory::Purpose::Last)}});
    block.freedAt = location;
}

Block* liveBlockAt(const Call& call, const void* pointer, bool isPinned) {
    Block* block = call->memory.find(pointer);
    const bool fits = block && !block->freedAt && !block->isVariable && !block->isRegistered &&
                      block->address == reinterpret_cast<DeviceAddress>(pointer) &&
                      (block->residence == Residence::Pinned) == isPinned;
    return fits ? block : nullptr;
}

cudaError_t refuseToFree(const Call& call, const void* pointer, bool isPinned) {
    if (const Block* block = call->memory.find(pointer);
        block && block->freedAt && block->address == reinterpret_cast<DeviceAddress>(pointer))
        return call.fail(
            cudaErrorInvalidValue,
            fmt::format("{} was already freed on line {}.", call->memory.nameOf(*block), block->freedAt->line),
            "use-after-free");
    return call.fail(cudaErrorInvalidValue,
                     fmt::format("{} was given a pointer that {} did not return.", call.name(),
                                 isPinned ? "cudaMallocHost" : "cudaMalloc"),
                     "invalid-device-pointer");
}

cudaError_t release(const Call& call, void* pointer, bool isPinned, const std::function<cudaError_t()>& forward) {
    Block* block = liveBlockAt(call, pointer, isPinned);
    if (call->gpu) {
        if (block)
            retire(*call, *block, call.location());
        if (block && block->isGuarded)
            return call->gpu->releaseGuarded(*block) ? cudaSuccess : call.forward(WB_NVIDIAS(cudaDeviceSynchronize));
        const cudaError_t status = call.unlocked(forward);
        return status == cudaErrorInvalidValue ? refuseToFree(call, pointer, isPinned) : call.observe(status);
    }
    if (!pointer)
        return call->status();
    call->streams.waitForAll();
    if (const cudaError_t fault = call->surface())
        return fault;
    if (!block)
        return refuseToFree(call, pointer, isPinned);
    releaseSimulated(*call, *block, call.location());
    return cudaSuccess;
}

// Rows start on the boundaries that textures need, as NVIDIA's do.
cudaError_t allocateRows(const Call& call, void** pointer, size_t* pitch, size_t widthBytes, size_t rows) {
    *pitch = (widthBytes + pitchAlignment - 1) / pitchAlignment * pitchAlignment;
    const uint64_t bytes = countOf({*pitch, rows});
    return allocate(call, {.pointer = pointer, .bytes = bytes, .pitch = *pitch, .mayBeGuarded = true},
                    [&] { return WB_NVIDIAS(cudaMalloc)(pointer, bytes); });
}
} // namespace

Block* program::allocateSimulated(const Call& call, uint64_t bytes, Residence residence, uint64_t pitch) {
    const std::string name = nameFor(call);
    const Result<DeviceAddress> address = call->simulator->allocate(name, bytes, residence);
    if (!address) {
        call.fail(cudaErrorMemoryAllocation, address.error().message, "out-of-memory");
        return nullptr;
    }
    return &enter(call, {.address = *address, .bytes = bytes, .residence = residence}, name, pitch);
}

void program::releaseSimulated(Runtime& runtime, Block& block, const Location& location) {
    if (block.isOfGraph)
        return;
    retire(runtime, block, location);
    runtime.streams.forget(block.address);
    runtime.simulator->release(block.address);
}

cudaError_t program::resetDevice(const Call& call) {
    if (call->gpu) {
        call->gpu->finish();
        for (Block* block : call->memory.live())
            retire(*call, *block, call.location());
        for (Variable& variable : call->modules.variables)
            variable.block = nullptr;
        return call.forward(WB_NVIDIAS(cudaDeviceReset));
    }
    call->streams.waitForAll();
    call->surface();
    call->registeredMemory.clear();
    for (Block* block : call->memory.live()) {
        Memory::markChanged(*block);
        if (!block->isVariable)
            releaseSimulated(*call, *block, call.location());
    }
    call->simulator->resetVariables();
    return cudaSuccess;
}

cudaError_t cudaMalloc(void** pointer, size_t bytes) {
    return allocate(Call(), {.pointer = pointer, .bytes = bytes, .mayBeGuarded = true},
                    [&] { return WB_NVIDIAS(cudaMalloc)(pointer, bytes); });
}

cudaError_t cudaMallocManaged(void** pointer, size_t bytes, unsigned flags) {
    return allocate(Call(), {.pointer = pointer, .bytes = bytes, .residence = Residence::Managed},
                    [&] { return WB_NVIDIAS(cudaMallocManaged)(pointer, bytes, flags); });
}

cudaError_t cudaHostAlloc(void** pointer, size_t bytes, unsigned flags) {
    return allocate(Call(), {.pointer = pointer, .bytes = bytes, .residence = Residence::Pinned},
                    [&] { return WB_NVIDIAS(cudaHostAlloc)(pointer, bytes, flags); });
}

cudaError_t cudaMallocHost(void** pointer, size_t bytes) {
    return allocate(Call(), {.pointer = pointer, .bytes = bytes, .residence = Residence::Pinned},
                    [&] { return WB_NVIDIAS(cudaMallocHost)(pointer, bytes); });
}

cudaError_t cudaMallocPitch(void** pointer, size_t* pitch, size_t widthBytes, size_t height) {
    return allocateRows(Call(), pointer, pitch, widthBytes, height);
}

cudaError_t cudaMalloc3D(cudaPitchedPtr* pitched, cudaExtent extent) {
    *pitched = {.xsize = extent.width, .ysize = extent.height};
    return allocateRows(Call(), &pitched->ptr, &pitched->pitch, extent.width, extent.height * extent.depth);
}

cudaError_t cudaMallocAsync(void** pointer, size_t bytes, cudaStream_t stream) {
    const Call call;
    return allocate(call, {.pointer = pointer, .bytes = bytes},
                    [&] { return WB_NVIDIAS(cudaMallocAsync)(pointer, bytes, call.meant(stream)); });
}

cudaError_t cudaMallocFromPoolAsync(void** pointer, size_t bytes, cudaMemPool_t pool, cudaStream_t stream) {
    const Call call;
    return allocate(call, {.pointer = pointer, .bytes = bytes},
                    [&] { return WB_NVIDIAS(cudaMallocFromPoolAsync)(pointer, bytes, pool, call.meant(stream)); });
}

cudaError_t cudaFree(void* pointer) {
    return release(Call(), pointer, false, [&] { return WB_NVIDIAS(cudaFree)(pointer); });
}

cudaError_t cudaFreeHost(void* pointer) {
    return release(Call(), pointer, true, [&] { return WB_NVIDIAS(cudaFreeHost)(pointer); });
}

cudaError_t cudaFreeAsync(void* pointer, cudaStream_t handle) {
    const Call call;
    if (call->gpu || !pointer)
        return release(call, pointer, false, [&] { return WB_NVIDIAS(cudaFreeAsync)(pointer, call.meant(handle)); });
    Block* block = liveBlockAt(call, pointer, false);
    if (!block)
        return refuseToFree(call, pointer, false);
    const Touch whole{.allocation = block->address, .end = block->bytes, .uses = Touch::Write};
    const cudaError_t status = call.submit(
        handle, {.subject = "freeing", .perform = [whole](std::vector<Touch>& touches) { touches.push_back(whole); }},
        cudaGraphNodeTypeMemFree);
    if (status == cudaSuccess &&
        !call->streams.find(call.meant(handle))->capture.graph) // a graph uses it again at each launch
        releaseSimulated(*call, *block, call.location());
    return status;
}

cudaError_t cudaDeviceReset() {
    return resetDevice(Call());
}
