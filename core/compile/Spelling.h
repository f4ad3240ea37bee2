#pragma once
#include <optional>
#include <set>
#include <string>

namespace wb {
/// The known name that `name` is most likely a slip for, if one is near enough.
std::optional<std::string> nearestSpelling(const std::string& name, const std::set<std::string>& known);
/// "rowwidth" as "row" and "width". For a member such as "xblockDim", the left part is x, y or z.
std::optional<std::pair<std::string, std::string>>
splitIntoKnownNames(const std::string& name, const std::set<std::string>& known, bool isMember);
} // namespace wb
