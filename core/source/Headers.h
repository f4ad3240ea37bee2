#pragma once
#include "core/source/Reach.h"
#include "core/support/Files.h"

namespace wb {
/// The name between the quotes or angle brackets of an #include, or "" for any other directive.
std::string_view includedName(const UserFile& file, Tokens directive);
/// The user's file that an #include brought in, if it did.
const UserFile* includedFile(const Translation& translation, const UserFile& file, Tokens directive);

/// What device code can do with a header that is not the user's own.
enum class HeaderUse {
    None,   ///< It is the host's, or NVRTC has it built in.
    Unused, ///< A device library of which the code names nothing.
    Needed,
    NeededLarge, ///< Precompiling it pays.
    Absent,
};

/// `folders` are those in which NVRTC looks.
HeaderUse useOf(std::string_view header, const Reach& reach, const std::vector<std::string>& folders);
/// The device libraries that the code uses, and that under nvcc come with others among the `included`.
std::vector<std::string> headersBroughtBy(const std::vector<std::string_view>& included, const Reach& reach);
} // namespace wb
