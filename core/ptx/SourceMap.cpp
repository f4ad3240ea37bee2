#include "core/ptx/SourceMap.h"

namespace wb::ptx {
std::vector<Location> userLocations(const Module& module, int position, std::span<const std::string> userFiles) {
    std::vector<Location> locations;
    for (; position >= 0; position = module.positions[position].inlinedAt) {
        const SourcePosition& place = module.positions[position];
        const auto file = module.files.find(place.file);
        if (file != module.files.end() && std::ranges::find(userFiles, file->second) != userFiles.end())
            locations.push_back({file->second, place.line, place.column});
    }
    return locations;
}
} // namespace wb::ptx
