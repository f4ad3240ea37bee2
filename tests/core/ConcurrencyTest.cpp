// Uses one engine from several threads, as the window does. ThreadSanitizer runs this.
#include "core/engine/Engine.h"
#include "core/insight/Replayer.h"

#include <gtest/gtest.h>

#include <thread>

namespace wb {
namespace {
Request fillingWith(int number, Request::Goal goal) {
    return {.goal = goal,
            .source = {"/k.cu",
                       fmt::format("__global__ void k(const int* in, int* out) {{\nout[threadIdx.x] = in[0] * {};\n}}",
                                   number)},
            .launch = {"", "1", "32", "0", {{"in", "ones[1]"}, {"out", "empty[32]"}}},
            .device = "sim",
            .expectsMore = true};
}

void runAndReplay(Engine& engine, int number) {
    const Report run = engine.handle(fillingWith(number, Request::Goal::Run)).value();
    ASSERT_EQ(run.buffers.size(), 2);
    EXPECT_EQ(run.buffers[1].value(31), number);
    EXPECT_EQ(Replayer().ask(run, {Inquiry::Kind::Writes, "out", 5}, 0, {})->answer.events.size(), 1);
    EXPECT_FALSE(engine.listing(run, ListingRequest::Language::Ptx, {})->text.empty());
}

void runAndStop(Engine& engine, int number) {
    const std::jthread stopped([&](const std::stop_token& stop) {
        std::ignore = engine.handle(fillingWith(-number, Request::Goal::Run), {stop});
    });
    std::this_thread::sleep_for(std::chrono::milliseconds(number % 10 * 7));
}

TEST(Concurrency, EachThreadGetsItsOwnResult) {
    Engine engine;
    std::vector<std::jthread> threads;
    const auto repeat = [&](int first, auto action) {
        threads.emplace_back([&engine, first, action] {
            for (int number = first; number < first + 10; ++number)
                action(engine, number);
        });
    };
    repeat(100, runAndReplay);
    repeat(200, runAndReplay);
    repeat(300, runAndStop);
    repeat(400, [](Engine& shared, int number) {
        EXPECT_TRUE(shared.handle(fillingWith(number, Request::Goal::Plan))->isOk());
        EXPECT_EQ(shared.survey().gpus.empty(), !shared.survey().problem.empty());
    });
}
} // namespace
} // namespace wb
