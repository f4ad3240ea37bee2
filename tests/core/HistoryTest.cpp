#include "core/engine/Engine.h"
#include "core/insight/Events.h"
#include "core/insight/Profile.h"
#include "core/launch/LaunchFile.h"

#include <gtest/gtest.h>

#include <random>

namespace wb {
namespace {
Report runOf(Engine& engine, const Source& source, const LaunchSpec& launch) {
    return engine.handle({.source = source, .launch = launch, .device = "sim", .expectsMore = true}).value();
}

std::vector<Event> eventsOf(Replayer& replayer, const Report& run, const Inquiry& inquiry) {
    return replayer.ask(run, inquiry, 0, {}).value().answer.events;
}

// The three ways of asking must tell one story, and end with the value that the run gave.
void expectOneStory(Replayer& replayer, const Report& run, const Buffer& buffer, uint64_t element) {
    const std::vector<Event> writes = eventsOf(replayer, run, {Inquiry::Kind::Writes, buffer.name, element});
    const Buffer counts = replayer.ask(run, {Inquiry::Kind::WriteCounts, buffer.name}, 0, {})->answer.map.value();
    EXPECT_EQ(std::min(uint64_t(counts.value(element)), limits::listedWrites), writes.size());
    if (writes.empty() || writes.back().kind == Event::Kind::Atomic)
        return;
    EXPECT_EQ(writes.back().bytes, buffer.bytes.view().substr(writes.back().offset, writes.back().bytes.size()));
    std::vector<std::string> steps;
    for (const Event& step : eventsOf(replayer, run, {.kind = Inquiry::Kind::Path, .thread = writes.back().thread})) {
        steps.push_back(describe(step, run));
        EXPECT_EQ(sharedArraysAt(step, run).size(), step.sharedArrays.size());
    }
    EXPECT_GT(std::ranges::count(steps, describe(writes.back(), run)), 0) << describe(writes.back(), run);
}

TEST(History, AgreesWithEveryExample) {
    Engine engine;
    Replayer replayer;
    std::mt19937 random(1);
    int examined = 0;
    for (const auto& file : std::filesystem::recursive_directory_iterator(resourceFolder() / "kernels/")) {
        if (file.path().extension() != ".cu")
            continue;
        SCOPED_TRACE(file.path());
        const Report run = runOf(engine, {file.path(), readFile(file, limits::sourceBytes).value()},
                                 readLaunchFile(launchPathFor(file))->selected);
        for (const Buffer& buffer : run.isOk() ? run.buffers : std::vector<Buffer>()) {
            expectOneStory(replayer, run, buffer, random() % buffer.count());
            ++examined;
        }
    }
    EXPECT_GT(examined, 20);
}

TEST(History, NamesFieldsVectorsAndParts) {
    Engine engine;
    Replayer replayer;
    const Report run = runOf(engine,
                             {"/k.cu", "struct P { float x; int id; }; __constant__ float gain[2] = {3, 4};\n"
                                       "__global__ void k(P* p, float* v, int n) {\np[1].id = -7;\n"
                                       "((float2*)v)[1] = {gain[n], 2};\n((volatile char*)v)[1] = 9;\n}"},
                             {"", "1", "1", "0", {{"p", "zeros[2]"}, {"v", "zeros[2, 2]"}, {"n", "1"}}});
    std::vector<std::string> accesses;
    for (const Event& step : eventsOf(replayer, run, {Inquiry::Kind::Path}))
        if (step.kind != Event::Kind::Line)
            accesses.push_back(describe(step, run));
    EXPECT_EQ(accesses, (std::vector<std::string>{"wrote p[1].id = -7", "read gain[1] = 4", "wrote v[1, 0] on = (4, 2)",
                                                  "wrote v[0, 0], from its byte 1, = 0x9"}));
    EXPECT_EQ(describeValue(eventsOf(replayer, run, {Inquiry::Kind::Writes, "v", 3}).at(0), run), "2");
}

TEST(History, ASampledProfileIsScaledToTheLaunch) {
    Engine engine;
    Replayer replayer;
    Report run = runOf(engine, {"/k.cu", "__global__ void k(float* v) { v[threadIdx.x] = 1; }"},
                       {"", "1", "32", "0", {{"v", "zeros[32]"}}});
    run.launch.geometry.grid.x = 2'000'000'000;
    const Profile profile = profileOf(replayer, run, 0.1, {}).value();
    EXPECT_TRUE(profile.isEstimate);
    EXPECT_NEAR(double(profile.lines.at(0).sectors), 8e9, 8e7);
}
} // namespace
} // namespace wb
