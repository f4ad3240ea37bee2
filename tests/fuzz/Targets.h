#pragma once
#include <map>
#include <string_view>

namespace wb::fuzz {
/// Feeds any bytes to one of our parsers. Returns whether they were accepted, and aborts if the result breaks a
/// promise.
using Target = bool (*)(std::string_view bytes);
/// By the name of their folder in inputs/.
const std::map<std::string_view, Target>& targets();
} // namespace wb::fuzz
