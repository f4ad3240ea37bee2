#pragma once
#include "core/device/Device.h"
#include "core/gpu/Driver.h"

namespace wb {
/// The textures and surfaces of one launch on a GPU.
class Textures {
public:
    explicit Textures(const Driver& driver) : m_driver(driver) {}

    /// Returns the handle.
    Result<DeviceAddress> place(const Buffer& buffer, const TextureView& view);
    /// Brings the buffers of the surfaces up to date.
    Result<> readBack() const;
    void releaseAll();

private:
    struct Placed {
        Buffer buffer;
        TextureLevel layout;
        bool isSurface = false;
        Driver::Handle array = nullptr;
        DeviceAddress memory = 0; ///< In place of an array, for tex1Dfetch.
        uint64_t handle = 0;
    };
    Result<> copy(const Placed& placed, bool isUpload) const;

    const Driver& m_driver;
    std::vector<Placed> m_placed;
};
} // namespace wb
