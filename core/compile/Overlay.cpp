#include "core/compile/Overlay.h"

#include <set>

namespace wb {
Result<> buildOverlay(const Path& root, const std::vector<Source>& files) {
    namespace fs = std::filesystem;
    removeFolder(root);
    std::error_code ignored;
    std::set<Path> folders;
    for (const Source& file : files) {
        const Path place = root / Path(file.path).relative_path();
        fs::create_directories(place.parent_path(), ignored);
        WB_CHECK(writeFile(place, {file.text}));
        for (Path folder = file.path; folder.has_relative_path(); folders.insert(folder))
            folder = folder.parent_path();
    }
    for (const Path& folder : folders)
        for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored))
            fs::create_symlink(entry.path(), root / entry.path().relative_path(),
                               ignored); // what is there already stays
    return {};
}
} // namespace wb
