#include "core/support/Files.h"
#include "tests/fuzz/Targets.h"

#include <gtest/gtest.h>

namespace wb {
namespace {
// The seeds must be accepted, or fuzzing would start far from the parser's depths. The other inputs once broke it.
TEST(Fuzzed, SeedsAreAcceptedAndNoInputDoesHarm) {
    for (const auto& [name, target] : fuzz::targets())
        for (const auto& input : std::filesystem::directory_iterator(Path(WARPBENCH_FUZZ_INPUTS) / name)) {
            const bool isAccepted = target(readFile(input, 1 << 20).value());
            EXPECT_TRUE(isAccepted || !input.path().filename().string().starts_with("seed")) << input.path();
        }
}
} // namespace
} // namespace wb
