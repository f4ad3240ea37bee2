#include "core/launch/LaunchFile.h"

#include "core/launch/Contents.h"
#include "core/support/Limits.h"
#include "core/support/Text.h"

#include <nlohmann/json.hpp>

#include <ranges>

namespace wb {
namespace {
using Json = nlohmann::ordered_json;

bool hasSettings(const LaunchSpec& launch) {
    return !launch.grid.empty() || !launch.block.empty() || !launch.shared.empty() || !launch.arguments.empty();
}

// People who edit the file write 256 as readily as "256".
std::string textOf(const Json& value) {
    return value.is_number() || value.is_boolean() ? value.dump() : value.get<std::string>();
}

Result<> checkKeys(const Json& object, std::string_view known) {
    if (!object.is_object())
        return badInput("An object with the keys {} was expected.", known);
    for (const auto& [key, value] : object.items())
        if (!isOneOf(key, known))
            return badInput("The key \"{}\" is none of: {}.", key, known);
    return {};
}

Result<LaunchFile> launchFileOf(const Json& json) {
    if (const Json& version = json.at("version"); version != LaunchFile::version)
        return badInput("It has version {:.20}, and this Warpbench reads version {}.", version.dump(),
                        LaunchFile::version);
    WB_CHECK(checkKeys(json, "version kernel defines options sources includes launches"));
    LaunchFile file;
    const Json launches = json.value("launches", Json::object());
    for (const auto& [kernel, entry] : launches.items()) {
        WB_CHECK(checkKeys(entry, "grid block shared arguments"));
        LaunchSpec launch{kernel, textOf(entry.value("grid", Json(""))), textOf(entry.value("block", Json(""))),
                          textOf(entry.value("shared", Json("")))};
        const Json arguments = entry.value("arguments", Json::object());
        for (const auto& [name, value] : arguments.items())
            launch.arguments[name] = textOf(value);
        file.others.push_back(std::move(launch));
    }
    file.select(std::string(trimmed(json.value("kernel", file.others.empty() ? "" : file.others[0].kernel))), false);
    file.selected.defines = json.value("defines", std::vector<std::string>());
    file.selected.flags = json.value("options", std::vector<std::string>());
    file.selected.sources = json.value("sources", std::vector<std::string>());
    file.selected.includeFolders = json.value("includes", std::vector<std::string>());
    return file;
}

std::string quoted(const std::string& word) {
    const bool isPlain = !word.empty() && std::ranges::all_of(word, [](char character) {
        return isWordCharacter(character) || contains("@%+=:,./-", {&character, 1});
    });
    return isPlain ? word : "'" + replaced(word, "'", "'\\''") + "'";
}
} // namespace

void LaunchFile::select(const std::string& kernel, bool inherit) {
    auto stored = std::ranges::find(others, kernel, &LaunchSpec::kernel);
    if (stored == others.end() && kernel != selected.kernel) // a template's launch may be kept under its arguments
        stored = std::ranges::find_if(others,
                                      [&](const LaunchSpec& other) { return other.kernel.starts_with(kernel + "<"); });
    if (kernel == selected.kernel && stored == others.end())
        return;
    LaunchSpec next = stored != others.end() ? *stored : inherit ? selected : LaunchSpec();
    const std::string name = stored != others.end() ? stored->kernel : kernel;
    const bool movesOn = inherit && stored == others.end();
    if (stored != others.end())
        others.erase(stored);
    next.kernel = name;
    next.defines = std::exchange(selected.defines, {});
    next.flags = std::exchange(selected.flags, {});
    next.sources = std::exchange(selected.sources, {});
    next.includeFolders = std::exchange(selected.includeFolders, {});
    if (hasSettings(selected) && !movesOn)
        others.push_back(selected);
    selected = next;
}

bool LaunchFile::isBlank() const {
    return !hasSettings(selected) && selected.defines.empty() && selected.flags.empty() && selected.sources.empty() &&
           selected.includeFolders.empty() && others.empty();
}

Path launchPathFor(const Path& source) {
    return (source.extension() == ".cu" ? Path(source).replace_extension() : source).string() + ".launch.json";
}

Result<LaunchFile> parseLaunchFile(std::string_view text) {
    constexpr int deepest = 8;
    try {
        return launchFileOf(Json::parse(text, [](int depth, Json::parse_event_t, Json&) { return depth < deepest; }));
    } catch (const Json::exception& error) {
        const std::string_view what = error.what();
        return badInput("It is not a valid launch file: {}.", what.substr(what.find(' ') + 1));
    }
}

std::string formatLaunchFile(const LaunchFile& file) {
    const auto setUnlessEmpty = [](Json& object, const char* key, const auto& value) {
        if (!value.empty())
            object[key] = value;
    };
    Json json{{"version", LaunchFile::version}, {"kernel", file.selected.kernel}};
    setUnlessEmpty(json, "defines", file.selected.defines);
    setUnlessEmpty(json, "options", file.selected.flags);
    setUnlessEmpty(json, "sources", file.selected.sources);
    setUnlessEmpty(json, "includes", file.selected.includeFolders);
    std::vector<LaunchSpec> launches = file.others;
    launches.insert(launches.begin(), file.selected);
    for (const LaunchSpec& launch : launches | std::views::filter(hasSettings)) {
        Json& entry = json["launches"][launch.kernel];
        setUnlessEmpty(entry, "grid", launch.grid);
        setUnlessEmpty(entry, "block", launch.block);
        setUnlessEmpty(entry, "shared", launch.shared);
        setUnlessEmpty(entry, "arguments", launch.arguments);
    }
    return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

Result<LaunchFile> readLaunchFile(const Path& path) {
    if (std::error_code error; !std::filesystem::exists(path, error) && !error)
        return LaunchFile();
    WB_TRY(text, readFile(path, limits::sourceBytes));
    return parseLaunchFile(text).map_error(about(path.string()));
}

void rebaseFiles(LaunchSpec& launch, const Path& from, const Path& to) {
    const auto rebased = [&](const std::string& path) {
        const Path whole = (from / path).lexically_normal();
        const Path relative = whole.lexically_relative(to);
        return relative.empty() || relative.native().starts_with("..") ? whole : relative;
    };
    for (std::vector<std::string>* paths : {&launch.sources, &launch.includeFolders})
        std::ranges::transform(*paths, paths->begin(), rebased);
    for (auto& [name, text] : launch.arguments)
        if (auto contents = Contents::parse(text); contents && contents->kind == Contents::Kind::File) {
            contents->detail = rebased(contents->detail);
            text = contents->text();
        }
}

std::string commandFor(const std::string& sourcePath, const LaunchSpec& launch,
                       const std::vector<std::string>& moreArguments) {
    std::string command = "warpbench run " + quoted(sourcePath);
    const auto add = [&](const char* option, const std::string& value) {
        command += value.empty() ? "" : fmt::format(" {}{}", option, quoted(value));
    };
    for (const std::string& source : launch.sources)
        add("", source);
    for (const std::string& folder : launch.includeFolders)
        add("-I ", folder);
    add("--kernel ", launch.kernel);
    add("--grid ", launch.grid);
    add("--block ", launch.block);
    add("--shared ", launch.shared == "0" ? "" : launch.shared);
    for (const auto& [name, value] : launch.arguments)
        add("--arg ", fmt::format("{}={}", name, value));
    for (const std::string& define : launch.defines)
        add("-D ", define);
    for (const std::string& flag : launch.flags)
        add("--option=", flag);
    for (const std::string& argument : moreArguments)
        add("", argument);
    return command;
}
} // namespace wb
