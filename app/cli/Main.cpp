#include "app/cli/Commands.h"
#include "core/support/Text.h"

#include <CLI/CLI.hpp>
#include <unistd.h>

namespace {
using namespace wb;

// The window is a program of its own, so that the command line needs no display and does not load Qt.
int openWindow(char** arguments) {
    std::string window = programFolder() / "warpbench-window";
    arguments[0] = window.data();
    execv(window.c_str(), arguments);
    fmt::print(stderr, "warpbench: cannot start {}: {}.\n", window, systemError());
    return cli::wrongCall;
}

CLI::Option* addRepeated(CLI::App& command, const std::string& name, std::vector<std::string>& values,
                         const std::string& form, const std::string& help) {
    return command
        .add_option_function<std::string>(
            name, [](const std::string&) {}, help)
        ->type_name(form)
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
        ->each([&values](const std::string& value) { values.push_back(value); });
}

void addDeviceOptions(CLI::App& command, cli::Options& options) {
    command.add_option("--device", options.device,
                       "auto, sim, gpu or gpu:N. auto takes a usable GPU, else the simulator");
    command.add_option("--arch", options.architecture, "sm_NN. By default the GPU's own, or sm_80 on the simulator");
}

void addCheckOptions(CLI::App& command, cli::Options& options) {
    command.add_option("--timeout", options.timeoutSeconds, "Stop the kernel after this long")
        ->type_name("SECONDS")
        ->check(CLI::PositiveNumber);
    command.add_flag("--no-checks", options.skipsChecks,
                     "Skip the simulator's checks for races and uninitialized reads, also after a GPU run");
    command.add_flag("--require-checks", options.requiresChecks, "Fail unless every block of every launch was checked")
        ->excludes("--no-checks");
    command.add_option("--check-time", options.checkSeconds, "How long the simulator checks a GPU run (1)")
        ->type_name("SECONDS")
        ->check(CLI::PositiveNumber);
}

void addSourceOptions(CLI::App& command, cli::Options& options) {
    command.add_option("FILE", options.file, "A CUDA source file, or - for standard input")->required();
    command.add_option("MORE", options.launch.sources, "The other source files of a program");
    command.add_option("--kernel", options.launch.kernel,
                       "A kernel's name, or an instantiation such as 'reduce<float,256>'");
    addDeviceOptions(command, options);
    addRepeated(command, "-D", options.launch.defines, "NAME[=VALUE]", "Define a macro");
    addRepeated(command, "-I", options.launch.includeFolders, "DIR", "Look for headers here too");
    addRepeated(command, "--option", options.launch.flags, "FLAG", "A compiler option, as in --option=--use_fast_math");
    command.add_flag("--repair", options.repairs, "Undo the damage of web pages and PDFs, in memory only");
    command.add_flag("--no-launch-file", options.ignoresLaunchFile, "Ignore the launch saved beside the source");
}

void addLaunchOptions(CLI::App& command, cli::Options& options) {
    command.add_option("--grid", options.launch.grid, "Blocks in the grid, as in 'ceil(n/block.x)'")
        ->type_name("X[,Y[,Z]]");
    command.add_option("--block", options.launch.block, "Threads in a block")->type_name("X[,Y[,Z]]");
    command.add_option("--shared", options.launch.shared, "Dynamic shared memory for each block")->type_name("BYTES");
    addRepeated(command, "--arg", options.arguments, "NAME=VALUE",
                "n=1000, a=@a.npy, out=empty[n]; also zeros, ones, iota, random, formula(i*i), {1,2,3}");
    command.add_option("--rtol", options.tolerance.relative, "Relative tolerance of comparisons")
        ->check(CLI::NonNegativeNumber);
    command.add_option("--atol", options.tolerance.absolute, "Absolute tolerance of comparisons")
        ->check(CLI::NonNegativeNumber);
    addCheckOptions(command, options);
}

void addRunOptions(CLI::App& command, cli::Options& options) {
    addRepeated(command, "--save", options.saves, "NAME=FILE", "Write a buffer as .npy, .csv, .tsv, .png or .raw");
    addRepeated(command, "--expect", options.expectations, "NAME=FILE", "Fail unless a buffer agrees with a file");
    command.add_flag("--compare-sim", options.comparesWithSimulator,
                     "Fail unless the simulator gives the same buffers");
    command.add_flag("--profile", options.profiles, "Count instructions, sectors and bank conflicts for each line");
    command.add_flag("--awkward-sizes", options.triesAwkwardSizes,
                     "Also run with sizes of 1, one over a block, and a prime");
}

void addBenchOptions(CLI::App& command, cli::Options& options) {
    command.add_option("--seconds", options.benchSeconds, "How long to keep launching (0.5)")
        ->check(CLI::Range(0.0, 3600.0));
    addRepeated(command, "--sweep", options.sweeps, "NAME=A,B,...",
                "Also time these: block, block=64,128,16x16 or MACRO=1,2,4");
    command.add_flag("--apply", options.appliesBest, "Save the sweep's fastest in the launch file");
}

int runCommandLine(int count, char** arguments) {
    cli::Options options;
    CLI::App app("Paste a CUDA kernel, run it, see the arrays.\n'warpbench [FILE...]' opens the window.", "warpbench");
    app.set_version_flag("--version", "warpbench " WARPBENCH_VERSION);
    app.require_subcommand(1);
    app.footer("Exit status: 0 no error, 1 a finding of severity error, 2 a wrong call or unreadable input.");

    CLI::App& run = *app.add_subcommand("run", "Compile a kernel and run it. Whatever is not given is inferred");
    addSourceOptions(run, options);
    addLaunchOptions(run, options);
    addRunOptions(run, options);
    CLI::App& bench = *app.add_subcommand("bench", "Time a kernel on the GPU, and sweep its block size and macros");
    addSourceOptions(bench, options);
    addLaunchOptions(bench, options);
    addBenchOptions(bench, options);
    CLI::App& exec = *app.add_subcommand("exec", "Run a binary that was built with -cudart shared, with all checks");
    addDeviceOptions(exec, options);
    addCheckOptions(exec, options);
    exec.footer("The program and its arguments follow --.");
    CLI::App& check = *app.add_subcommand("check", "Compile a file and explain its errors");
    addSourceOptions(check, options);
    CLI::App& explain =
        *app.add_subcommand("explain", "Explain a log from nvcc, MSVC, gcc, ld, CMake, PyTorch or a CUDA program");
    explain.add_option("LOG", options.file, "A file, or - for standard input (the default)");
    CLI::App& doctor =
        *app.add_subcommand("doctor", "Report the GPU, the driver and the toolkits, and what is wrong with them");
    doctor.add_flag("--fetch", options.fetches, "Download the NVRTC or nvcc that this machine lacks, if any");
    for (CLI::App* command : {&run, &bench, &exec, &check, &explain, &doctor})
        command->add_flag("--json", options.printsJson, "Print one JSON object");

    run.footer("A file with a main() runs as a program, unless --kernel is given. What follows -- are its arguments.");

    const int own = int(std::find(arguments, arguments + count, std::string_view("--")) - arguments);
    options.programArguments.assign(arguments + std::min(own + 1, count), arguments + count);
    try {
        app.parse(own, arguments);
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? 0 : cli::wrongCall;
    }
    const Result<int> status = run       ? cli::run(options)
                               : bench   ? cli::bench(options)
                               : exec    ? cli::exec(options)
                               : check   ? cli::check(options)
                               : explain ? cli::explain(options)
                                         : cli::doctor(options);
    return status ? *status : cli::reportWrongCall(options, status.error());
}
} // namespace

int main(int count, char** arguments) {
    try {
        std::error_code ignored;
        const bool namesFile = count > 1 && !isOneOf(arguments[1], "run bench exec check explain doctor") &&
                               (std::filesystem::exists(arguments[1], ignored) || Path(arguments[1]).has_extension());
        return count == 1 || namesFile ? openWindow(arguments) : runCommandLine(count, arguments);
    } catch (const std::exception& error) {
        std::fprintf(stderr, "warpbench: %s\n", error.what());
        return cli::wrongCall;
    }
}
