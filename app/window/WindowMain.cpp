#include "app/common/Strings.h"
#include "app/window/MainWindow.h"

#include <QApplication>

#include <clocale>

int main(int count, char** arguments) {
    if (!qEnvironmentVariableIsSet("DISPLAY") && !qEnvironmentVariableIsSet("WAYLAND_DISPLAY") &&
        !qEnvironmentVariableIsSet("QT_QPA_PLATFORM")) {
        fmt::print(stderr,
                   "warpbench: there is no display for the window. 'warpbench --help' lists what works without one.\n");
        return 2;
    }
    const QApplication application(count, arguments);
    std::setlocale(LC_NUMERIC, "C"); // Qt has just set the user's, and code has decimal points everywhere
    QApplication::setOrganizationName("warpbench");
    QApplication::setApplicationName("warpbench");
    QApplication::setDesktopFileName("warpbench");
    QApplication::setWindowIcon(QIcon(wb::qt((wb::resourceFolder() / "icons/warpbench.png").native())));
    wb::MainWindow window(std::vector<wb::Path>(arguments + 1, arguments + count));
    window.show();
    return QApplication::exec();
}
