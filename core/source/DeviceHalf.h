#pragma once
#include "core/source/Reach.h"

namespace wb {
/// The user's files with all that some device code does not need blanked in place, so that NVRTC's lines and columns
/// are the user's.
struct DeviceHalf {
    struct HostName {
        Location start;
        bool isFunction = false;
        bool isTemplate = false;
    };
    struct AbsentHeader {
        std::string name;
        Location location;
    };
    std::vector<Source> files; ///< The main file is the first. Local includes name the others by their full paths.
    std::map<std::string, HostName> hostNames; ///< What was blanked, to explain its use in device code.
    std::map<std::string, HostName> hostMembers;
    /// The main file's first directives, up to its last include of a large library. Repeating them changes nothing.
    std::string preamble;
    std::vector<std::string> broughtHeaders; ///< To be included first, in the place of host headers that bring them.
    std::vector<AbsentHeader> absentHeaders; ///< Those that were left out.
    bool leavesOutLibraries = false;
};

struct HeaderPolicy {
    std::vector<std::string> folders; ///< In which NVRTC looks.
    bool leavesOutAbsent = false;
    bool keepsUnusedLibraries = false;
};

DeviceHalf deviceHalfOf(const ParsedSource& source, const Reach& reach, const HeaderPolicy& policy);
} // namespace wb
