#pragma once
#include "core/program/Runtime.h"

namespace wb::program {
/// A launch as the program asks for it.
struct LaunchOrder {
    const void* stub = nullptr;
    dim3 grid;
    dim3 block;
    size_t sharedBytes = 0;
    cudaStream_t stream = nullptr;
    void** arguments = nullptr;
    Dim3 cluster;
    bool isCooperative = false;
    bool hasBrackets = false; ///< Then only cudaGetLastError tells the program of a failure.
};

/// On a GPU, `forward` makes the launch.
cudaError_t launch(const Call& call, const LaunchOrder& order, const std::function<cudaError_t()>& forward);
/// For the simulator: the work that the launch stands for, unless it is refused.
tl::expected<Operation, cudaError_t> operationOf(const Call& call, const LaunchOrder& order);
/// Null, and the call has failed, if it is no kernel.
Kernel* kernelFor(const Call& call, const void* stub);
int allowedSharedBytes(const Kernel& kernel);
} // namespace wb::program
