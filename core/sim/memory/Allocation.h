#pragma once
#include "core/device/Texture.h"
#include "core/ptx/Module.h"
#include "core/sim/memory/ZeroedArray.h"

#include <memory>

namespace wb::sim {
class Shadow;
class TouchMap;

/// Every piece of memory lies alone in the middle of a wide range, so an address names the piece that it came from
/// even after an overrun. Generic addresses equal those of the state spaces.
namespace address {
constexpr int regionShift = 40;
constexpr int sharedShift = 22; ///< Shared addresses must fit 32 bits.
constexpr int frameShift = 30;
constexpr uint64_t hostEnd = uint64_t(1) << 47;
constexpr uint64_t functions = uint64_t(256) << regionShift;
constexpr uint64_t firstGlobalRegion = 512;
constexpr uint64_t firstLocalRegion = 1 << 20;
constexpr uint64_t mostSharedArrays = (uint64_t(1) << (32 - sharedShift)) - 1;

/// Managed and pinned memory has addresses that are real in this process too, in a stretch that Linux leaves unused.
constexpr int sharedWithHostShift = 32;
constexpr uint64_t firstSharedWithHost = 0x1100; ///< Just above AddressSanitizer's shadow.
constexpr uint64_t mostSharedWithHost = 0x4000;
constexpr uint64_t sharedWithHostMargin = 1 << 28;

constexpr uint64_t ofGlobal(uint64_t index) {
    return (2 * (firstGlobalRegion + index) + 1) << (regionShift - 1);
}
constexpr uint64_t ofShared(uint64_t index) {
    return (2 * (index + 1) + 1) << (sharedShift - 1);
}
constexpr uint64_t ofLocal(uint64_t index, uint64_t depth = 0) {
    return ((firstLocalRegion + index) << regionShift) + ((2 * depth + 1) << (frameShift - 1));
}
constexpr bool isShared(uint64_t address) {
    return address >> 32 == 0 && address >> sharedShift != 0;
}
constexpr bool isLocal(uint64_t address) {
    return address >> regionShift >= firstLocalRegion;
}
} // namespace address

/// What a finding says about a piece of memory.
struct MemoryLabel {
    std::string name;
    ptx::Space space = ptx::Space::Global;
    uint64_t bytes = 0;
    uint32_t elementBytes = 0; ///< 0 if unknown.
    bool isDynamic = false;    ///< Dynamic shared memory, or from malloc in a kernel.
    bool isReserved = false;   ///< The driver's part of shared memory, which its users set up a bit at a time.

    auto operator<=>(const MemoryLabel&) const = default;
};

/// Which parts of an allocation hold a value: a byte for each granule, so that cores never share a word's update.
struct WrittenMap {
    uint32_t granuleShift = 0;
    ZeroedArray<uint8_t> granules;
    bool isFull = false; ///< Known to be written throughout, so reads need no check.

    WrittenMap(uint64_t bytes, uint32_t granuleBytes);
    /// Splits the granules, if need be, so that an access of `bytes` covers whole ones.
    void refine(uint32_t bytes);
    bool anyIn(uint64_t offset, uint64_t bytes) const;
    void set(uint64_t offset, uint64_t bytes, bool written);
    /// Counts only granules that lie wholly in the range.
    uint64_t unwrittenBytes(uint64_t offset, uint64_t bytes) const;
    /// Unsets the parts of a copy that are unwritten in its source.
    void copyGaps(uint64_t offset, const WrittenMap& source, uint64_t sourceOffset, uint64_t bytes);
};

struct Allocation {
    const MemoryLabel* label = nullptr;
    uint64_t address = 0;
    uint64_t bytes = 0; ///< 0 once freed.
    std::byte* data = nullptr;
    uint32_t laneStride = 0; ///< Local memory holds a copy for each lane.
    bool isFreed = false;
    bool isListed = false; ///< Among GlobalMemory::live(), which drops freed ones only when it is called.
    bool isReadOnly = false;
    bool isLibrarysOwn = false;             ///< Shared memory that no line of the user's writes.
    bool isWatched = false;                 ///< Some check wants to see accesses to it.
    bool spansBlocks = false;               ///< Other cores can reach it.
    std::unique_ptr<WrittenMap> written;    ///< Null if it started out initialized.
    std::shared_ptr<Shadow> shadow;         ///< Null if it cannot have a race in this launch.
    std::shared_ptr<TouchMap> touches;      ///< Null unless this launch is tracked.
    std::unique_ptr<const Texture> texture; ///< If its address is the handle of one.
    uint32_t texelBytes = 0;                ///< The narrowest of the textures over it, or 0.
    std::shared_ptr<void> mappings;         ///< Of memory that is shared with the host.
    ZeroedArray<std::byte> storage;         ///< Empty if the bytes belong to a Buffer.
};
} // namespace wb::sim
