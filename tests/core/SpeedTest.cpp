#include "core/insight/Speed.h"
#include "core/insight/Sweep.h"

#include <gtest/gtest.h>

namespace wb {
namespace {
constexpr uint64_t threads = 1 << 16;

// They are counted on the simulator, so a plan stands in for the GPU's run.
uint64_t bytesMovedBy(const std::string& body, const std::string& grid = "256", double budgetSeconds = 0) {
    const Request request{
        .goal = Request::Goal::Plan,
        .source = {"/k.cu",
                   "__global__ void k(float* a, float* b) { long i = blockIdx.x * 256l + threadIdx.x;" + body + "}"},
        .launch = {"", grid, "256", "0", {{"a", "zeros[1<<22]"}, {"b", "zeros[1<<22]"}}},
        .device = "sim"};
    Replayer replayer;
    return movedBytesOf(replayer, Engine().handle(request).value(), budgetSeconds, {});
}

TEST(MovedBytes, EachSectorCountsOnceInEachDirection) {
    EXPECT_EQ(bytesMovedBy("b[i] = a[i];"), 8 * threads);
    EXPECT_EQ(bytesMovedBy("b[i] += a[i % 64];"), 8 * threads + 256);
    EXPECT_EQ(bytesMovedBy("atomicAdd(b + i, 1);"), 8 * threads);
}

TEST(MovedBytes, WhatIsSkippedDoesNotCount) {
    EXPECT_EQ(bytesMovedBy("b[i] = a[i * 64];"), 36 * threads);
    EXPECT_EQ(bytesMovedBy("if (i == 0) b[(1 << 22) - 1] = 1;"), 32);
}

TEST(MovedBytes, ASampleIsScaledUpToNoMoreThanItSpans) {
    EXPECT_EQ(bytesMovedBy("if (a[i % 4096] > 0) b[0] = 1;", "4096 * 100000", 0.2), 4 * 4096);
}

TEST(Sweeps, TimesWithinTheSpreadAreLevel) {
    const auto point = [](double median) { return SweepPoint{.timing = Timing{median, median - 0.1, median + 0.1}}; };
    Sweep sweep{.points = {point(2), point(2.1), point(3)}, .best = 0};
    EXPECT_EQ(sweep.verdictOn(sweep.points[1]), "The fastest, level with 1 other. Its results agree.");
    EXPECT_EQ(sweep.verdictOn(sweep.points[2]), "The results agree. Against the fastest: 50% slower.");
    sweep.points[1].problem = "It differs.";
    EXPECT_EQ(sweep.verdictOn(sweep.points[0]), "The fastest, and its results agree.");
}
} // namespace
} // namespace wb
