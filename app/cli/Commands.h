#pragma once
#include "core/buffer/Comparison.h"
#include "core/launch/LaunchSpec.h"
#include "core/support/Files.h"

namespace wb::cli {
constexpr int foundErrors = 1;
constexpr int wrongCall = 2;

/// The command line, as it was given.
struct Options {
    std::string file = "-";
    LaunchSpec launch;
    std::string device = "auto";
    std::string architecture;
    std::vector<std::string> includeFolders;
    std::vector<std::string> arguments; ///< These three are NAME=VALUE.
    std::vector<std::string> saves;
    std::vector<std::string> expectations;
    std::vector<std::string> programArguments;
    std::vector<std::string> sweeps;
    Tolerance tolerance;
    double timeoutSeconds = 0;
    double checkSeconds = 1;
    double benchSeconds = 0.5;
    bool profiles = false;
    bool comparesWithSimulator = false;
    bool appliesBest = false;
    bool repairs = false;
    bool ignoresLaunchFile = false;
    bool skipsChecks = false;
    bool triesAwkwardSizes = false;
    bool fetches = false;
    bool printsJson = false;
};

/// Each returns the exit status, or fails for a wrong call.
Result<int> run(const Options& options);
Result<int> bench(const Options& options);
Result<int> check(const Options& options);
Result<int> explain(const Options& options);
Result<int> doctor(const Options& options);
int reportWrongCall(const Options& options, const Error& error);
} // namespace wb::cli
