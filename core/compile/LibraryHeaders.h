#pragma once
#include "core/support/Descriptor.h"
#include "core/support/Files.h"

#include <list>
#include <string>
#include <vector>

namespace wb {
/// NVRTC's precompiled headers, with its own declarations, our prelude, and libraries such as CUB. They are good for
/// this process only, so each is a file without a name, which goes when the process does.
class LibraryHeaders {
public:
    /// `key` is all that the header depends on. The flag makes NVRTC use the header, or else write it.
    std::string flagFor(const std::string& key);
    /// Call after that compilation.
    void adopt(const std::string& key);

private:
    std::list<std::pair<std::string, Descriptor>> m_kept; ///< The latest used comes first.
};
} // namespace wb
