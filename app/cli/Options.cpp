#include "app/cli/Options.h"

#include "core/launch/LaunchFile.h"
#include "core/support/Text.h"

namespace wb::cli {
namespace {
Result<LaunchSpec> launchOf(const Options& options, const Path& source) {
    WB_TRY(saved,
           options.ignoresLaunchFile || options.file == "-" ? LaunchFile() : readLaunchFile(launchPathFor(source)));
    if (!options.launch.kernel.empty())
        saved.select(options.launch.kernel, false);
    LaunchSpec launch = saved.selected;
    for (const char* key : {field::grid, field::block, field::shared})
        if (!options.launch.text(key).empty())
            launch.set(key, options.launch.text(key));
    for (const std::string& define : options.launch.defines)
        launch.define(define);
    launch.flags.insert(launch.flags.end(), options.launch.flags.begin(), options.launch.flags.end());
    WB_TRY(arguments, assignmentsOf(options.arguments, "--arg"));
    LaunchSpec typed{.sources = options.launch.sources, .includeFolders = options.launch.includeFolders};
    for (const auto& [name, value] : arguments)
        typed.arguments[name] = value;
    // Paths on the command line start where the user stands; those in the launch file start beside it.
    rebaseFiles(typed, std::filesystem::current_path(), source.parent_path());
    std::ranges::copy(typed.sources, std::back_inserter(launch.sources));
    std::ranges::copy(typed.includeFolders, std::back_inserter(launch.includeFolders));
    typed.arguments.merge(launch.arguments);
    launch.arguments = typed.arguments;
    return launch;
}
} // namespace

Result<Assignments> assignmentsOf(const std::vector<std::string>& texts, std::string_view option) {
    Assignments assignments;
    for (const std::string& text : texts) {
        const size_t equals = text.find('=');
        if (equals == std::string::npos || equals == 0 || equals + 1 == text.size())
            return badInput("{} {}: write it as NAME=VALUE.", option, text);
        assignments.emplace_back(trimmed(text.substr(0, equals)), text.substr(equals + 1));
    }
    return assignments;
}

Result<std::string> readInput(const std::string& file, uint64_t mostBytes) {
    return readFile(file == "-" ? "/dev/stdin" : file, mostBytes);
}

Result<Request> requestOf(const Options& options, Request::Goal goal) {
    const Path path = std::filesystem::absolute(options.file == "-" ? "stdin.cu" : options.file).lexically_normal();
    WB_TRY(text, readInput(options.file, limits::sourceBytes));
    WB_TRY(launch, launchOf(options, path));
    Request request{goal, {path, std::move(text)}, launch, path.parent_path(), options.device, options.architecture};
    request.options = {options.timeoutSeconds, !options.skipsChecks};
    request.repairs = options.repairs;
    request.mayRunHostCode = options.arguments.empty() && options.launch.grid.empty() && options.launch.block.empty();
    request.programArguments = options.programArguments.empty() ? programArgumentsOf(launch) : options.programArguments;
    request.keepsAllOutput = true;
    request.workingFolder = std::filesystem::current_path();
    request.snapshots = options.saves.empty() && options.expectations.empty() ? Snapshots::None : Snapshots::AtTheEnd;
    // A launch file that names a kernel which is gone must not make another one run in its place.
    request.kernelIsOptional = (goal == Request::Goal::Run ? launch : options.launch).kernel.empty();
    for (const std::vector<std::string>* list : {&options.arguments, &options.saves, &options.expectations})
        for (const std::string& assignment : *list)
            request.requiredNames.emplace_back(trimmed(split(assignment, '=')[0]));
    return request;
}

Result<Request> requestToExecute(const Options& options) {
    if (options.programArguments.empty())
        return badInput("Name the program after --, as in: warpbench exec -- ./app");
    const std::string& name = options.programArguments[0];
    const Path executable = contains(name, "/") ? Path(name) : findOnPath(name);
    if (executable.empty())
        return badInput("{0} is not on the PATH. Write ./{0} for a program in this folder.", name);
    return Request{.device = options.device,
                   .architecture = options.architecture,
                   .options = {.timeoutSeconds = options.timeoutSeconds, .checks = !options.skipsChecks},
                   .mayRunHostCode = true,
                   .executable = std::filesystem::absolute(executable).lexically_normal(),
                   .programArguments = {options.programArguments.begin() + 1, options.programArguments.end()},
                   .keepsAllOutput = true,
                   .workingFolder = std::filesystem::current_path()};
}
} // namespace wb::cli
