#pragma once
#include "core/compile/Compilation.h"

#include <cuda_runtime_api.h>

// NVIDIA's headers declare these only for the code that nvcc generates.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" {
void** __cudaRegisterFatBinary(void* wrapper);
void __cudaRegisterFatBinaryEnd(void** handle);
void __cudaUnregisterFatBinary(void** handle);
void __cudaRegisterFunction(void** handle, const char* stub, char* function, const char* name, int threadLimit,
                            uint3* thread, uint3* block, dim3* blockSize, dim3* gridSize, int* warpSize);
void __cudaRegisterVar(void** handle, char* shadow, char* address, const char* name, int isExtern, size_t bytes,
                       int isConstant, int isGlobal);
void __cudaRegisterManagedVar(void** handle, void** pointer, char* address, const char* name, int isExtern,
                              size_t bytes, int isConstant, int isGlobal);
char __cudaInitModule(void** handle);
unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t sharedBytes, cudaStream_t stream);
cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* sharedBytes, void* stream);
cudaError_t __cudaGetKernel(cudaKernel_t* kernel, const void* stub);
cudaError_t __cudaLaunchKernel(cudaKernel_t kernel, dim3 grid, dim3 block, void** arguments, size_t sharedBytes,
                               cudaStream_t stream);
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace wb::program {
/// A function of NVIDIA's own libcudart, which is loaded on first use. Null if there is none.
void* nvidiasFunction(const char* name);
/// Loads "libcublas" or its kin from the program's toolkit, or else from the system, for all to use.
void* loadNvidiaLibrary(const CompiledProgram& program, std::string_view stem);
} // namespace wb::program

/// NVIDIA's own version of a function that we define too.
#define WB_NVIDIAS(name)                                                                                               \
    [] {                                                                                                               \
        static const auto function = reinterpret_cast<decltype(&(name))>(wb::program::nvidiasFunction(#name));         \
        return function;                                                                                               \
    }()
