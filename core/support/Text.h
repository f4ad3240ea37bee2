#pragma once
#include <charconv>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace wb {
std::string_view trimmed(std::string_view text);
std::string lowered(std::string_view text);
std::string_view withoutBom(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);
/// Splits at separators outside any brackets, and trims each part.
std::vector<std::string_view> splitOutsideBrackets(std::string_view text, char separator);
std::string joined(std::span<const std::string> parts, std::string_view separator);
std::string replaced(std::string_view text, std::string_view from, std::string_view to);
bool contains(std::string_view text, std::string_view part);
bool isWordCharacter(char character);
/// Each run of letters, digits and underscores.
std::vector<std::string_view> wordsIn(std::string_view text);
/// Whether `word` is one of the space-separated `words`.
bool isOneOf(std::string_view word, std::string_view words);
/// Line `number` (from 1) without its line ending; empty if there is none.
std::string_view lineOf(std::string_view text, int number);
/// A C++ symbol as its source spells it; other names are returned as they are.
std::string demangled(const std::string& symbol);
/// "void sum<float, 8>(float*, int)" has the name "sum<float, 8>" and the parameters "(float*, int)".
std::pair<std::string, std::string> nameAndParameters(std::string_view function);
/// For people to read: without parameters, and without template arguments if they are long.
std::string shortFunctionName(std::string_view function);

std::string groupedDigits(uint64_t number); ///< "262,144"
/// "1 thread", "2 threads"
std::string counted(uint64_t number, std::string_view noun, std::string_view pluralEnding = "s");
std::string readableBytes(uint64_t bytes);     ///< "48 KiB"
std::string readableTime(double milliseconds); ///< "11.2 µs"

/// The number that the whole of `text` spells, in any locale.
template <typename T, typename... Base>
std::optional<T> parseNumber(std::string_view text, Base... base) {
    T value{};
    const char* end = text.data() + text.size();
    const auto parsed = std::from_chars(text.data(), end, value, base...);
    return parsed.ec == std::errc() && parsed.ptr == end ? std::optional(value) : std::nullopt;
}
} // namespace wb
