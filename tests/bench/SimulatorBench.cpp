// The simulator beside Oclgrind and PoCL, on the same kernels and cores, in one run. An argument picks kernels by name.
#include "core/buffer/Summary.h"
#include "core/engine/Engine.h"
#include "core/support/Text.h"
#include "tests/bench/Workloads.h"

namespace wb::bench {
namespace {
constexpr int repeats = 11;

Timing timeOnSimulator(Engine& engine, const Workload& workload, bool checks) {
    Request request{.source = {"/work.cu", fmt::format("{} {{ {} }}", cudaHead, workload.body)},
                    .device = "sim",
                    .options = {0, checks}};
    const std::string contents = fmt::format("{}[{}]", inputFormula, workload.elements);
    request.launch = {"",
                      fmt::format("{},{}", workload.grid.x, workload.grid.y),
                      fmt::format("{},{}", workload.block.x, workload.block.y),
                      "0",
                      {{"a", contents}, {"b", contents}, {"out", contents}, {"n", std::to_string(workload.n)}}};
    std::vector<double> times;
    double checksum = 0;
    for (int repeat = 0; repeat < repeats; ++repeat) {
        const Report report = engine.handle(request).value();
        if (!report.hasRun || !report.isOk())
            throw std::runtime_error(workload.name + ": " + report.findings.at(0).message);
        times.push_back(report.kernelMs);
        checksum = statisticsOf(report.buffers.back()).sum;
    }
    std::ranges::sort(times);
    return {times[times.size() / 2], checksum};
}

Timing timeOnPeer(const std::string& launcher, size_t workload, int launches) {
    const std::string command = fmt::format(
        "{} '{}' --peer {} {}", launcher, (programFolder() / "warpbench-bench-simulator").string(), workload, launches);
    FILE* pipe = popen(command.c_str(), "r");
    Timing timing;
    const int read = std::fscanf(pipe, "%lf %lf", &timing.milliseconds, &timing.checksum);
    if (pclose(pipe) != 0 || read != 2)
        throw std::runtime_error(command + " failed");
    return timing;
}

double geometricMean(const std::vector<double>& values) {
    double logarithms = 0;
    for (const double value : values)
        logarithms += std::log(value);
    return std::exp(logarithms / double(values.size()));
}

int run(const std::vector<std::string>& arguments) {
    const std::vector<Workload> all = workloads();
    if (arguments.size() == 3 && arguments[0] == "--peer") {
        const Timing timing = timeOnOpenCl(all.at(std::stoul(arguments[1])), std::stoi(arguments[2]));
        fmt::print("{} {}\n", timing.milliseconds, timing.checksum);
        return 0;
    }
    Engine engine;
    std::vector<double> gains;
    std::vector<double> costs;
    fmt::print("| kernel | n | Oclgrind ms | checked ms | times faster | PoCL ms | unchecked ms | times PoCL "
               "|\n|---|---|---|---|---|---|---|---|\n");
    for (size_t index = 0; index < all.size(); ++index) {
        if (!arguments.empty() && !contains(all[index].name, arguments[0]))
            continue;
        const Timing oclgrind = timeOnPeer("oclgrind --data-races", index, 1);
        const Timing checked = timeOnSimulator(engine, all[index], true);
        const Timing pocl = timeOnPeer("OCL_ICD_VENDORS=/etc/OpenCL/vendors/pocl.icd", index, 2 * repeats);
        const Timing unchecked = timeOnSimulator(engine, all[index], false);
        for (const Timing& other : {oclgrind, pocl, unchecked})
            if (std::fabs(other.checksum - checked.checksum) > 1e-2 * std::fabs(checked.checksum))
                throw std::runtime_error(all[index].name + ": the results disagree");
        gains.push_back(oclgrind.milliseconds / checked.milliseconds);
        costs.push_back(unchecked.milliseconds / pocl.milliseconds);
        fmt::print("| {} | {} | {:.0f} | {:.2f} | {:.0f} | {:.2f} | {:.2f} | {:.1f} |\n", all[index].name, all[index].n,
                   oclgrind.milliseconds, checked.milliseconds, gains.back(), pocl.milliseconds, unchecked.milliseconds,
                   costs.back());
        std::fflush(stdout);
    }
    if (gains.empty())
        throw std::runtime_error("no kernel has that name");
    fmt::print("\nWith checks: {:.0f} times faster than Oclgrind (geometric mean), {:.0f} at the least.\n",
               geometricMean(gains), std::ranges::min(gains));
    fmt::print("Without: {:.2f} times PoCL's time (geometric mean), {:.1f} at the most.\n", geometricMean(costs),
               std::ranges::max(costs));
    return 0;
}
} // namespace
} // namespace wb::bench

int main(int count, char** arguments) {
    return wb::bench::run({arguments + 1, arguments + count});
}
