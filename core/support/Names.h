#pragma once
#include <optional>
#include <string_view>

/// What programmers usually mean by an argument's name.
namespace wb::names {
/// Whether one of the space-separated `words` is a part of the name: "numRows" and "num_rows" have "num" and "rows".
bool hasPart(std::string_view name, std::string_view words);

bool isSize(std::string_view name);
/// 0 for a width, 1 for a height, 2 for a depth.
std::optional<size_t> axisOf(std::string_view name);
/// A count of independent problems, of which a few are enough.
bool isBatch(std::string_view name);
bool isRowLength(std::string_view name);
/// For an integer that is a setting and no size: a radius, a seed, a number of iterations.
std::optional<double> usualSetting(std::string_view name);
/// For a floating-point number, if the name says what it is.
std::optional<double> usualReal(std::string_view name);
/// How many different values an index can take: a vocabulary, classes, bins.
bool countsChoices(std::string_view name);
/// Results, counters and locks start from zero.
bool startsAtZero(std::string_view name);
/// Where each row of a sparse matrix or graph starts.
bool holdsOffsets(std::string_view name);
bool holdsIndices(std::string_view name);
} // namespace wb::names
