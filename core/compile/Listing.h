#pragma once
#include "core/device/KernelImage.h"
#include "core/explain/Finding.h"
#include "core/source/Outline.h"
#include "core/support/Result.h"

namespace wb {
struct ListingRequest {
    enum class Language { Ptx, Sass };
    Language language = Language::Ptx;
    ModuleImage image;
    std::string symbol; ///< Other kernels are left out. With "", none is.
    CompileOptions options;
};

/// Compiled code, without its directives for debuggers.
struct Listing {
    std::string text;
    std::vector<Location> sources; ///< For each of its lines, the user's line that it came from.
};

/// SASS needs nvdisasm, from the toolkit or the PATH.
Result<Listing> listingOf(const ListingRequest& request);
} // namespace wb
