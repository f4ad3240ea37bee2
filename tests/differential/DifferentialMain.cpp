// Records the probes on a GPU, and compares the simulator with such a recording value by value.
#include "core/gpu/Gpu.h"
#include "core/sim/Simulator.h"
#include "core/support/Files.h"
#include "tests/differential/Probes.h"

#include <fmt/format.h>

namespace wb::differential {
namespace {
constexpr size_t probeBytes = threads * sizeof(uint64_t);

Result<int> record(const std::vector<Probe>& probes, const Path& file) {
    WB_TRY(gpu, openGpu(0));
    WB_TRY(results, runProbes(probes, std::array{gpu.get()}, "sm_90"));
    std::string bytes;
    for (const Words& words : results[0])
        bytes.append(reinterpret_cast<const char*>(words.data()), probeBytes);
    return writeFile(file, {bytes}).map([] { return 0; });
}

Result<std::vector<Words>> readRecording(const std::vector<Probe>& probes, const Path& file) {
    WB_TRY(bytes, readFile(file, 1 << 30));
    if (bytes.size() != probes.size() * probeBytes)
        return badInput("The recording is of other probes.");
    std::vector<Words> recording(probes.size(), Words(threads));
    for (size_t index = 0; index < probes.size(); ++index)
        std::memcpy(recording[index].data(), bytes.data() + index * probeBytes, probeBytes);
    return recording;
}

Result<int> compare(const std::vector<Probe>& probes, const std::vector<Words>& recording, const std::string& family) {
    std::vector<Probe> chosen;
    std::vector<Words> expected;
    for (size_t index = 0; index < probes.size(); ++index)
        if (family.empty() || probes[index].family == family) {
            chosen.push_back(probes[index]);
            expected.push_back(recording.empty() ? Words() : recording[index]);
        }
    const auto simulator = makeSimulator(90);
    WB_TRY(results, runProbes(chosen, std::array<Device*, 1>{simulator.get()}, "sm_90"));
    int differing = 0;
    for (size_t index = 0; index < chosen.size(); ++index) {
        const Words inputs = inputsOf(chosen[index]);
        std::vector<std::string> examples;
        for (size_t thread = 0; thread < expected[index].size(); ++thread)
            if (!agree(chosen[index], expected[index][thread], results[0][index][thread]))
                examples.push_back(fmt::format(
                    "({:x}) GPU {:x}, simulator {:x}",
                    fmt::join(std::span(inputs).subspan(thread * operands, chosen[index].inputs.size()), " "),
                    expected[index][thread], results[0][index][thread]));
        if (!examples.empty())
            fmt::print("{}: {} differ: {}\n", chosen[index].name, examples.size(),
                       fmt::join(std::span(examples).first(std::min<size_t>(examples.size(), 2)), "; "));
        differing += int(!examples.empty());
    }
    fmt::print("{} of {} probes differ\n", differing, chosen.size());
    return int(differing > 0);
}

Result<int> run(const std::vector<std::string>& arguments) {
    const std::vector<Probe> probes = allProbes();
    if (arguments.size() < 2)
        return badInput("usage: warpbench-differential record FILE | compare FILE [FAMILY] | digest FILE");
    if (arguments[0] == "record")
        return record(probes, arguments[1]);
    WB_TRY(recording, arguments[1] == "-" ? std::vector<Words>() : readRecording(probes, arguments[1]));
    if (arguments[0] == "compare")
        return compare(probes, recording, arguments.size() > 2 ? arguments[2] : "");
    for (size_t index = 0; index < recording.size(); ++index)
        fmt::print("{:x}\t{}\n", fmt::join(digestOf(probes[index], recording[index]), " "), probes[index].name);
    return 0;
}
} // namespace
} // namespace wb::differential

int main(int count, char** arguments) {
    const auto status = wb::differential::run({arguments + 1, arguments + count});
    if (!status)
        fmt::print(stderr, "{}\n", status.error().message);
    return status.value_or(2);
}
