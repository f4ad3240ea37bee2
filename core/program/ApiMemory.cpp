// The runtime's calls that allocate, free, copy and fill.
#include "core/program/Runtime.h"
#include "core/support/Stopwatch.h"
#include "core/support/Text.h"

using namespace wb;
using namespace wb::program;
using warpbench::Rows;

namespace {
using Kind = Timeline::Step::Kind;

cudaError_t allocate(void** pointer, size_t bytes, Residence residence, Site site, size_t pitch = 0) {
    const Runtime::Call runtime;
    if (const cudaError_t fault = runtime->status())
        return fault;
    if (!pointer)
        return runtime->failCall(cudaErrorInvalidValue, site,
                                 "The allocation has no place for its pointer: pass &p, not p.");
    *pointer = nullptr;
    if (bytes == 0)
        return cudaSuccess;
    const CallSite* call = runtime->callAt(site);
    const std::string name =
        runtime->memory.uniqueName(call && !call->variable.empty() ? call->variable : fmt::format("line{}", site.line));
    const Result<DeviceAddress> address = runtime->device.allocate(name, bytes, residence);
    if (!address)
        return runtime->failCall(cudaErrorMemoryAllocation, site, address.error().message, "out-of-memory");
    const Block& block = runtime->memory.add({*address, bytes, residence}, name, call ? call->element : std::nullopt);
    runtime->memory.timeline.allocations.back().pitch = pitch;
    const char* kind = residence == Residence::Device ? "" : residence == Residence::Managed ? ", managed" : ", pinned";
    runtime->memory.record({Kind::Allocate,
                            Runtime::locationOf(site),
                            fmt::format("Allocate {}: {}{}", name, readableBytes(bytes), kind),
                            {{block.index}}});
    *pointer = reinterpret_cast<void*>(*address);
    return cudaSuccess;
}

cudaError_t release(const char* call, void* pointer, bool isPinned, Site site) {
    const Runtime::Call runtime;
    if (const cudaError_t fault = runtime->synchronize(); fault || !pointer)
        return fault;
    Block* block = runtime->memory.find(pointer);
    if (!block || block->isVariable || block->address != reinterpret_cast<DeviceAddress>(pointer) ||
        (block->residence == Residence::Pinned) != isPinned)
        return runtime->failCall(cudaErrorInvalidValue, site,
                                 fmt::format("{} was given a pointer that {} did not return.", call,
                                             isPinned ? "cudaMallocHost" : "cudaMalloc"),
                                 "invalid-device-pointer");
    const std::string name = runtime->memory.nameOf(*block);
    if (block->freedAt)
        return runtime->failCall(cudaErrorInvalidValue, site,
                                 fmt::format("{} was already freed on line {}.", name, block->freedAt->line),
                                 "use-after-free");
    runtime->memory.record(
        {Kind::Free, Runtime::locationOf(site), "Free " + name, {runtime->memory.snapshot(*block, true)}});
    block->freedAt = Runtime::locationOf(site);
    const Result<> released = runtime->device.release(block->address, block->residence);
    return released ? cudaSuccess : runtime->failCall(cudaErrorUnknown, site, released.error().message);
}

/// One side of a copy or a fill.
struct Side {
    Rows rows;
    Block* block = nullptr;

    bool isOnDevice() const { return block && block->residence == Residence::Device; }
    DeviceAddress row(size_t y, size_t z) const {
        return reinterpret_cast<DeviceAddress>(rows.start) + y * rows.pitch + z * rows.slicePitch;
    }
    std::span<std::byte> hostRow(size_t y, size_t z, size_t bytes) const {
        return {reinterpret_cast<std::byte*>(row(y, z)), bytes};
    }
};

cudaError_t check(Runtime& runtime, const char* call, const Side& side, cudaExtent extent, bool mustBeOnDevice,
                  const char* role, Site site) {
    if (extent.height > 1 && side.rows.pitch < extent.width)
        return runtime.failCall(cudaErrorInvalidPitchValue, site,
                                fmt::format("{} has rows of {} bytes, but the pitch of its {} is {}.", call,
                                            extent.width, role, side.rows.pitch),
                                "invalid-pitch");
    if (!side.block && (mustBeOnDevice || !side.rows.start))
        return runtime.failCall(
            cudaErrorInvalidValue, site,
            fmt::format("The {} of {} is {}.", role, call,
                        side.rows.start ? "not in device memory, though the direction says so" : "a null pointer"));
    if (!side.block)
        return cudaSuccess;
    const std::string& name = runtime.memory.nameOf(*side.block);
    if (side.block->freedAt)
        return runtime.failCall(
            cudaErrorInvalidValue, site,
            fmt::format("{} uses {}, which was freed on line {}.", call, name, side.block->freedAt->line),
            "use-after-free");
    const uint64_t skipped = side.row(0, 0) - side.block->address;
    const uint64_t needed = side.row(extent.height - 1, extent.depth - 1) - side.row(0, 0) + extent.width;
    if (needed > side.block->bytes - skipped)
        return runtime.failCall(cudaErrorInvalidValue, site,
                                fmt::format("{} needs {} bytes of {}{}, but that has only {}.", call, needed, name,
                                            skipped > 0 ? fmt::format(" from byte {} on", skipped) : "",
                                            side.block->bytes));
    return cudaSuccess;
}

template <typename MoveRow>
cudaError_t transfer(Runtime& runtime, const Side& to, cudaExtent extent, const std::string& text, Site site,
                     MoveRow moveRow) {
    const Stopwatch stopwatch;
    for (size_t z = 0; z < extent.depth; ++z)
        for (size_t y = 0; y < extent.height && !runtime.isPoisoned(); ++y)
            if (const Result<> moved = moveRow(y, z); !moved)
                return runtime.failCall(cudaErrorInvalidValue, site, moved.error().message);
    runtime.deviceMs += stopwatch.milliseconds();
    Timeline::Step step{Kind::Copy, Runtime::locationOf(site), text};
    if (to.block) {
        to.block->isSnapshotCurrent = to.block->isUntouched = false;
        step.changes.push_back(runtime.memory.snapshot(*to.block));
    }
    runtime.memory.record(std::move(step));
    return cudaSuccess;
}

uint64_t bytesIn(cudaExtent extent) {
    return extent.width * extent.height * extent.depth;
}
} // namespace

cudaError_t warpbench::copy(const char* call, Rows target, Rows source, cudaExtent extent, cudaMemcpyKind kind,
                            bool waits, Site site) {
    const Runtime::Call runtime;
    if (const cudaError_t fault = waits ? runtime->synchronize() : runtime->status(); fault || bytesIn(extent) == 0)
        return fault;
    if (unsigned(kind) > cudaMemcpyDefault)
        return runtime->failCall(cudaErrorInvalidMemcpyDirection, site,
                                 fmt::format("{} was given {} as its direction.", call, int(kind)));
    const Side to{target, runtime->memory.find(target.start)};
    const Side from{source, runtime->memory.find(source.start)};
    if (const cudaError_t error =
            check(*runtime, call, to, extent, kind == cudaMemcpyHostToDevice || kind == cudaMemcpyDeviceToDevice,
                  "destination", site))
        return error;
    if (const cudaError_t error =
            check(*runtime, call, from, extent, kind == cudaMemcpyDeviceToHost || kind == cudaMemcpyDeviceToDevice,
                  "source", site))
        return error;
    const auto nameOf = [&](const Side& side) { return side.block ? runtime->memory.nameOf(*side.block) : "the host"; };
    Device& device = runtime->device;
    return transfer(*runtime, to, extent,
                    fmt::format("Copy {} from {} to {}", readableBytes(bytesIn(extent)), nameOf(from), nameOf(to)),
                    site, [&](size_t y, size_t z) {
                        if (to.isOnDevice())
                            return from.isOnDevice() ? device.copy(to.row(y, z), from.row(y, z), extent.width)
                                                     : device.write(to.row(y, z), from.hostRow(y, z, extent.width));
                        if (from.isOnDevice())
                            return device.read(from.row(y, z), to.hostRow(y, z, extent.width));
                        std::memmove(to.hostRow(y, z, 0).data(), from.hostRow(y, z, 0).data(), extent.width);
                        return Result<>();
                    });
}

cudaError_t warpbench::fill(const char* call, Rows target, int value, cudaExtent extent, Site site) {
    const Runtime::Call runtime;
    if (const cudaError_t fault = runtime->status(); fault || bytesIn(extent) == 0)
        return fault;
    const Side to{target, runtime->memory.find(target.start)};
    if (const cudaError_t error = check(*runtime, call, to, extent, true, "destination", site))
        return error;
    return transfer(
        *runtime, to, extent,
        fmt::format("Set {} of {} to {}", readableBytes(bytesIn(extent)), runtime->memory.nameOf(*to.block),
                    value & 0xff),
        site, [&](size_t y, size_t z) { return runtime->device.fill(to.row(y, z), uint8_t(value), extent.width); });
}

cudaError_t warpbench::findSymbol(const char* call, const void* shadow, void** address, size_t* bytes, Site site) {
    const Runtime::Call runtime;
    if (const cudaError_t fault = runtime->status())
        return fault;
    const auto& variables = runtime->request.program.variables;
    const auto variable = std::ranges::find(
        variables, reinterpret_cast<uintptr_t>(shadow) - runtime->libraryBase(shadow), &DeviceVariable::shadowOffset);
    const Block* block =
        variable != variables.end() ? blockOf(*runtime, *variable, Runtime::locationOf(site)) : nullptr;
    if (!block)
        return runtime->failCall(cudaErrorInvalidSymbol, site, fmt::format("{} was not given a device variable.", call),
                                 "invalid-symbol");
    *address = variable->isManaged ? const_cast<void*>(shadow) : reinterpret_cast<void*>(block->address);
    *bytes = block->bytes;
    return cudaSuccess;
}

cudaError_t cudaMalloc(void** pointer, size_t bytes, Site site) {
    return allocate(pointer, bytes, Residence::Device, site);
}

cudaError_t cudaMallocManaged(void** pointer, size_t bytes, unsigned /*flags*/, Site site) {
    return allocate(pointer, bytes, Residence::Managed, site);
}

cudaError_t cudaHostAlloc(void** pointer, size_t bytes, unsigned /*flags*/, Site site) {
    return allocate(pointer, bytes, Residence::Pinned, site);
}

cudaError_t cudaMallocPitch(void** pointer, size_t* pitch, size_t widthBytes, size_t height, Site site) {
    constexpr size_t alignment = 512;
    *pitch = (widthBytes + alignment - 1) / alignment * alignment;
    return allocate(pointer, countOf({*pitch, height}), Residence::Device, site, *pitch);
}

cudaError_t cudaFree(void* pointer, Site site) {
    return release("cudaFree", pointer, false, site);
}

cudaError_t cudaFreeHost(void* pointer, Site site) {
    return release("cudaFreeHost", pointer, true, site);
}

cudaError_t cudaHostGetDevicePointer(void** device, void* host, unsigned /*flags*/, Site site) {
    const Runtime::Call runtime;
    const Block* block = runtime->memory.find(host);
    if (!block || block->residence == Residence::Device)
        return runtime->failCall(cudaErrorInvalidValue, site,
                                 "cudaHostGetDevicePointer works only on memory from cudaHostAlloc here.");
    *device = host;
    return runtime->status();
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
    const Runtime::Call runtime;
    const Block* block = runtime->memory.find(pointer);
    const cudaMemoryType type = !block || block->freedAt                 ? cudaMemoryTypeUnregistered
                                : block->residence == Residence::Device  ? cudaMemoryTypeDevice
                                : block->residence == Residence::Managed ? cudaMemoryTypeManaged
                                                                         : cudaMemoryTypeHost;
    void* address = const_cast<void*>(pointer);
    *attributes = {type, type == cudaMemoryTypeUnregistered ? -2 : 0,
                   type == cudaMemoryTypeUnregistered ? nullptr : address,
                   type == cudaMemoryTypeDevice ? nullptr : address};
    return runtime->status();
}

cudaError_t cudaMemGetInfo(size_t* free, size_t* total) {
    constexpr size_t simulatedBytes = size_t(8) << 30;
    const Runtime::Call runtime;
    const DeviceInfo& info = runtime->request.device;
    *total = info.isGpu() ? info.memoryBytes : simulatedBytes;
    *free = info.freeBytes != 0 ? info.freeBytes : *total;
    for (const Block* block : runtime->memory.live())
        *free -= block->residence == Residence::Pinned ? 0 : std::min(*free, block->bytes);
    return runtime->status();
}

cudaError_t cudaDeviceReset(Site site) {
    const Runtime::Call runtime;
    runtime->synchronize();
    for (const Block* block : runtime->memory.live())
        if (!block->isVariable)
            release("cudaDeviceReset", reinterpret_cast<void*>(block->address), block->residence == Residence::Pinned,
                    site);
    return cudaSuccess;
}
