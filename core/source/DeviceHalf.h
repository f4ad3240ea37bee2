#pragma once
#include "core/source/Translation.h"

namespace wb {
/// The user's files with their host-only code blanked in place, so that NVRTC's lines and columns are the user's.
struct DeviceHalf {
    struct HostName {
        Location start;
        bool isFunction = false;
        bool isTemplate = false;
    };
    std::vector<Source> files; ///< The main file is the first. Local includes name the others by their full paths.
    std::map<std::string, HostName> hostNames; ///< What was blanked, to explain its use in device code.
    /// The main file's first directives, up to its last include of a large library. Repeating them changes nothing.
    std::string preamble;
};

/// `alsoUsed` holds names that must stay though no device code mentions them, as in a template's arguments.
DeviceHalf deviceHalfOf(const Translation& translation, std::string_view alsoUsed);

/// The name between the quotes or angle brackets of an #include, or "" for any other directive.
std::string_view includedName(const UserFile& file, Tokens directive);
/// The user's file that an #include brought in, if it did.
const UserFile* includedFile(const Translation& translation, const UserFile& file, Tokens directive);
} // namespace wb
