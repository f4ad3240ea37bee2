#pragma once
#include "core/device/Device.h"

namespace wb {
/// How a buffer reaches a kernel.
struct Binding {
    Buffer buffer;
    uint32_t parameter = 0; ///< Its address goes into this parameter,
    uint32_t offset = 0;
    std::string symbol; ///< unless it is this variable,
    bool overwrites = true;
    uint64_t inputId = 0; ///< See Device::place.
    /// If it is a copy of what lay here in another process, every pointer to that place is redirected:
    DeviceAddress formerAddress = 0;
    bool mayHoldPointers = false;       ///< those in the parameters, and those in such buffers.
    std::optional<TextureView> texture; ///< Then the parameter gets a handle, not an address.
};

struct BoundCall {
    KernelCall call;
    std::vector<Binding> bindings;
};

/// Places the buffers on the device, and puts their addresses into the call.
Result<> bindBuffers(BoundCall& launch, Device& device);

/// Calls `visit` with each aligned word of `bytes` whose value lies in [lowest, highest].
template <typename Visitor>
void forEachPointer(std::span<std::byte> bytes, DeviceAddress lowest, DeviceAddress highest, Visitor visit) {
    for (size_t at = 0; at + sizeof(DeviceAddress) <= bytes.size(); at += sizeof(DeviceAddress))
        if (loadAs<DeviceAddress>(&bytes[at]) - lowest <= highest - lowest) [[unlikely]]
            visit(&bytes[at]);
}
} // namespace wb
