#pragma once
#include <cstdint>
#include <functional>
#include <string>

namespace wb::sim {
struct Printed {
    std::string text;
    uint32_t arguments = 0; ///< What the device's printf returns.
};

/// `packed` holds the arguments, each aligned to its size. Those beyond its end count as zero.
Printed formatPrintf(std::string_view format, std::string_view packed,
                     const std::function<std::string_view(uint64_t)>& stringAt);
} // namespace wb::sim
