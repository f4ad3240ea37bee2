#include "core/sim/Simulator.h"
#include "core/support/Files.h"
#include "core/support/Text.h"
#include "tests/differential/Probes.h"

#include <gtest/gtest.h>
#include <hwy/targets.h>

namespace wb::differential {
namespace {
// Compiling the random programs takes minutes, so only some of them run here.
constexpr size_t programStride = 12;

void expectAgreementWithAnH100() {
    const std::string recording = readFile(WARPBENCH_RECORDING, 1 << 24).value();
    const auto lines = split(trimmed(recording), '\n');
    const std::vector<Probe> all = allProbes();
    ASSERT_EQ(lines.size(), all.size());
    std::vector<Probe> probes;
    std::vector<std::string_view> digests;
    for (size_t index = 0; index < all.size(); ++index)
        if (all[index].family != "Programs" || index % programStride == 0) {
            probes.push_back(all[index]);
            digests.push_back(split(lines[index], '\t')[0]);
        }

    const auto simulator = makeSimulator(90);
    const auto results = runProbes(probes, std::array<Device*, 1>{simulator.get()}, "sm_90");
    ASSERT_TRUE(results) << results.error().message;
    for (size_t index = 0; index < probes.size(); ++index) {
        const Probe& probe = probes[index];
        const Words actual = digestOf(probe, results->front()[index]);
        const auto recorded = split(digests[index], ' ');
        for (size_t word = 0; word < actual.size(); ++word) {
            const uint64_t expected = parseNumber<uint64_t>(recorded.at(word), 16).value();
            EXPECT_TRUE(probe.isExact() ? expected == actual[word] : agree(probe, expected, actual[word]))
                << probe.name;
        }
    }
}
TEST(Recording, Agrees) {
    expectAgreementWithAnH100();
}

// The simulator chooses its instruction set once, so ctest gives each of these a process of its own.
TEST(RecordingWithAvx2, Agrees) {
    hwy::DisableTargets(HWY_AVX2 - 1);
    expectAgreementWithAnH100();
}

TEST(RecordingWithoutAvx, Agrees) {
    hwy::DisableTargets(2 * HWY_AVX2 - 1);
    expectAgreementWithAnH100();
}
} // namespace
} // namespace wb::differential
