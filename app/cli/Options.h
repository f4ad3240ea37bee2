#pragma once
#include "core/buffer/Comparison.h"
#include "core/engine/Request.h"

namespace wb::cli {
/// The command line, as it was given.
struct Options {
    std::string file = "-";
    LaunchSpec launch;
    std::string device = "auto";
    std::string architecture;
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
    bool requiresChecks = false;
    bool triesAwkwardSizes = false;
    bool fetches = false;
    bool printsJson = false;
};

using Assignments = std::vector<std::pair<std::string, std::string>>;
/// `option` is named in the error.
Result<Assignments> assignmentsOf(const std::vector<std::string>& texts, std::string_view option);
/// "-" is standard input.
Result<std::string> readInput(const std::string& file, uint64_t mostBytes);
/// The launch file beside the source, with the options laid over it.
Result<Request> requestOf(const Options& options, Request::Goal goal);
Result<Request> requestToExecute(const Options& options);
} // namespace wb::cli
