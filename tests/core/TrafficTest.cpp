// The bytes behind a bandwidth are counted on the simulator, so a plan stands in for the GPU's run.
#include "core/insight/Speed.h"

#include <gtest/gtest.h>

namespace wb {
namespace {
constexpr uint64_t threads = 1 << 16;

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
} // namespace
} // namespace wb
