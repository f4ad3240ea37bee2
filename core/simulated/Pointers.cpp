// The runtime's calls that register the host's memory, ask about pointers, and manage pools.
#include "core/program/Allocations.h"
#include "core/program/Transfers.h"
#include "core/simulated/Attributes.h"

using namespace wb;
using namespace wb::program;
using namespace wb::simulated;

namespace {
// Null if kernels cannot reach that memory.
void* deviceAddressOf(Runtime& runtime, const void* pointer) {
    if (const Block* block = runtime.memory.find(pointer); block && !block->freedAt)
        return const_cast<void*>(pointer);
    const auto* byte = static_cast<const std::byte*>(pointer);
    const auto after = runtime.registeredMemory.upper_bound(byte);
    if (after == runtime.registeredMemory.begin())
        return nullptr;
    const auto& [first, block] = *std::prev(after);
    return byte < first + block->bytes ? reinterpret_cast<void*>(block->address + uint64_t(byte - first)) : nullptr;
}

// A pool holds nothing back here, so all pools can be one.
std::map<cudaMemPoolAttr, uint64_t> poolSettings;
cudaError_t givePool(const Call& call, cudaMemPool_t* pool, int device) {
    *pool = reinterpret_cast<cudaMemPool_t>(&poolSettings);
    return checkOrdinal(call, device);
}

size_t bytesOfSetting(cudaMemPoolAttr attribute) {
    return attribute >= cudaMemPoolAttrReleaseThreshold ? sizeof(uint64_t) : sizeof(int);
}
} // namespace

cudaError_t cudaHostRegister(void* pointer, size_t bytes, unsigned /*flags*/) {
    const Call call;
    if (deviceAddressOf(*call, pointer))
        return call.fail(cudaErrorHostMemoryAlreadyRegistered, "This memory is registered already.");
    const std::string name = call->memory.uniqueName(fmt::format("line{}", call.location().line));
    const Result<DeviceAddress> address = pointer && bytes > 0
                                              ? call->simulator->adopt(name, {static_cast<std::byte*>(pointer), bytes})
                                              : badInput("There is no memory to register.");
    if (!address)
        return call.fail(cudaErrorInvalidValue, address.error().message);
    call->registeredMemory[static_cast<std::byte*>(pointer)] =
        &call->memory.add({.address = *address, .bytes = bytes, .isRegistered = true}, name, std::nullopt);
    return call->status();
}

cudaError_t cudaHostUnregister(void* pointer) {
    const Call call;
    const auto registered = call->registeredMemory.extract(static_cast<std::byte*>(pointer));
    if (!registered)
        return call.fail(cudaErrorHostMemoryNotRegistered, "cudaHostRegister was not given this pointer.");
    call->streams.waitForAll();
    releaseSimulated(*call, *registered.mapped(), call.location());
    return call->surface();
}

cudaError_t cudaHostGetDevicePointer(void** device, void* host, unsigned /*flags*/) {
    const Call call;
    const Block* block = call->memory.find(host);
    *device = block && block->residence == Residence::Device ? nullptr : deviceAddressOf(*call, host);
    return *device ? call->status() : call.fail(cudaErrorInvalidValue, "This memory is neither pinned nor registered.");
}

cudaError_t cudaHostGetFlags(unsigned* flags, void* host) {
    void* device = nullptr;
    *flags = cudaHostAllocMapped;
    return cudaHostGetDevicePointer(&device, host, 0);
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
    const Call call;
    void* address = deviceAddressOf(*call, pointer);
    const Block* block = call->memory.find(address);
    const cudaMemoryType type = !block                                   ? cudaMemoryTypeUnregistered
                                : block->residence == Residence::Managed ? cudaMemoryTypeManaged
                                : block->residence == Residence::Pinned || block->isRegistered ? cudaMemoryTypeHost
                                                                                               : cudaMemoryTypeDevice;
    attributes->type = type;
    attributes->device = block ? 0 : cudaInvalidDeviceId;
    attributes->devicePointer = address;
    attributes->hostPointer = type == cudaMemoryTypeDevice ? nullptr : const_cast<void*>(pointer);
    return call->status();
}

cudaError_t cudaGetSymbolSize(size_t* bytes, const void* symbol) {
    const Call call;
    const Block* block = blockOfSymbol(call, symbol);
    *bytes = block ? block->bytes : 0;
    return block ? call->status() : cudaErrorInvalidSymbol;
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int device) {
    return givePool(Call(), pool, device);
}
cudaError_t cudaDeviceGetMemPool(cudaMemPool_t* pool, int device) {
    return givePool(Call(), pool, device);
}
cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* properties) {
    return givePool(Call(), pool, properties->location.id);
}
cudaError_t cudaDeviceSetMemPool(int device, cudaMemPool_t /*pool*/) {
    return checkOrdinal(Call(), device);
}
cudaError_t cudaMemPoolDestroy(cudaMemPool_t /*pool*/) {
    return Call()->status();
}
cudaError_t cudaMemPoolTrimTo(cudaMemPool_t /*pool*/, size_t /*bytes*/) {
    return Call()->status();
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t /*pool*/, cudaMemPoolAttr attribute, void* value) {
    const Call call;
    std::memcpy(&poolSettings[attribute], value, bytesOfSetting(attribute));
    return call->status();
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t /*pool*/, cudaMemPoolAttr attribute, void* value) {
    const Call call;
    if (attribute > cudaMemPoolAttrReleaseThreshold)
        call.needsGpu("the statistics of memory pools");
    std::memcpy(value, &poolSettings[attribute], bytesOfSetting(attribute));
    return call->status();
}
