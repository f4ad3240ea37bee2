// Times what a person waits for in the window. It draws offscreen, on the processor.
#include "core/support/Process.h"
#include "core/support/Stopwatch.h"
#include "tests/window/WindowDriver.h"

#include <QApplication>
#include <QTimer>
#include <QWheelEvent>
#include <random>

namespace wb {
namespace {
void spinUntil(const std::function<bool()>& condition) {
    QTimer wake;
    wake.start(1);
    while (!condition())
        QApplication::processEvents(QEventLoop::WaitForMoreEvents);
}

void measure(const char* what, int rounds, const std::function<void(int)>& action, int pauseMs = 0) {
    std::vector<double> times;
    for (int round = 0; round < rounds; ++round) {
        if (pauseMs > 0)
            QTest::qWait(pauseMs);
        const Stopwatch stopwatch;
        action(round);
        times.push_back(stopwatch.milliseconds());
    }
    std::ranges::sort(times);
    fmt::print("{:<58} median {:8.1f} ms, worst {:8.1f} ms\n", what, times[times.size() / 2], times.back());
}

void runAndPaint(WindowDriver& driver) {
    driver.press(Qt::Key_Return);
    spinUntil([&] { return !driver.window->controller().isRunning(); });
    QApplication::processEvents();
    if (driver.document().isRunStale() || hasErrors(driver.document().findings()))
        throw std::runtime_error("The benchmark's code did not run.");
}

// No cache has seen these sources: each has a number of its own, in the device half and in the host half.
std::string freshProgram() {
    static std::random_device random;
    return fmt::format(R"(#include <cstdio>
#include <vector>
__global__ void add(int* v, int n) {{ int i = blockIdx.x * 256 + threadIdx.x; if (i < n) v[i] += {0}; }}
int main() {{
    std::vector<int> host(1000, {0});
    int* v;
    cudaMalloc(&v, 4000);
    cudaMemcpy(v, host.data(), 4000, cudaMemcpyHostToDevice);
    add<<<4, 256>>>(v, 1000);
    cudaMemcpy(host.data(), v, 4000, cudaMemcpyDeviceToHost);
    printf("%d\n", host[7]);
}})",
                       random() % 1000000);
}

void programs(WindowDriver& driver) {
    driver.paste(freshProgram().c_str());
    runAndPaint(driver);
    QTest::qWait(4000); // the first program has the standard headers precompiled in the background
    constexpr int rounds = 7;
    constexpr int pauseMs = 1500; // a person takes longer than this over an edit
    const auto editAndRun = [&](int) {
        driver.paste(freshProgram().c_str());
        runAndPaint(driver);
    };
    measure("Program, edit to output", rounds, editAndRun, pauseMs);

    const DeviceChoice device = driver.document().latestRun()->device;
    driver.window.reset(); // its workers would keep the driver awake for the others
    const auto tool = [&](const std::vector<std::string>& command) {
        if (const auto done = runProcess(command); !done || !done->succeeded)
            throw std::runtime_error(command[0] + " failed: " + (done ? done->output : done.error().message));
    };
    const auto file = [&] { return driver.scratch.write("p.cu", freshProgram()); };
    const std::string architecture = "-arch=" + device.architecture;
    const Path built = driver.scratch / "p";
    measure("Program, cold warpbench run", rounds, [&](int) { tool({programFolder() / "warpbench", "run", file()}); });
    measure("Peer: nvcc's compile alone", rounds, [&](int) { tool({"nvcc", architecture, file(), "-o", built}); });
    if (device.device.isGpu())
        measure("Peer: nvcc, then its program", rounds, [&](int) {
            tool({"nvcc", architecture, file(), "-o", built});
            tool({built});
        });
}

void editing(WindowDriver& driver) {
    const auto kernel = [](int number, const char* end) {
        return QString("__global__ void k(float* out, int n) {\nint i = blockIdx.x * blockDim.x + threadIdx.x;\n"
                       "if (i < n) out[i] = sinf(i * %1)%2\n}\n")
            .arg(number)
            .arg(end);
    };
    measure("Kernel, edit to picture", 15, [&](int round) {
        driver.paste(kernel(round + 2, ";"));
        runAndPaint(driver);
    });
    measure("Last keystroke to error, with the pause", 15, [&](int round) {
        driver.paste(kernel(round, ""));
        spinUntil([&] { return driver.document().areFindingsCurrent(); });
    });
    QString text;
    for (int line = 0; line < 10'000; ++line)
        text += QString("__device__ float f%1(float x) { return x * %1; } // a comment\n").arg(line);
    driver.paste(text);
    driver.editor().setCursorPosition(5000, 60);
    driver.waitUntilIdle();
    measure("Keystroke in 10,000 lines, painted", 100, [&](int) {
        driver.press(Qt::Key_A, {});
        QApplication::processEvents();
    });
}

void largeBuffer(WindowDriver& driver) {
    driver.paste(
        "__global__ void k(float* out) { int i = blockIdx.x * 256 + threadIdx.x; out[i] = i % 8192 ^ i / 8192; }");
    driver.waitUntilIdle();
    driver.setField("Grid", "8192*32");
    driver.setField("Block", "256");
    driver.setField("out", "empty[8192,8192]");

    double longestStall = 0;
    Stopwatch sinceBeat;
    QTimer heart;
    QObject::connect(&heart, &QTimer::timeout,
                     [&] { longestStall = std::max(longestStall, std::exchange(sinceBeat, {}).milliseconds()); });
    heart.start(1);
    driver.press(Qt::Key_Return);
    spinUntil([&] { return !driver.window->controller().isRunning(); });
    auto& image = driver.find<QWidget>("Image");
    if (!image.isVisible() || driver.view().original().count() != 1 << 26)
        throw std::runtime_error("The large buffer is not on show.");
    measure("64 Mi elements, result to first picture", 1, [&](int) { image.repaint(); });
    measure("64 Mi elements, then to exact statistics", 1, [&](int) { driver.waitUntilIdle(); });
    fmt::print("{:<58} {:15.1f} ms\n", "64 Mi elements, longest stall of the window", longestStall);
    measure("64 Mi elements, a frame of zooming", 80, [&](int round) {
        QWheelEvent wheel({90, 90}, {}, {}, {0, round < 40 ? 120 : -120}, {}, {}, Qt::NoScrollPhase, false);
        QApplication::sendEvent(&image, &wheel);
        image.repaint();
        QApplication::processEvents();
    });
    driver.photograph("large");
}
} // namespace
} // namespace wb

int main() try {
    wb::WindowDriver driver;
    driver.open();
    driver.window->resize(1920, 1080);
    fmt::print("On: {}\n", driver.document().latestRun()->device.title());
    wb::editing(driver);
    wb::largeBuffer(driver);
    wb::programs(driver);
} catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
}
