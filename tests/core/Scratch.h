#pragma once
#include "core/support/Files.h"

#include <cstdlib>

namespace wb {
/// A folder that lasts as long as this object.
class Scratch {
public:
    Scratch() {
        std::string pattern = std::filesystem::temp_directory_path() / "warpbench-test-XXXXXX";
        m_folder = mkdtemp(pattern.data());
    }
    Scratch(const Scratch&) = delete;
    ~Scratch() { std::filesystem::remove_all(m_folder); }

    Path operator/(const std::string& name) const { return m_folder / name; }
    Path write(const std::string& name, std::string_view bytes) const {
        if (const Result<> written = writeFile(m_folder / name, {bytes}); !written)
            throw std::runtime_error(written.error().message);
        return m_folder / name;
    }

private:
    Path m_folder;
};
} // namespace wb
