#pragma once
#include "core/explain/Finding.h"
#include "core/support/Formula.h"

namespace wb {
/// How the file's own host code launches a kernel, in formulas of a few sizes. What could not be read is missing.
struct LaunchSite {
    /// Something that the host code starts from. One that is passed to the kernel has the parameter's name.
    struct Size {
        std::string name;
        std::optional<double> stated;
        bool isFixed = false; ///< It shapes the block or divides the grid, so it is a setting and no amount of data.
    };
    struct Array {
        std::vector<Formula> extents; ///< In elements.
        std::optional<Formula> bytes;
        std::string contents; ///< "zeros", if the host code says so.
    };
    Location location;
    std::vector<Size> sizes;
    std::vector<Formula> grid;
    std::vector<Formula> block;
    std::optional<Formula> sharedBytes;
    std::map<std::string, Formula> scalars; ///< By argument.
    std::map<std::string, Array> arrays;
    std::vector<Formula> conditions;            ///< That hold whenever the launch is reached.
    std::vector<std::string> templateArguments; ///< As C++; "" where it is not known.
};
} // namespace wb
