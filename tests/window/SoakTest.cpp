// Long use, with workers killed at random. WARPBENCH_SOAK_CYCLES sets how long.
#include "core/support/Memory.h"
#include "core/support/Text.h"
#include "tests/window/WindowTest.h"

#include <QTest>

#include <csignal>
#include <poll.h>
#include <random>
#include <sys/syscall.h>
#include <unistd.h>

namespace wb {
namespace {
namespace fs = std::filesystem;

class Soak : public WindowTest {
protected:
    // Whatever the window starts inherits this, even once it has lost its parent.
    void SetUp() override {
        fs::create_directory(scratch / "tmp");
        qputenv("TMPDIR", (scratch / "tmp").c_str());
    }
    void TearDown() override { qunsetenv("TMPDIR"); }

    std::vector<pid_t> offspring() const {
        std::vector<pid_t> found;
        for (const auto& entry : fs::directory_iterator("/proc"))
            if (const auto process = parseNumber<pid_t>(entry.path().filename().string());
                process && contains(readFile(entry.path() / "environ", 1 << 20).value_or(""),
                                    "TMPDIR=" + (scratch / "tmp").string()))
                found.push_back(*process);
        return found;
    }

    uint64_t residentMebibytes() const {
        uint64_t bytes = residentBytesOf(getpid());
        for (const pid_t process : offspring())
            bytes += residentBytesOf(process);
        return bytes >> 20;
    }

    // A worker that is still dying would rightly fail the next request.
    static void killAndWait(pid_t victim) {
        const Descriptor process(int(syscall(SYS_pidfd_open, victim, 0)));
        pollfd end{process.number(), POLLIN, 0};
        if (process && kill(victim, SIGKILL) == 0)
            poll(&end, 1, 10'000);
    }

    // Each version stores its own number, so a stale result shows.
    void edit(int number, const char* before = "", const char* after = "") {
        editor().replaceRange(0, editor().length(),
                              fmt::format("__global__ void fill(int* out, int n) {{\nint i = blockIdx.x * blockDim.x + "
                                          "threadIdx.x;\n{}\nif (i < n) out[i] = {};\n}}\n{}",
                                          before, number, after)
                                  .c_str());
    }

    void disturb(int cycle) {
        constexpr std::array troubles{"",
                                      "",
                                      "while (((volatile int*)out)[0] != -7) {}",
                                      "out[i + 400000000] = 1;",
                                      "unknown();",
                                      "out[0] += 1;"};
        const bool isProgram = m_random() % 10 == 0;
        edit(-cycle, troubles[m_random() % troubles.size()],
             isProgram ? fmt::format("int main() {{ return {} * 0; }}", cycle).c_str() : "");
        document().selectKernel(isProgram ? wholeProgram : "fill");
        press(Qt::Key_Return);
        press(Qt::Key(Qt::Key_5 + m_random() % 4));
        QTest::qWait(int(m_random() % 60));
        if (const std::vector<pid_t> victims = offspring(); !victims.empty() && m_random() % 3 == 0)
            killAndWait(victims[m_random() % victims.size()]);
        QTest::qWait(int(m_random() % 10));
        press(Qt::Key_F5, Qt::ShiftModifier);
    }

    std::mt19937 m_random{1};
};

TEST_F(Soak, EditsRunsStopsAndKillsLeaveNothingBehind) {
    const int cycles =
        qEnvironmentVariableIsSet("WARPBENCH_SOAK_CYCLES") ? qEnvironmentVariableIntValue("WARPBENCH_SOAK_CYCLES") : 40;
    open({scratch.write("fill.cu", "")});
    std::vector<uint64_t> mebibytes;
    std::vector<ptrdiff_t> descriptors;
    for (int cycle = 1; cycle <= cycles; ++cycle) {
        disturb(cycle);
        edit(cycle);
        document().selectKernel("fill");
        run();
        ASSERT_THAT(findingIds(), IsEmpty()) << "in cycle " << cycle << ": " << document().findings()[0].message;
        ASSERT_THAT(valuesOf("out"), testing::Each(cycle));
        view().select(m_random() % 100);
        mebibytes.push_back(residentMebibytes());
        descriptors.push_back(std::distance(fs::directory_iterator("/proc/self/fd"), {}));
    }
    const auto peakIn = [&](const auto& samples, int quarter) {
        return *std::max_element(samples.begin() + (quarter - 1) * cycles / 4, samples.begin() + quarter * cycles / 4);
    };
    for (const int quarter : {1, 2, 3, 4})
        fmt::print("Quarter {}: at most {} MiB in all processes, and {} descriptors\n", quarter,
                   peakIn(mebibytes, quarter), peakIn(descriptors, quarter));
    EXPECT_LT(peakIn(descriptors, 4), peakIn(descriptors, 2) + 20);
    if (cycles >= 1000) { // before that, caches are still filling
        EXPECT_LT(peakIn(mebibytes, 4), peakIn(mebibytes, 2) * 6 / 5);
    }
    window.reset();
    waitFor([&] { return offspring().empty(); });
    EXPECT_TRUE(fs::is_empty(scratch / "tmp")) << fs::directory_iterator(scratch / "tmp")->path();
}

TEST_F(Soak, TwoWindowsLeaveEachOtherAlone) {
    openCopy();
    MainWindow other(
        {scratch.write("other.cu", "__global__ void spin(volatile int* x) { while (*x != -7) {} }").c_str()});
    other.show();
    EXPECT_EQ(other.documents().count(), 1); // the first window's unsaved work is not its to restore
    other.controller().run();
    window->controller().run();
    waitUntilIdle();
    EXPECT_TRUE(other.controller().isRunning());
    other.close();
    window->controller().run();
    waitUntilIdle();
    EXPECT_THAT(valuesOf("out"), ElementsAre(0, 1, 2, 3, 4, 5));
}
} // namespace
} // namespace wb
