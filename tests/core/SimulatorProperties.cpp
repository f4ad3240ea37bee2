#include "core/engine/Engine.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

namespace wb {
namespace {
Report simulate(const std::string& body, int blocks, int threads, int elements, int parameter) {
    static Engine engine;
    return engine
        .handle({.source = {"/k.cu", "__global__ void k(int* out, int p) { int i = blockIdx.x * blockDim.x + "
                                     "threadIdx.x;" +
                                         body + "}"},
                 .launch = {"k",
                            std::to_string(blocks),
                            std::to_string(threads),
                            "0",
                            {{"out", fmt::format("zeros[{}]", elements)}, {"p", std::to_string(parameter)}}},
                 .device = "sim"})
        .value();
}

int upTo(int most) {
    return *rc::gen::inRange(1, most + 1);
}

bool finds(const Report& report, FindingId id) {
    return std::ranges::count(report.findings, id, &Finding::id) > 0;
}

RC_GTEST_PROP(Simulator, DivergentLoopsMatchTheHost, ()) {
    const int blocks = upTo(5);
    const int threads = upTo(200);
    const int start = upTo(1000);
    const Report report = simulate("for (int n = i + p; n != 1; ++out[i]) n = n % 2 ? 3 * n + 1 : n / 2;", blocks,
                                   threads, blocks * threads, start);
    for (int thread = 0; thread < blocks * threads; ++thread) {
        int steps = 0;
        for (int value = thread + start; value != 1; ++steps)
            value = value % 2 != 0 ? 3 * value + 1 : value / 2;
        RC_ASSERT(int(report.buffers.at(0).value(thread)) == steps);
    }
}

RC_GTEST_PROP(Simulator, BoundsAreExact, ()) {
    const int threads = upTo(300);
    const int stride = upTo(4);
    const int needed = (2 * threads - 1) * stride + 1;
    const int elements = needed + *rc::gen::element(-1, 0, 1);
    RC_ASSERT(finds(simulate("out[i * p] = 1;", 2, threads, elements, stride), FindingId::OutOfBounds) ==
              (elements < needed));
}

RC_GTEST_PROP(Simulator, FindsARaceExactlyWhenTwoThreadsShareAnElement, ()) {
    const int blocks = upTo(4);
    const int threads = upTo(100);
    const int elements = std::max(1, blocks * threads + *rc::gen::element(-40, -1, 0, 1));
    RC_ASSERT(finds(simulate("out[i % p] = i + 1;", blocks, threads, elements, elements), FindingId::Race) ==
              (elements < blocks * threads));
}
RC_GTEST_PROP(Simulator, FindsRacesBetweenWholeWarps, ()) {
    const int shift = *rc::gen::element(0, 0, 1, 8, 32, 64, 128);
    const auto body = *rc::gen::element<std::string>(
        "out[i] = out[(i + p) % 128] + i + 1;", "out[i] = i + 1; *(volatile int*)(out + (i + p) % 128) = -i;",
        "out[i] = i + 1; out[128 + i] = out[(i + p) % 128];", "out[i & ~(p % 128)] = i + 1;");
    RC_ASSERT(finds(simulate(body, 2, 64, 256, shift), FindingId::Race) == (shift % 128 != 0));
}

TEST(Simulator, NamesBothThreadsOfARaceLongAfterTheFirstAccess) {
    const std::string body = "char* y = (char*)out; if (i % 2 == 0) y[i] = y[i + 1] + y[i + 3];"
                             "if (i == (2 << 20) - 1) y[p] = 9;";
    const auto raceAt = [&](int byte) {
        const Report report = simulate(body, 8192, 256, (2 << 18) + 2, byte);
        return report.findings.empty() ? std::string() : report.findings[0].message;
    };
    EXPECT_EQ(raceAt((2 << 20) + 4), "");
    for (const int byte : {0, 16382, 16384, 700'001, 1'000'002}) {
        const int thread = byte / 2 * 2 - (byte % 2) * 2; // an odd byte's first reader is three to its left
        EXPECT_NE(raceAt(byte).find(fmt::format("thread ({},0,0) of block ({},0,0)", thread % 256, thread / 256)),
                  std::string::npos)
            << raceAt(byte);
    }
}
} // namespace
} // namespace wb
