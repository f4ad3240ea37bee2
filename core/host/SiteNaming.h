#pragma once
#include "core/host/HostProgram.h"
#include "core/host/HostValues.h"

namespace wb::host {
/// What a launch is given, in terms of origins.
struct LaunchValues {
    struct Given {
        Parameter parameter;
        Value value;
        std::string text; ///< Of a template argument that is no number.
    };
    Value grid;
    Value block;
    Value sharedBytes;
    std::vector<Given> arguments;
    std::vector<Given> templateArguments;
};

/// The same in the user's terms: each origin that matters becomes a parameter, a named size or a number.
LaunchSite siteOf(const LaunchValues& values, Knowledge knowledge);
} // namespace wb::host
