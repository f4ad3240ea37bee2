#pragma once
#include "core/support/Files.h"

#include <vector>

namespace wb {
/// An NVRTC library with the headers that belong to it.
struct Toolkit {
    std::string library;
    int major = 0;
    std::string origin; ///< How it was found: "CUDA_HOME", "fetched by Warpbench".
    std::vector<std::string> includeFolders;
    int headerVersion = 0; ///< CUDART_VERSION of the headers, or 0 if there are none.
    std::string nvcc;      ///< "" if it has none.
    std::vector<std::string> libraryFolders;
};

/// Looks at files only, and loads nothing. The likeliest come first. WARPBENCH_CUDA_PATH, a list of folders, replaces
/// the search.
std::vector<Toolkit> findToolkits();
} // namespace wb
