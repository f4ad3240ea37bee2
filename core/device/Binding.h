#pragma once
#include "core/device/Device.h"

namespace wb {
/// How a buffer reaches a kernel.
struct Binding {
    Buffer buffer;
    uint32_t parameter = 0; ///< Its address is added to the pointer that lies here,
    uint32_t offset = 0;
    std::string symbol; ///< unless it is this variable.
    bool overwrites = true;
    uint64_t inputId = 0; ///< See Device::place. Bindings with the same one are the same memory.
};

struct BoundCall {
    KernelCall call;
    std::vector<Binding> bindings;
};
} // namespace wb
