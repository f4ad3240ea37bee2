#pragma once
#include "app/editor/SourceEditor.h"
#include "app/window/MainWindow.h"
#include "tests/core/Scratch.h"

#include <QLineEdit>
#include <QTest>

namespace wb {
/// Uses a real window as a person would, with settings and sessions of its own.
class WindowDriver {
public:
    WindowDriver();
    /// Opens the window, or opens it anew, and waits until it has settled.
    void open(const std::vector<Path>& files = {});
    void paste(const QString& text);
    void press(Qt::Key key, Qt::KeyboardModifiers modifiers = Qt::ControlModifier);
    void run();
    void setField(const QString& name, const QString& text);
    /// Throws if it does not come true within half a minute.
    static void waitFor(const std::function<bool()>& condition);
    void waitUntilIdle();
    /// Saves a picture of the window, if WARPBENCH_SCREENSHOTS names a folder.
    void photograph(const QString& name) const;

    template <typename Widget>
    Widget& find(const QString& name) const {
        Widget* found = nullptr;
        waitFor([&] {
            const auto all = window->findChildren<Widget*>(name);
            found = all.empty() ? nullptr : all.back();
            return found != nullptr;
        });
        return *found;
    }
    Document& document() const { return *window->documents().current(); }
    SourceEditor& editor() const { return *document().editor(); }
    ViewState& view() const { return window->inspector().state(); }
    std::vector<double> valuesOf(const std::string& buffer) const;
    std::vector<std::string> findingIds() const;

    Scratch scratch;
    std::unique_ptr<MainWindow> window;
};
} // namespace wb
