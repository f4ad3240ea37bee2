#include "tests/window/WindowTest.h"

#include <QMessageBox>
#include <QPlainTextEdit>
#include <QSettings>
#include <QTimer>
#include <csignal>
#include <fstream>
#include <sys/wait.h>

namespace wb {
namespace {
using Editing = WindowTest;

constexpr const char* endlessKernel = "__global__ void spin(volatile int* flag) { while (*flag != 12345) {} }";

void killWorkers() {
    for (const auto& process : std::filesystem::directory_iterator("/proc")) {
        std::ifstream status(process.path() / "stat");
        pid_t id = 0;
        pid_t parent = 0;
        std::string skipped;
        if (status >> id >> skipped >> skipped >> parent && parent == getpid()) {
            kill(id, SIGKILL);
            siginfo_t death{};
            waitid(P_PID, id_t(id), &death, WEXITED | WNOWAIT); // or an idle one may die in the middle of the next run
        }
    }
}

TEST_F(Editing, AnErrorAppearsWhileTypingAndOneKeyFixesIt) {
    openCopy();
    const QString broken = QString(copyKernel).remove(';');
    paste(broken);
    waitUntilIdle();
    ASSERT_EQ(document().findings().size(), 1U);
    EXPECT_TRUE(editor().annotation(1).contains("semicolon"));
    press(Qt::Key_Period);
    EXPECT_EQ(editor().text(), copyKernel);
    press(Qt::Key_Z);
    EXPECT_EQ(editor().text(), broken);
}

TEST_F(Editing, OneUndoTakesBackARepair) {
    openCopy();
    const QString damaged = "__global__ void k() { printf(“hi”); }";
    paste(damaged);
    EXPECT_EQ(editor().text(), "__global__ void k() { printf(\"hi\"); }");
    press(Qt::Key_Z);
    EXPECT_EQ(editor().text(), damaged);
}

TEST_F(Editing, LiveModeKeepsTheLastGoodResult) {
    QSettings().setValue("live", true);
    openCopy();
    paste(QString(copyKernel).replace("= in", "= 2 * in"));
    waitUntilIdle();
    EXPECT_FALSE(document().isRunStale());
    paste(QString(copyKernel).replace("= in", "= * * in"));
    waitUntilIdle();
    EXPECT_TRUE(document().isRunStale());
    EXPECT_EQ(view().textOf(5), "10");
}

TEST_F(Editing, AnEndlessKernelEndsByStopOrByItsWorkersDeath) {
    for (const bool kills : {false, true}) {
        openCopy();
        paste(endlessKernel);
        waitUntilIdle();
        press(Qt::Key_Return);
        QTest::qWait(2500); // past the trial that guesses the launch
        ASSERT_TRUE(window->controller().isRunning());
        kills ? killWorkers() : window->controller().stop();
        waitUntilIdle();
        EXPECT_THAT(findingIds(), Contains("worker-died").Times(int(kills)));
        paste(copyKernel);
        run();
        ASSERT_THAT(findingIds(), IsEmpty()) << kills;
        EXPECT_FALSE(valuesOf("out").empty());
        EXPECT_FALSE(document().isRunStale());
    }
}

TEST_F(Editing, AProgramWaitsForRunAndTakesTypedInput) {
    QSettings().setValue("live", true);
    openCopy();
    paste("#include <cstdio>\nint main() { fclose(fopen(\"ran\", \"w\")); int n; puts(\"n?\"); scanf(\"%d\", &n); "
          "printf(\"twice %d\", 2 * n); }");
    waitUntilIdle();
    EXPECT_FALSE(std::filesystem::exists(scratch / "ran"));
    press(Qt::Key_Return);
    waitFor([&] { return find<QPlainTextEdit>("Output").toPlainText().contains("n?"); });
    QTest::keyClicks(&find<QLineEdit>("Input"), "21");
    QTest::keyClick(&find<QLineEdit>("Input"), Qt::Key_Return);
    waitUntilIdle();
    EXPECT_TRUE(find<QPlainTextEdit>("Output").toPlainText().contains("twice 42"));
    EXPECT_TRUE(std::filesystem::exists(scratch / "ran"));
}

TEST_F(Editing, SavingKeepsLineEndingsAndOtherEncodings) {
    for (const std::string bytes : {"// caf\xe9\r\nint a;\r\n", "\xef\xbb\xbf// caf\xc3\xa9\nint a;\n"}) {
        const Path file = scratch.write(fmt::format("{}.cu", bytes.size()), bytes);
        open({file.c_str()});
        EXPECT_TRUE(editor().text().contains("café"));
        editor().append("int b;");
        press(Qt::Key_S);
        EXPECT_EQ(readFile(file, 100).value(), bytes + "int b;");
    }
}

TEST_F(Editing, EachSaveWritesTheSourceAndItsLaunch) {
    openCopy();
    for (const char* block : {"5", "4"}) {
        editor().append(QString("// ") + block);
        setField("Block", block);
        press(Qt::Key_S);
        EXPECT_FALSE(document().isModified());
        EXPECT_TRUE(readFile(scratch / "copy.cu", 1000).value().ends_with(block));
        EXPECT_EQ(readLaunchFile(scratch / "copy.launch.json").value().selected.block, block);
    }
}

TEST_F(Editing, UnsavedWorkIsOnDiskWithoutAClose) {
    openCopy();
    editor().append("// unsaved");
    std::string session;
    waitFor([&] {
        for (const auto& file : std::filesystem::directory_iterator(userDataFolder() / "sessions"))
            session = file.path().extension() == ".json" ? readFile(file, 1 << 20).value_or("") : session;
        return session.find("// unsaved") != std::string::npos;
    });
    window.reset();
    std::filesystem::remove_all(userDataFolder() / "sessions");
    std::filesystem::create_directory(userDataFolder() / "sessions");
    scratch.write("data/warpbench/sessions/crashed.json", session);
    open();
    EXPECT_TRUE(editor().text().endsWith("// unsaved"));
    EXPECT_EQ(document().launch().block, "6");
}

TEST_F(Editing, AFileThatChangedWhileItsUnsavedTextWasKeptIsPointedOut) {
    openCopy();
    editor().append("// unsaved");
    for (const bool changes : {false, true}) {
        window->close();
        window.reset();
        if (changes)
            scratch.write("copy.cu", "// theirs");
        open();
        EXPECT_TRUE(editor().text().endsWith("// unsaved"));
        ASSERT_EQ(window->findChild<QLabel*>("Notice")->text().contains("Another program has changed"), changes);
    }
    find<QPushButton>("Notice action").click();
    EXPECT_EQ(editor().text(), "// theirs");
}

// Answers the next question, and tells whether one was asked.
bool saveAndAnswer(WindowDriver& driver, QMessageBox::StandardButton answer) {
    bool wasAsked = false;
    QTimer watcher;
    QObject::connect(&watcher, &QTimer::timeout, [&] {
        if (auto* question = qobject_cast<QMessageBox*>(QApplication::activeModalWidget())) {
            wasAsked = true;
            question->button(answer)->click();
        }
    });
    watcher.start(5);
    driver.window->documents().save(&driver.document());
    return wasAsked;
}

TEST_F(Editing, AConflictOutlastsARestartAndSavingAsksFirst) {
    openCopy();
    editor().append("// unsaved");
    QTest::qWait(10);
    const Path file = scratch.write("copy.cu", "// theirs");
    waitFor([&] { return find<QLabel>("Notice").text().contains("copy.cu"); });
    window->close();
    window.reset();
    open();
    EXPECT_TRUE(saveAndAnswer(*this, QMessageBox::Cancel));
    EXPECT_EQ(readFile(file, 100).value(), "// theirs");
    EXPECT_TRUE(saveAndAnswer(*this, QMessageBox::Save));
    EXPECT_TRUE(readFile(file, 1 << 20).value().ends_with("// unsaved"));
    EXPECT_FALSE(saveAndAnswer(*this, QMessageBox::Cancel));
}

TEST_F(Editing, OutsideEditsToALaunchFileAreLoadedOrAskedAbout) {
    const auto writeLaunch = [&](const char* grid) {
        QTest::qWait(10);
        return scratch.write("a.launch.json",
                             fmt::format(R"({{"version": 1, "launches": {{"k": {{"grid": "{}"}}}}}})", grid));
    };
    writeLaunch("2");
    open({scratch.write("a.cu", "__global__ void k() {}")});
    writeLaunch("3");
    waitFor([&] { return document().launch().grid == "3"; });
    setField("Block", "64");
    const Path launch = writeLaunch("4");
    EXPECT_TRUE(saveAndAnswer(*this, QMessageBox::Cancel));
    EXPECT_EQ(readLaunchFile(launch).value().selected.grid, "4");
}

TEST_F(Editing, SaveAsReplacesTheTargetsLaunch) {
    const Path launch = scratch.write("b.launch.json", R"({"version": 1, "launches": {"k": {"grid": "9"}}})");
    open({scratch.write("a.cu", "__global__ void k() {}")});
    ASSERT_TRUE(document().saveAs(scratch.write("b.cu", "old")));
    EXPECT_TRUE(readLaunchFile(launch).value().isBlank());
}

TEST_F(Editing, ANameThatIsNotUtf8OpensAndKeepsItsHardLink) {
    const Path file = scratch.write("caf\xe9.cu", "__global__ void k() {}");
    std::filesystem::create_hard_link(file, scratch / "twin.cu");
    open({file});
    editor().append("// more");
    window->close();
    window.reset();
    open();
    EXPECT_FALSE(saveAndAnswer(*this, QMessageBox::Cancel));
    EXPECT_EQ(readFile(scratch / "twin.cu", 100).value(), "__global__ void k() {}// more");
}

TEST_F(Editing, ASessionOfVersion1Opens) {
    std::filesystem::create_directories(userDataFolder() / "sessions");
    scratch.write("data/warpbench/sessions/old.json",
                  R"({"version": 1, "documents": [{"path": "/old.cu", "onDisk": false, "modified": true,
        "text": "__global__ void k() {}",
        "launch": "{\"version\": 1, \"kernel\": \"k\", \"launches\": {\"k\": {\"grid\": \"7\"}}}"}]})");
    open();
    EXPECT_EQ(editor().text(), "__global__ void k() {}");
    EXPECT_EQ(document().launch().grid, "7");
}

TEST_F(Editing, AnUnreadableLaunchFileIsKept) {
    const Path launch = scratch.write("copy.launch.json", "{ mine");
    openCopy();
    press(Qt::Key_S);
    EXPECT_EQ(readFile(launch, 100).value(), "{ mine");
}
} // namespace
} // namespace wb
