#pragma once
#include <string>
#include <vector>

/// The container in which nvcc puts device code into a program.
namespace wb::program {
struct FatBinaryCode {
    std::vector<std::string> ptx; ///< One for each source file that has any.
    bool isRelocatable = false;
    int architecture = 0;
};

/// `wrapper` is what __cudaRegisterFatBinary is given. Of several PTX, the newest that `architecture` can run is taken,
/// or else the oldest.
FatBinaryCode codeIn(const void* wrapper, int architecture);
/// A wrapper for NVIDIA's runtime, around what NVRTC made. It is never freed.
void* wrapCubin(std::string_view cubin, int architecture);
} // namespace wb::program
