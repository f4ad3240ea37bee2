// What the engine keeps between requests must never change a result.
#include "core/engine/Engine.h"
#include "tests/core/Scratch.h"

#include <gtest/gtest.h>

namespace wb {
namespace {
TEST(KeptWork, AChangedHeaderOrDataFileIsNeverServedFromBefore) {
    const Scratch scratch;
    const auto writeOld = [&](const char* name, const char* text) {
        std::filesystem::last_write_time(scratch.write(name, text),
                                         std::filesystem::file_time_type::clock::now() - std::chrono::hours(1));
    };
    Request request{.source = {scratch / "k.cu", "#include \"step.h\"\n__global__ void k(int* v) { *v += STEP; }"},
                    .launch = {"", "1", "1", "0", {{"v", "@v.csv"}}},
                    .dataFolder = scratch / "",
                    .device = "sim",
                    .expectsMore = true};
    Engine engine;
    const auto result = [&] { return int(engine.handle(request).value().buffers.at(0).value(0)); };
    writeOld("step.h", "#define STEP 1");
    writeOld("v.csv", "10");
    EXPECT_EQ(result(), 11);
    EXPECT_EQ(result(), 11);
    writeOld("step.h", "#define STEP 20");
    EXPECT_EQ(result(), 30);
    writeOld("v.csv", "500");
    EXPECT_EQ(result(), 520);
}

TEST(KeptWork, ACompilationBegunAheadGivesWhatAFreshOneDoes) {
    const auto outcomeOf = [](Engine& engine, const std::string& text, bool expectsMore) {
        const Report report = engine
                                  .handle({.source = {"/k.cu", text},
                                           .launch = {"", "1", "1", "0", {{"v", "zeros[1]"}}},
                                           .device = "sim",
                                           .expectsMore = expectsMore})
                                  .value();
        std::string outcome = report.output + (report.buffers.empty() ? "" : report.buffers[0].text(0));
        for (const Finding& finding : report.findings)
            outcome += fmt::format("\n{}:{}:{} {}", finding.location.file, finding.location.line,
                                   finding.location.column, finding.message);
        return outcome;
    };
    Engine warm;
    Engine fresh;
    for (const char* edit : {"*v = 7; }", "printf(\"%s %d\", __FILE__, __LINE__); }", "v[1] = 1; }", "int unused; }",
                             "*v = unknown; }", "*v = 1;", "} /* open", "}\n#if 1", "assert(*v); }", "*v = 2; } // \\",
                             "}\nstatic __device__ int idle() { return 1; }", "}\nstatic __device__ int spare;",
                             "}\nstatic inline __device__ int idle() { return 1; }", "}\nconstexpr int spare = 1;"}) {
        const std::string head = "__global__ void k(int* v) {\n";
        EXPECT_EQ(outcomeOf(warm, head + "*v = 5; }", true), "5");
        EXPECT_EQ(outcomeOf(warm, head + edit, true), outcomeOf(fresh, head + edit, false)) << edit;
    }
}

TEST(KeptWork, PrecompiledHeadersKeepLinesAndMacros) {
    Engine engine;
    const auto handle = [&](const std::string& head, const std::string& body) {
        const std::string text = head + "__global__ void k(int* v) { int i = threadIdx.x;\n" + body + "\n}";
        return engine
            .handle({.source = {"/k.cu", text},
                     .launch = {"", "1", "256", "0", {{"v", "zeros[1000]"}}},
                     .device = "sim",
                     .expectsMore = true})
            .value();
    };
    for (const int step : {3, 3, 4}) {
        const std::string head = fmt::format("#define STEP {}\n#include <cuda_fp16.h>\n", step);
        EXPECT_EQ(handle(head, "v[i] = __half2int_rn(__int2half_rn(STEP));").buffers.at(0).value(7), step);
        EXPECT_EQ(handle(head, "v[i] = unknown;").findings.at(0).location.line, 4);
        EXPECT_EQ(handle(head, "v[i + 900] = 1;").findings.at(0).location.line, 4);
    }
    EXPECT_EQ(handle("\n#include <cub/missing.cuh>\n", "v[i] = cub::LaneId();").findings.at(0).location.line, 2);
}
} // namespace
} // namespace wb
