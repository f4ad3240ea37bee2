#include "core/support/Text.h"

#include <cxxabi.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>

namespace wb {
std::string_view trimmed(std::string_view text) {
    constexpr std::string_view blanks = " \t\r\n";
    text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
    return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::string lowered(std::string_view text) {
    std::string result(text);
    for (char& character : result)
        character = character >= 'A' && character <= 'Z' ? char(character - 'A' + 'a') : character;
    return result;
}

std::string_view withoutBom(std::string_view text) {
    return text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
    std::vector<std::string_view> parts;
    for (size_t end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
        parts.push_back(text.substr(0, end));
        text.remove_prefix(end + 1);
    }
    parts.push_back(text);
    return parts;
}

std::vector<std::string_view> splitOutsideBrackets(std::string_view text, char separator) {
    std::vector<std::string_view> parts;
    size_t start = 0;
    int depth = 0;
    for (size_t at = 0; at < text.size(); ++at) {
        depth += int(contains("([{", text.substr(at, 1))) - int(contains(")]}", text.substr(at, 1)));
        if (depth == 0 && text[at] == separator) {
            parts.push_back(trimmed(text.substr(start, at - start)));
            start = at + 1;
        }
    }
    parts.push_back(trimmed(text.substr(start)));
    return parts;
}

std::string joined(std::span<const std::string> parts, std::string_view separator) {
    return fmt::to_string(fmt::join(parts, separator));
}

std::string replaced(std::string_view text, std::string_view from, std::string_view to) {
    std::string result;
    result.reserve(text.size());
    for (size_t at = text.find(from); at != std::string_view::npos; at = text.find(from)) {
        result.append(text.substr(0, at)).append(to);
        text.remove_prefix(at + from.size());
    }
    result.append(text);
    return result;
}

bool contains(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

bool isWordCharacter(char character) {
    return (character >= 'a' && character <= 'z') || (character >= 'A' && character <= 'Z') ||
           (character >= '0' && character <= '9') || character == '_';
}

std::vector<std::string_view> wordsIn(std::string_view text) {
    std::vector<std::string_view> words;
    for (const auto* begin = std::ranges::find_if(text, isWordCharacter); begin != text.end();) {
        const auto* end = std::find_if_not(begin, text.end(), isWordCharacter);
        words.emplace_back(begin, end);
        begin = std::find_if(end, text.end(), isWordCharacter);
    }
    return words;
}

bool isOneOf(std::string_view word, std::string_view words) {
    for (size_t at = words.find(word); at != std::string_view::npos && !word.empty(); at = words.find(word, at + 1)) {
        const size_t end = at + word.size();
        if ((at == 0 || words[at - 1] == ' ') && (end == words.size() || words[end] == ' '))
            return true;
    }
    return false;
}

std::string_view lineOf(std::string_view text, int number) {
    for (; number > 1; --number) {
        const size_t end = text.find('\n');
        if (end == std::string_view::npos)
            return {};
        text.remove_prefix(end + 1);
    }
    return number == 1 ? text.substr(0, text.find_first_of("\r\n")) : std::string_view();
}

std::string demangled(const std::string& symbol) {
    if (!symbol.starts_with("_Z"))
        return symbol;
    const std::unique_ptr<char, void (*)(void*)> name(abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr),
                                                      std::free);
    return name ? name.get() : symbol;
}

std::pair<std::string, std::string> nameAndParameters(std::string_view function) {
    function.remove_prefix(function.starts_with("void ") ? 5 : 0);
    size_t open = function.size();
    int depth = 0;
    while (function.ends_with(')') && open > 0) {
        --open;
        depth += int(function[open] == ')') - int(function[open] == '(');
        if (depth == 0)
            break;
    }
    return {replaced(function.substr(0, open), "(anonymous namespace)::", ""), std::string(function.substr(open))};
}

std::string shortFunctionName(std::string_view function) {
    constexpr size_t longest = 60;
    std::string name = nameAndParameters(function).first;
    const std::string stem = name.substr(0, name.find('<'));
    if (name.size() <= longest)
        return name;
    return stem.substr(stem.rfind(':') + 1) + (stem == name ? "" : "<…>");
}

std::string groupedDigits(uint64_t number) {
    return fmt::to_string(fmt::group_digits(number));
}

std::string counted(uint64_t number, std::string_view noun, std::string_view pluralEnding) {
    return fmt::format("{} {}{}", groupedDigits(number), noun, number == 1 ? "" : pluralEnding);
}

std::string readableBytes(uint64_t bytes) {
    constexpr std::array units{"bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    auto amount = double(bytes);
    size_t unit = 0;
    for (; amount >= 1024; ++unit)
        amount /= 1024;
    return fmt::format("{:.{}g} {}", amount, amount >= 999.5 ? 4 : 3, units[unit]);
}

std::string readableTime(double milliseconds) {
    if (milliseconds < 0.9995)
        return fmt::format("{:.3g} µs", milliseconds * 1000);
    return milliseconds < 999.5 ? fmt::format("{:.3g} ms", milliseconds) : fmt::format("{:.2f} s", milliseconds / 1000);
}
} // namespace wb
