#pragma once
#include "core/sim/memory/ZeroedArray.h"

namespace wb {
/// Which bytes of one allocation a launch or a copy used, and how.
struct Touch {
    enum Use : uint8_t { Read = 1, Write = 2, Atomic = 4 };

    uint64_t allocation = 0; ///< Its address.
    uint64_t begin = 0;
    uint64_t end = 0;
    uint8_t uses = 0; ///< Of all its bytes together.
    /// A copy of rows leaves out the bytes between them.
    uint64_t pitch = 0;
    uint64_t rowBytes = 0;
    /// A launch has the uses of each granule.
    sim::ZeroedArray<uint8_t> granules;
    uint32_t granuleShift = 0;

    uint8_t usesAt(uint64_t offset) const {
        if (offset < begin || offset >= end || (pitch != 0 && (offset - begin) % pitch >= rowBytes))
            return 0;
        return granules.size() > 0 ? granules[offset >> granuleShift] : uses;
    }

    static bool conflict(uint8_t one, uint8_t other) {
        return one != 0 && other != 0 && (one | other) != Read && (one | other) != Atomic;
    }
};
} // namespace wb
