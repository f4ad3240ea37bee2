#include "core/launch/LaunchSpec.h"

#include "core/support/Text.h"

#include <algorithm>
#include <iomanip>
#include <sstream>

namespace wb {
namespace {
std::vector<std::string> wordsOf(const std::string& text) {
    std::vector<std::string> words;
    for (const std::string_view word : splitOutsideBrackets(text, ' '))
        if (!word.empty())
            words.emplace_back(word);
    return words;
}

std::vector<std::string> quotedWordsOf(const std::string& text) {
    std::istringstream line(text);
    std::vector<std::string> words;
    for (std::string word; line >> std::quoted(word);)
        words.push_back(word);
    return words;
}

std::string lineOfPaths(const std::vector<std::string>& paths) {
    std::ostringstream line;
    for (const std::string& path : paths) {
        line << (line.tellp() > 0 ? " " : "");
        if (path.find_first_of(" \t\"") == std::string::npos)
            line << path;
        else
            line << std::quoted(path);
    }
    return line.str();
}
} // namespace

std::string LaunchSpec::text(const std::string& key) const {
    if (key == field::defines || key == field::flags)
        return joined(key == field::defines ? defines : flags, " ");
    if (key == field::sources || key == field::includeFolders)
        return lineOfPaths(key == field::sources ? sources : includeFolders);
    if (key.starts_with('<'))
        return key == field::grid ? grid : key == field::block ? block : shared;
    const auto found = arguments.find(key);
    return found != arguments.end() ? found->second : "";
}

void LaunchSpec::set(const std::string& key, const std::string& text) {
    if (key == field::defines || key == field::flags)
        (key == field::defines ? defines : flags) = wordsOf(text);
    else if (key == field::sources || key == field::includeFolders)
        (key == field::sources ? sources : includeFolders) = quotedWordsOf(text);
    else if (key.starts_with('<'))
        (key == field::grid ? grid : key == field::block ? block : shared) = trimmed(text);
    else if (trimmed(text).empty())
        arguments.erase(key);
    else
        arguments[key] = trimmed(text);
    for (std::string& define : defines)
        define.erase(0, define.starts_with("-D") ? 2 : 0);
}

void LaunchSpec::define(const std::string& macro) {
    std::erase_if(defines, [&](const std::string& known) { return split(known, '=')[0] == split(macro, '=')[0]; });
    defines.push_back(macro);
}

std::vector<std::string> programArgumentsOf(const LaunchSpec& launch) {
    return quotedWordsOf(launch.text(commandLineArgument));
}

Result<> checkCompilerFlag(std::string_view flag) {
    constexpr std::string_view allowed = "use_fast_math fmad ftz prec-div prec-sqrt maxrregcount std restrict "
                                         "extra-device-vectorization O0 O1 O2 O3 rdc default-stream";
    const std::string_view setting = flag.substr(std::min(flag.find_first_not_of('-'), flag.size()));
    const bool isPlain = std::ranges::all_of(setting, [](char character) {
        return isWordCharacter(character) || contains("=+-", {&character, 1});
    });
    if (!flag.starts_with('-') || !isPlain || !isOneOf(setting.substr(0, setting.find('=')), allowed))
        return badInput("{} is not among the compiler options that a launch can set: --{}.", flag,
                        replaced(allowed, " ", ", --"));
    return {};
}

Result<> checkDefine(std::string_view define) {
    const std::string_view name = define.substr(0, define.find_first_of("=("));
    if (name.empty() || (name[0] >= '0' && name[0] <= '9') || !std::ranges::all_of(name, isWordCharacter) ||
        define.find_first_of("\r\n") != std::string_view::npos)
        return badInput("'{}' is not of the form NAME or NAME=VALUE.", define);
    return {};
}
} // namespace wb
