#pragma once
#include "core/device/Device.h"
#include "core/gpu/Driver.h"

namespace wb {
/// Compares memory on the GPU, which is far quicker than fetching it. Its kernel is loaded on first use.
class Comparer {
public:
    explicit Comparer(const Driver& driver) : m_driver(driver) {}

    Result<> prepare();
    /// Both addresses must be multiples of 16.
    Result<bool> differ(DeviceAddress first, DeviceAddress second, uint64_t bytes);
    /// Only queues the reading of that memory, which pushes everything else out of the cache.
    Result<> sweep(DeviceAddress address, uint64_t bytes);

private:
    Result<> start(DeviceAddress first, DeviceAddress second, uint64_t bytes);

    const Driver& m_driver;
    Driver::Handle m_kernel = nullptr;
    DeviceAddress m_flag = 0;
};
} // namespace wb
