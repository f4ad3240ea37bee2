#pragma once
#include "core/device/Device.h"
#include "core/gpu/Driver.h"

namespace wb {
/// GPU memory with a guard zone on either side of each allocation. The hardware lets small overruns pass; here they
/// read NaN, and what they write is found afterwards.
class GuardedMemory {
public:
    explicit GuardedMemory(const Driver& driver) : m_driver(driver) {}

    /// `elementBytes` is 0 if it is not known.
    Result<DeviceAddress> allocate(const std::string& name, uint64_t bytes, uint32_t elementBytes);
    Result<> release(DeviceAddress address);
    /// Looks at the zones of the allocations that the call's parameters point into, and mends them.
    Result<Findings> findOverruns(const KernelCall& call) const;
    /// The same for one allocation.
    Result<Findings> findOverruns(DeviceAddress address) const;

private:
    struct Guarded {
        std::string name;
        uint64_t bytes = 0;
        uint32_t elementBytes = 0;
        uint64_t zoneBytes = 0;
        uint32_t word = 0;
    };
    Result<> fillZones(DeviceAddress address, const Guarded& guarded) const;
    Result<std::optional<Finding>> checkZone(DeviceAddress address, const Guarded& guarded, bool isBefore) const;

    const Driver& m_driver;
    std::map<DeviceAddress, Guarded> m_live;
    uint8_t m_count = 0;
};
} // namespace wb
