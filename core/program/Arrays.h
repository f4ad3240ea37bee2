#pragma once
#include "core/program/Transfers.h"

/// On the simulator, a CUDA array is a block with dense rows.
struct cudaArray { // NOLINT(readability-identifier-naming): NVIDIA's header leaves it incomplete
    cudaChannelFormatDesc format{};
    cudaExtent extent{}; ///< As it was asked for, with 0 for an axis that it lacks.
    unsigned flags = 0;
    wb::DeviceAddress address = 0;

    size_t texelBytes() const { return size_t(format.x + format.y + format.z + format.w) / 8; }
    size_t pitch() const { return extent.width * texelBytes(); }
    size_t rows() const { return std::max<size_t>(extent.height, 1); }
    size_t slices() const { return std::max<size_t>(extent.depth, 1); }
    /// The x of the position counts bytes.
    wb::program::Rows rowsAt(cudaPos at) const {
        return wb::program::Rows::of({.ptr = reinterpret_cast<void*>(address), .pitch = pitch(), .ysize = rows()}, at);
    }
};

namespace wb::program {
inline Transfer transferOf(const cudaMemcpy3DParms& copy) {
    const cudaArray* array = copy.srcArray ? copy.srcArray : copy.dstArray;
    const size_t unit = array ? array->texelBytes() : 1; // with an array, widths count texels
    const auto sideOf = [&](const cudaArray* own, const cudaPitchedPtr& pitched, cudaPos at) {
        return own ? own->rowsAt({at.x * unit, at.y, at.z}) : Rows::of(pitched, at);
    };
    return {.to = sideOf(copy.dstArray, copy.dstPtr, copy.dstPos),
            .from = sideOf(copy.srcArray, copy.srcPtr, copy.srcPos),
            .extent = {copy.extent.width * unit, copy.extent.height, copy.extent.depth},
            .direction = copy.kind};
}
} // namespace wb::program
