#pragma once
#include "core/program/Runtime.h"

namespace wb::program {
/// One side of a copy.
struct Rows {
    const void* start = nullptr;
    size_t pitch = 0;
    size_t slicePitch = 0;

    static Rows of(const cudaPitchedPtr& pitched, cudaPos at = {});
    DeviceAddress row(size_t y, size_t z) const {
        return reinterpret_cast<DeviceAddress>(start) + y * pitch + z * slicePitch;
    }
};

/// A copy, or without a source a fill.
struct Transfer {
    Rows to;
    std::optional<Rows> from;
    cudaExtent extent{}; ///< Its width counts bytes.
    cudaMemcpyKind direction = cudaMemcpyDefault;
    uint32_t value = 0;
    uint32_t valueBytes = 1;
    cudaStream_t stream = nullptr;
    bool isAsync = false;
};

/// On a GPU, `forward` makes it.
cudaError_t transfer(const Call& call, Transfer wanted, const std::function<cudaError_t()>& forward = {});
/// For the simulator: the work that the transfer stands for, unless it is refused.
tl::expected<Operation, cudaError_t> operationOf(const Call& call, Transfer wanted);
/// The address of a device variable. Null, and the call has failed, if it is none.
Block* blockOfSymbol(const Call& call, const void* symbol);
} // namespace wb::program
