#pragma once
#include "core/device/Device.h"
#include "core/sim/Touch.h"

#include <memory>

namespace wb {
enum class Residence { Device, Managed, Pinned }; ///< The host can use the address of the last two itself.

/// Runs PTX on the processor's cores and checks what it does. docs/simulator.md says what it models. Beyond a Device,
/// it has what a program's runtime needs. The caller has checked that each range lies within an allocation.
class Simulator : public Device {
public:
    /// Loads a text that starts with the loaded one. Memory stays as it is.
    virtual Result<> extend(const ModuleImage& image) = 0;
    virtual void resetVariables() = 0;
    virtual void setHeapBytes(uint64_t bytes) = 0;

    virtual Result<DeviceAddress> allocate(const std::string& name, uint64_t bytes, Residence residence) = 0;
    /// Gives memory of the host's own an address that kernels can use.
    virtual Result<DeviceAddress> adopt(const std::string& name, std::span<std::byte> memory) = 0;
    virtual void release(DeviceAddress address) = 0;
    /// Returns its handle, which release() takes.
    virtual Result<DeviceAddress> createTexture(const Texture& texture) = 0;

    /// These work even while the host's own view of managed or pinned memory is protected.
    virtual std::span<const std::byte> read(DeviceAddress address, uint64_t bytes) const = 0;
    /// The bytes count as written from now on.
    virtual std::span<std::byte> overwrite(DeviceAddress address, uint64_t bytes) = 0;
    /// What was never written stays so in the copy.
    virtual void copy(DeviceAddress to, DeviceAddress from, uint64_t bytes) = 0;
    /// How many of the bytes nothing has written.
    virtual uint64_t unwrittenBytes(DeviceAddress address, uint64_t bytes) const = 0;

    enum class Tracking { None, SharedWithHost, All };
    /// Launches, and tells what the kernel did with those allocations.
    virtual Result<LaunchOutcome> launchTracking(const KernelCall& call, Tracking tracking,
                                                 std::vector<Touch>& touches) = 0;
};

std::unique_ptr<Simulator> makeSimulator(int architecture);
/// Starts the simulator's threads and builds its tables, so that the first launch does not pay for them.
void warmUpSimulator();
} // namespace wb
