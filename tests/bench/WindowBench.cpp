// Times what a person waits for in the window. It draws offscreen, on the processor.
#include "core/support/Process.h"
#include "core/support/Stopwatch.h"
#include "core/support/Text.h"
#include "tests/window/WindowDriver.h"

#include <QApplication>
#include <QProcess>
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

void report(const std::string& what, double medianMs, double worstMs) {
    fmt::print("{:<58} median {:8.1f} ms, worst {:8.1f} ms\n", what, medianMs, worstMs);
    std::fflush(stdout);
}

void report(const std::string& what, std::vector<double> times) {
    std::ranges::sort(times);
    report(what, times[times.size() / 2], times.back());
}

double millisecondsOf(const std::function<void()>& action) {
    const Stopwatch stopwatch;
    action();
    return stopwatch.milliseconds();
}

void measure(const std::string& what, int rounds, const std::function<void(int)>& action,
             const std::function<void()>& untimed = {}) {
    std::vector<double> times;
    for (int round = 0; round < rounds; ++round) {
        if (untimed)
            untimed();
        times.push_back(millisecondsOf([&] { action(round); }));
    }
    report(what, times);
}

std::string outputOf(const std::vector<std::string>& command) {
    const auto done = runProcess(command);
    if (!done || !done->succeeded)
        throw std::runtime_error(command[0] + " failed: " + (done ? done->output : done.error().message));
    return done->output;
}

QStringList lastWordsOf(const std::vector<std::string>& command) {
    return QString::fromStdString(outputOf(command)).trimmed().section('\n', -1).split(' ');
}

uint32_t unseenNumber() {
    static std::random_device random;
    return random() % 1000000;
}

void runAndPaint(WindowDriver& driver) {
    driver.press(Qt::Key_Return);
    spinUntil([&] { return !driver.window->controller().isRunning(); });
    QApplication::processEvents();
    for (const Finding& finding : driver.document().findings())
        if (finding.severity == Severity::Error)
            throw std::runtime_error("The benchmark's code failed: " + finding.message);
    if (driver.document().isRunStale())
        throw std::runtime_error("The benchmark's code did not run.");
}

// No cache has seen these sources: each has a number of its own, in the device half and in the host half.
std::string freshProgram() {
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
                       unseenNumber());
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
    measure("Program, edit to output", rounds, editAndRun, [] { QTest::qWait(pauseMs); });

    const DeviceChoice device = driver.document().latestRun()->device;
    driver.window.reset(); // its workers would keep the driver awake for the others

    const auto file = [&] { return driver.scratch.write("p.cu", freshProgram()); };
    const std::string architecture = "-arch=" + device.architecture;
    const Path built = driver.scratch / "p";
    measure("Program, cold warpbench run", rounds, [&](int) {
        outputOf({programFolder() / "warpbench", "run", file()});
    });
    measure("Peer: nvcc's compile alone", rounds, [&](int) { outputOf({"nvcc", architecture, file(), "-o", built}); });
    if (device.device.isGpu())
        measure("Peer: nvcc, then its program", rounds, [&](int) {
            outputOf({"nvcc", architecture, file(), "-o", built});
            outputOf({built});
        });
}

// Each source is new to every cache. It turns a picture of 4 MB into another.
class CupyPeer {
public:
    CupyPeer() {
        m_process.setProcessChannelMode(QProcess::ForwardedErrorChannel);
        m_process.start((programFolder() / "../tests/bench/cupy-peer").c_str(), {});
    }
    CupyPeer(const CupyPeer&) = delete;
    CupyPeer& operator=(const CupyPeer&) = delete;
    ~CupyPeer() {
        m_process.closeWriteChannel();
        m_process.waitForFinished();
    }

    double millisecondsFor(const std::string& source) {
        m_process.write(QByteArray::fromStdString(source).toHex() + '\n');
        while (!m_process.canReadLine())
            if (!m_process.waitForReadyRead(60'000))
                throw std::runtime_error("CuPy gave no answer: " + m_process.errorString().toStdString());
        return m_process.readLine().toDouble();
    }

private:
    QProcess m_process;
};

// Each kernel is new to every cache, and all of its launch is guessed.
void pasting(WindowDriver& driver) {
    const std::vector<std::pair<const char*, const char*>> kernels{
        {"an elementwise kernel",
         "__global__ void k(const float* in, float* out, int n) {\n"
         "int i = blockIdx.x * blockDim.x + threadIdx.x;\nif (i < n) out[i] = in[i] * NUMBER;\n}"},
        {"a matrix product",
         "__global__ void k(const float* A, const float* B, float* C, int M, int N, int K) {\n"
         "int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;\n"
         "if (x >= N || y >= M) return;\nfloat sum = NUMBER;\n"
         "for (int j = 0; j < K; ++j) sum += A[y * K + j] * B[j * N + x];\nC[y * N + x] = sum;\n}"}};
    for (const auto& [name, text] : kernels)
        measure(
            fmt::format("Paste to picture, all guessed: {}", name), 15,
            [&, text = text](int) {
                driver.paste(replaced(text, "NUMBER", std::to_string(unseenNumber())).c_str());
                runAndPaint(driver);
            },
            [&] { driver.waitUntilIdle(); });
}

void editLoop(WindowDriver& driver, const std::string& library, int rounds, const std::string& head,
              const std::string& statements) {
    const auto fresh = [&] {
        return fmt::format("{}extern \"C\" __global__ void k(const float* in, float* out, int width, int height) {{\n"
                           "int i = blockIdx.x * blockDim.x + threadIdx.x;\nfloat x = i < width * height ? in[i] * {} "
                           ": 0;\n{}\nif (i < width * height) out[i] = x;\n}}\n",
                           head, unseenNumber(), statements);
    };
    const auto edit = [&] { driver.editor().replaceRange(0, driver.editor().length(), fresh().c_str()); };
    const auto rest = [&] {
        driver.waitUntilIdle();
        QTest::qWait(100);
    };
    driver.paste(fresh().c_str());
    driver.waitUntilIdle();
    for (const auto& [field, text] : {std::pair("width", "1024"),
                                      {"height", "1024"},
                                      {"in", "rings[height, width]"},
                                      {"out", "empty[height, width]"},
                                      {"Block", "256"},
                                      {"Grid", "width*height/256"}})
        driver.setField(field, text);
    driver.run();
    std::optional<CupyPeer> peer;
    if (driver.document().latestRun()->device.device.isGpu())
        peer.emplace().millisecondsFor(fresh()); // its first round loads the compiler
    // The three take turns, so that a busy moment of the machine falls on all alike.
    std::vector<double> afterPause;
    std::vector<double> atOnce;
    std::vector<double> theirs;
    for (int round = 0; round < rounds; ++round) {
        edit();
        rest();
        afterPause.push_back(millisecondsOf([&] { runAndPaint(driver); }));
        rest();
        edit();
        QApplication::processEvents();
        atOnce.push_back(millisecondsOf([&] { runAndPaint(driver); }));
        rest();
        if (peer)
            theirs.push_back(peer->millisecondsFor(fresh()));
    }
    report(library + ": Run key to picture, after a pause", afterPause);
    report(library + ": Run key to picture, no head start", atOnce);
    if (peer)
        report("Peer: CuPy, new source to host", theirs);
}

void plainEditLoop(WindowDriver& driver) {
    editLoop(driver, "Plain", 31, "", "x = sqrtf(x);");
}

void libraryEditLoops(WindowDriver& driver) {
    editLoop(
        driver, "CUB", 9, "#include <cub/block/block_scan.cuh>\n",
        "using Scan = cub::BlockScan<float, 256>; __shared__ Scan::TempStorage room; Scan(room).InclusiveSum(x, x);");
    editLoop(driver, "Cooperative groups", 9, "#include <cooperative_groups.h>\n",
             "x += cooperative_groups::tiled_partition<32>(cooperative_groups::this_thread_block()).shfl_xor(x, 1);");
}

void editing(WindowDriver& driver) {
    const auto kernel = [](int number, const char* end) {
        return QString("__global__ void k(float* out, int n) {\nint i = blockIdx.x * blockDim.x + threadIdx.x;\n"
                       "if (i < n) out[i] = sinf(i * %1)%2\n}\n")
            .arg(number)
            .arg(end);
    };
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

// Each of these replays the launch on the simulator.
void insights(WindowDriver& driver) {
    driver.paste(
        "__global__ void shift(const float* in, float* out, int n) {\nint i = blockIdx.x * blockDim.x + threadIdx.x;\n"
        "if (i < n) out[i] = in[i] + in[(i + 5) % n];\n}\n");
    const auto rowsOf = [&](const char* list) { return driver.find<QAbstractItemView>(list).model()->rowCount(); };
    for (const int elements : {5000, 20'000'000}) {
        const std::string size = groupedDigits(uint64_t(elements)) + " elements: ";
        driver.setField("n", QString::number(elements));
        runAndPaint(driver);
        driver.waitUntilIdle();
        measure(size + "click to writer and path", 5, [&](int round) {
            driver.view().select(uint64_t(round) * 999);
            spinUntil([&] { return rowsOf("Path") > 0; });
        });
        measure(size + "overlay", 3, [&](int round) {
            driver.find<QComboBox>("Colour by").setCurrentIndex(round + 1);
            spinUntil([&] { return driver.view().hasOverlay(); });
        });
        driver.find<QComboBox>("Colour by").setCurrentIndex(0);
        measure(size + "costs", 1, [&](int) {
            driver.press(Qt::Key_6);
            spinUntil([&] { return rowsOf("Costs") > 0; });
        });
        driver.press(Qt::Key_5);
    }
}

int64_t nowInMicroseconds() {
    return std::chrono::duration_cast<std::chrono::microseconds>(std::chrono::steady_clock::now().time_since_epoch())
        .count();
}

// In a process of its own, so that loading the libraries counts. It prints when the window and the picture were there.
int startAfresh(int count, char** arguments) {
    const QApplication application(count, arguments);
    MainWindow window;
    window.show();
    QApplication::processEvents();
    const int64_t shown = nowInMicroseconds();
    spinUntil([&] { return !window.inspector().state().isEmpty(); });
    QApplication::processEvents();
    fmt::print("\n{} {}", shown, nowInMicroseconds());
    return 0;
}

void starting(WindowDriver& driver) {
    driver.window.reset(); // its workers would keep the driver awake
    std::array<std::vector<double>, 2> times;
    for (int round = 0; round < 7; ++round) {
        const std::string home = driver.scratch / std::to_string(round);
        const int64_t start = nowInMicroseconds();
        const QStringList moments = lastWordsOf({"env", "XDG_CONFIG_HOME=" + home, "XDG_DATA_HOME=" + home,
                                                 programFolder() / "warpbench-bench-window", "afresh"});
        for (size_t index = 0; index < times.size(); ++index)
            times[index].push_back(double(moments.at(qsizetype(index)).toLongLong() - start) / 1000);
    }
    report("First start, to the window", times[0]);
    report("First start, to the first picture", times[1]);
    measure("A small warpbench run on the simulator", 11, [](int) {
        outputOf({programFolder() / "warpbench", "run", resourceFolder() / "kernels/01_Basics/01_vector_add.cu",
                  "--device", "sim"});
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

// An argument picks one part.
int main(int count, char** arguments) try {
    if (count > 1 && std::string_view(arguments[1]) == "afresh")
        return wb::startAfresh(count, arguments);
    wb::WindowDriver driver;
    driver.open();
    driver.window->resize(1920, 1080);
    fmt::print("On: {}\n", driver.document().latestRun()->device.title());
    for (const auto& [name, part] : {std::pair(std::string_view("loop"), &wb::plainEditLoop),
                                     {"libraries", &wb::libraryEditLoops},
                                     {"pasting", &wb::pasting},
                                     {"editing", &wb::editing},
                                     {"insights", &wb::insights},
                                     {"large", &wb::largeBuffer},
                                     {"programs", &wb::programs},
                                     {"start", &wb::starting}})
        if (count < 2 || name == arguments[1]) {
            if (driver.window) // a new tab, without the fields that the last part has set
                driver.press(Qt::Key_N);
            part(driver);
        }
} catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
}
