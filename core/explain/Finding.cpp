#include "core/explain/Finding.h"

namespace wb {
std::vector<Fix> certainFixesOf(const Findings& findings) {
    std::vector<Fix> fixes;
    for (const Finding& finding : findings) {
        if (!finding.fix || !finding.fix->isCertain)
            continue;
        const Fix& fix = *finding.fix;
        const auto clashes = [&](const Fix& other) {
            const bool overlaps = fix.location.column < other.location.column + other.length &&
                                  other.location.column < fix.location.column + fix.length;
            return (other.location == fix.location && other.replacement == fix.replacement) ||
                   (other.location.file == fix.location.file && other.location.line == fix.location.line && overlaps);
        };
        if (std::ranges::none_of(fixes, clashes))
            fixes.push_back(fix);
    }
    // At one place, a replacement must come before an insertion in front of it.
    std::ranges::sort(fixes, std::greater(), [](const Fix& fix) { return std::tie(fix.location, fix.length); });
    return fixes;
}
} // namespace wb
