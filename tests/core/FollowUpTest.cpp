// The checks that follow a GPU's run need no GPU themselves: a plan stands in for the run.
#include "core/insight/FollowUp.h"
#include "core/engine/Engine.h"
#include "core/sim/exec/BlockOrder.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

namespace wb {
namespace {
Request requestFor(const std::string& body, const std::string& grid) {
    return {
        .source = {"/k.cu", "__global__ void k(int* v) { long i = blockIdx.x * 256l + threadIdx.x;\n" + body + "\n}"},
        .launch = {"", grid, "256", "0", {{"v", "zeros[1000]"}}},
        .device = "sim",
        .expectsMore = true};
}

FollowUp followUpOf(const std::string& body, const std::string& grid, const Findings& reported = {}) {
    Request request = requestFor(body, grid);
    request.goal = Request::Goal::Plan;
    Report run = Engine().handle(request).value();
    run.findings = reported;
    run.hasRun = true;
    run.device.device.ordinal = 0;
    Replayer replayer;
    return followUp(replayer, run, 0.3, {});
}

TEST(FollowUps, AScatteredOrderHasEveryBlockOnceAndTheEndsFirst) {
    EXPECT_TRUE(rc::check([] {
        sim::BlockOrder order{{0, *rc::gen::inRange<uint64_t>(1, 3000)}, *rc::gen::inRange<uint64_t>(1, 40)};
        order.scatter();
        std::vector<int> turns(order.blocks.end);
        for (uint64_t turn = 0; order.chunk(turn).end != 0; ++turn)
            for (uint64_t block = order.chunk(turn).begin; block < order.chunk(turn).end; ++block)
                ++turns.at(block);
        RC_ASSERT(std::ranges::count(turns, 1) == std::ssize(turns));
        RC_ASSERT(std::max(order.chunk(0).end, order.chunk(1).end) == order.blocks.end);
    }));
}

TEST(FollowUps, ASampleFindsAFaultInTheLastBlock) {
    const FollowUp result = followUpOf("if (i == gridDim.x * 256l - 1) v[1000] = 1;", "2000000000");
    ASSERT_EQ(result.findings.size(), 1);
    EXPECT_TRUE(result.findings[0].message.starts_with("Thread (255,0,0) of block (1999999999,0,0) wrote v[1000]"));
    EXPECT_LT(result.checkedBlocks, result.blocks);
}

TEST(FollowUps, ASampleOfBlocksThatDependOnOthersRaisesNoAlarm) {
    for (const char* body :
         {"if (threadIdx.x == 0) { __threadfence(); if (atomicAdd(v, 1) == gridDim.x - 1) v[1] = 1; }",
          "if (threadIdx.x == 0) { while (atomicAdd(v, 0) != blockIdx.x) {} atomicAdd(v, 1); }",
          "__shared__ int s[256]; s[threadIdx.x] = i; __syncthreads(); if (s[255 - threadIdx.x] == -1) atomicAdd(v, "
          "1);"}) {
        const FollowUp result = followUpOf(body, "2000000000");
        EXPECT_TRUE(result.findings.empty()) << result.findings[0].message;
        EXPECT_GT(result.checkedBlocks, 0);
    }
}

TEST(FollowUps, TheSimulatorsFindingReplacesTheVagueOne) {
    const FollowUp result = followUpOf(
        "v[i] = 1;", "4",
        {{.id = FindingId::OutOfBounds, .message = "The GPU reported: trouble.", .facts = {{"driver-status", "700"}}}});
    ASSERT_EQ(result.findings.size(), 1);
    EXPECT_EQ(result.findings[0].location.line, 2);
    EXPECT_EQ(result.findings[0].related.back().note, "The GPU reported: trouble.");
}

TEST(FollowUps, WhatTheSimulatorLacksIsNoFault) {
    const FollowUp result = followUpOf(R"(asm("mov.u32 %0, %%pm0;" : "=r"(v[0]));)", "1");
    EXPECT_TRUE(result.findings.empty());
    EXPECT_TRUE(result.account.starts_with("Not checked on the simulator: it lacks")) << result.account;
}
} // namespace
} // namespace wb
