#include "core/compile/Spelling.h"

#include "core/support/Text.h"

#include <algorithm>

namespace wb {
namespace {
// Edits between two names, where swapping two neighbours counts as one.
size_t editDistance(const std::string& a, const std::string& b) {
    std::vector<std::vector<size_t>> cost(a.size() + 1, std::vector<size_t>(b.size() + 1));
    for (size_t i = 0; i <= a.size(); ++i)
        for (size_t j = 0; j <= b.size(); ++j) {
            cost[i][j] = i == 0 || j == 0 ? i + j
                                          : std::min({cost[i - 1][j] + 1, cost[i][j - 1] + 1,
                                                      cost[i - 1][j - 1] + size_t(a[i - 1] != b[j - 1])});
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    return cost[a.size()][b.size()];
}

std::string skeletonOf(const std::string& name) {
    return replaced(lowered(name), "_", "");
}
} // namespace

std::optional<std::string> nearestSpelling(const std::string& name, const std::set<std::string>& known) {
    constexpr size_t longest = 64;
    const std::string skeleton = skeletonOf(name);
    std::optional<std::string> nearest;
    std::pair<size_t, size_t> best{skeleton.size() < 4 ? 1 : skeleton.size() < 9 ? 2 : 3, 0};
    for (const std::string& candidate : known) {
        if (name.size() > longest || candidate.size() > name.size() + 4 || candidate.size() + 4 < name.size())
            continue;
        if (const std::pair distance{editDistance(skeleton, skeletonOf(candidate)), editDistance(name, candidate)};
            distance < best) {
            best = distance;
            nearest = candidate;
        }
    }
    return nearest;
}

std::optional<std::pair<std::string, std::string>>
splitIntoKnownNames(const std::string& name, const std::set<std::string>& known, bool isMember) {
    for (size_t cut = 1; cut < name.size(); ++cut) {
        std::pair parts{name.substr(0, cut), name.substr(cut)};
        const bool isLeftKnown =
            isMember ? isOneOf(parts.first, "x y z")
                     : known.contains(parts.first) && !isOneOf(parts.first, "int float double char const");
        if (isLeftKnown && (known.contains(parts.second) || (isMember && parseNumber<int>(parts.second))) &&
            (isMember || (name.size() > 3 && !isOneOf(parts.second, "x y z"))))
            return parts;
    }
    return std::nullopt;
}
} // namespace wb
