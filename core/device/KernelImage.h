#pragma once
#include <cstdint>
#include <string>
#include <vector>

namespace wb {
/// What a kernel takes of an SM, as ptxas reports it.
struct KernelResources {
    int registers = 0;
    int sharedBytes = 0; ///< Static only.
    int stackBytes = 0;
    int spillBytes = 0;
    int maxThreads = 0; ///< From __launch_bounds__, or 0.
    std::vector<uint32_t> parameterBytes;
};

/// Compiled device code: the simulator runs its PTX, a GPU its CUBIN.
struct ModuleImage {
    std::string ptx;
    std::string cubin;
    std::vector<std::string> userFiles; ///< Findings are placed in these, not in library headers.
    std::string deviceRuntime;          ///< If kernels launch kernels: the library that a GPU must link the CUBIN with.
};
} // namespace wb
