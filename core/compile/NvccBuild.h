#pragma once
#include "core/compile/Nvrtc.h"

namespace wb {
/// A program for nvcc. Nothing of it is run.
struct NvccJob {
    Toolkit toolkit;
    std::vector<Source> sources;
    CompileOptions options;
    std::string standard = "c++17";
    bool isRelocatable = false;
    bool usesOpenMp = false;
    bool links = true;
};

struct NvccBuild {
    /// One for each source. Its log has what NVIDIA's tools said, in the form of NVRTC's.
    struct Unit {
        NvrtcOutput output;
        std::string hostLog; ///< Of the C++ compiler, if that failed.
    };
    std::vector<Unit> units;
    std::string linkLog; ///< If linking failed.
    SharedBytes library; ///< Absent after errors.
};

Result<NvccBuild> buildWithNvcc(const NvccJob& job);
/// A .cpp or .c file goes to the C++ compiler alone, unless it has kernels or launches.
bool isCudaSource(const Source& source);
} // namespace wb
