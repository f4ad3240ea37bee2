#include "core/device/DeviceInfo.h"

#include "core/support/Text.h"

#include <fmt/core.h>

namespace wb {
std::string formatExtent(Dim3 extent) {
    if (extent.z != 1)
        return fmt::format("{} × {} × {}", extent.x, extent.y, extent.z);
    return extent.y != 1 ? fmt::format("{} × {}", extent.x, extent.y) : std::to_string(extent.x);
}

std::string formatPosition(Dim3 position) {
    return fmt::format("({},{},{})", position.x, position.y, position.z);
}
std::string formatCudaVersion(int version) {
    return fmt::format("{}.{}", version / 1000, version % 1000 / 10);
}

int architectureNumber(std::string_view name) {
    if (name.ends_with('a') || name.ends_with('f'))
        name.remove_suffix(1);
    return name.starts_with("sm_") ? std::max(parseNumber<int>(name.substr(3)).value_or(0), 0) : 0;
}
} // namespace wb
