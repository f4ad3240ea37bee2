#pragma once
#include "core/gpu/Comparer.h"
#include "core/gpu/GuardedMemory.h"

namespace wb {
/// The buffers of one run on a GPU. Inputs stay there for the next run, as copies that no kernel is given.
class Placements {
public:
    Placements(const Driver& driver, GuardedMemory& memory, Comparer& comparer)
        : m_driver(driver), m_memory(memory), m_comparer(comparer) {}

    /// These four are those of Device.
    Result<DeviceAddress> place(const Buffer& buffer, uint64_t inputId);
    Result<> placeVariable(DeviceAddress address, const Buffer& buffer, bool overwrite);
    Result<std::vector<Buffer>> readBack();
    Result<> releaseAll();
    /// Undoes what launches have done.
    Result<> restore() const;

private:
    struct Placed {
        Buffer buffer;
        DeviceAddress address = 0;
        uint64_t inputId = 0;
        bool isOwned = false;
    };
    Result<> fill(const Placed& placed) const;
    Result<> download(DeviceAddress address, const Buffer& buffer) const;
    void keep(const Placed& placed);
    /// Frees the kept inputs that this run has not placed.
    void forgetOthers();

    const Driver& m_driver;
    GuardedMemory& m_memory;
    Comparer& m_comparer;
    std::vector<Placed> m_placed;
    std::map<uint64_t, DeviceAddress> m_kept; ///< By input.
};
} // namespace wb
