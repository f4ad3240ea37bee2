#include "tests/window/WindowDriver.h"

#include <QApplication>
#include <QClipboard>
#include <QSettings>

namespace wb {
WindowDriver::WindowDriver() {
    if (!QApplication::instance()) {
        // A fetched NVRTC lies in the real data folder, which is about to be hidden.
        for (const ToolkitReport& found :
             Engine().toolkits({.architecture = "sm_80"}).value_or(std::vector<ToolkitReport>()))
            if (found.toolkit.origin.starts_with("fetched"))
                qputenv("WARPBENCH_CUDA_PATH",
                        qgetenv("WARPBENCH_CUDA_PATH") + ":" +
                            found.toolkit.library.substr(0, found.toolkit.library.rfind("/nvidia/")).c_str());
        static int count = 1;
        static std::array<char, 10> name{"warpbench"};
        static char* arguments = name.data();
        qputenv("QT_QPA_PLATFORM", "offscreen");
        new QApplication(count, &arguments);
        QApplication::setOrganizationName("warpbench");
    }
    qputenv("XDG_DATA_HOME", (scratch / "data").c_str());
    QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope, (scratch / "settings").c_str());
}

void WindowDriver::open(const std::vector<Path>& files) {
    if (window)
        window->close();
    window.reset();
    window = std::make_unique<MainWindow>(files);
    window->resize(1280, 720);
    window->show();
    waitFor([&] { return window->isActiveWindow(); });
    waitUntilIdle();
}

void WindowDriver::paste(const QString& text) {
    QApplication::clipboard()->setText(text);
    editor().setFocus();
    press(Qt::Key_A);
    press(Qt::Key_V);
}

void WindowDriver::press(Qt::Key key, Qt::KeyboardModifiers modifiers) {
    QTest::keyClick(window->windowHandle(), key, modifiers);
}

void WindowDriver::run() {
    press(Qt::Key_Return);
    waitUntilIdle();
}

void WindowDriver::setField(const QString& name, const QString& text) {
    auto& field = find<QLineEdit>(name);
    field.setFocus();
    field.selectAll();
    QTest::keyClicks(&field, text);
    waitUntilIdle();
}

void WindowDriver::waitFor(const std::function<bool()>& condition) {
    if (!QTest::qWaitFor(condition, 30'000))
        throw std::runtime_error("The window never got there.");
}

void WindowDriver::waitUntilIdle() {
    waitFor([&] { return window->controller().isIdle() && (view().isEmpty() || view().summary()); });
}

void WindowDriver::photograph(const QString& name) const {
    if (const QString folder = qEnvironmentVariable("WARPBENCH_SCREENSHOTS"); !folder.isEmpty()) {
        QTest::qWait(300);
        window->grab().save(folder + "/" + name + ".png");
    }
}

std::vector<double> WindowDriver::valuesOf(const std::string& buffer) const {
    for (const Buffer& found : document().latestRun() ? document().latestRun()->buffers : std::vector<Buffer>())
        if (found.name == buffer) {
            std::vector<double> values(found.count());
            found.read(0, 0, 1, values);
            return values;
        }
    throw std::runtime_error("There is no buffer " + buffer);
}

std::vector<std::string> WindowDriver::findingIds() const {
    std::vector<std::string> ids;
    for (const Finding& finding : document().findings())
        ids.emplace_back(nameOf(finding.id));
    return ids;
}
} // namespace wb
