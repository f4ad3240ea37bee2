#include "core/sim/memory/Allocation.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace wb::sim {
WrittenMap::WrittenMap(uint64_t bytes, uint32_t granuleBytes)
    : granuleShift(uint32_t(std::countr_zero(granuleBytes))), granules((bytes >> granuleShift) + 1) {}

void WrittenMap::refine(uint32_t bytes) {
    const auto finerShift = uint32_t(std::countr_zero(bytes));
    if (finerShift >= granuleShift)
        return;
    const uint32_t split = granuleShift - finerShift;
    ZeroedArray<uint8_t> finer(granules.size() << split);
    for (size_t granule = 0; granule < granules.size(); ++granule)
        if (granules[granule] != 0)
            std::memset(&finer[granule << split], 1, size_t(1) << split);
    granules = std::move(finer);
    granuleShift = finerShift;
}

bool WrittenMap::anyIn(uint64_t offset, uint64_t bytes) const {
    for (uint64_t granule = offset >> granuleShift; granule << granuleShift < offset + bytes; ++granule)
        if (granules[granule] != 0)
            return true;
    return false;
}

void WrittenMap::set(uint64_t offset, uint64_t bytes, bool written) {
    const uint64_t first = offset >> granuleShift;
    if (bytes > 0)
        std::memset(&granules[first], int(written), ((offset + bytes - 1) >> granuleShift) - first + 1);
}

uint64_t WrittenMap::unwrittenBytes(uint64_t offset, uint64_t bytes) const {
    const uint64_t first = (offset + (uint64_t(1) << granuleShift) - 1) >> granuleShift;
    const uint64_t end = (offset + bytes) >> granuleShift;
    return isFull || end <= first ? 0 : uint64_t(std::count(&granules[first], &granules[end], 0)) << granuleShift;
}

void WrittenMap::copyGaps(uint64_t offset, const WrittenMap& source, uint64_t sourceOffset, uint64_t bytes) {
    const uint64_t step = uint64_t(1) << granuleShift;
    isFull = false;
    for (uint64_t at = (step - offset % step) % step; at + step <= bytes; at += step)
        if (!source.anyIn(sourceOffset + at, step))
            granules[(offset + at) >> granuleShift] = 0;
}
} // namespace wb::sim
