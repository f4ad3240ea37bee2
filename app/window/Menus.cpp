// The menus of the MainWindow. Each action carries its own shortcut, and the list of keys is made from them.
#include "app/common/Strings.h"
#include "app/common/Theme.h"
#include "app/device/SetupDialog.h"
#include "app/problems/ExplainDialog.h"
#include "app/window/MainWindow.h"

#include <QActionGroup>
#include <QApplication>
#include <QClipboard>
#include <QDir>
#include <QInputDialog>
#include <QMenuBar>
#include <QMessageBox>
#include <QRegularExpression>
#include <QSettings>

namespace wb {
namespace {
// "02_Find_the_bug" is "Find the bug".
QString titleOf(const QFileInfo& entry) {
    QString title = entry.completeBaseName().section('_', 1).replace('_', ' ');
    return title.replace(0, 1, title.left(1).toUpper());
}

QString keyTable(const QMenuBar& menus) {
    QStringList rows;
    for (const QAction* menu : menus.actions())
        for (const QAction* action : menu->menu()->actions())
            if (!action->shortcut().isEmpty())
                rows << "<td>" + action->text().remove('&') + "&nbsp;</td><td><b>" +
                            action->shortcut().toString(QKeySequence::NativeText).toHtmlEscaped() +
                            "</b>&nbsp;&nbsp;&nbsp;</td>";
    QString table;
    for (qsizetype row = 0, half = (rows.size() + 1) / 2; row < half; ++row)
        table += "<tr>" + rows[row] + rows.value(row + half) + "</tr>";
    return "<table style='white-space:nowrap'>" + table + "</table>";
}
} // namespace

void MainWindow::addFileMenu() {
    QMenu* menu = menuBar()->addMenu(tr("&File"));
    menu->addAction(tr("&New"), QKeySequence::New, this, [this] { m_documents->newDocument(); });
    menu->addAction(tr("&Open…"), QKeySequence::Open, m_documents, &DocumentTabs::askToOpen);
    QMenu* recent = menu->addMenu(tr("Open &Recent"));
    connect(menu, &QMenu::aboutToShow, this, [this, recent] {
        recent->clear();
        for (const QString& file : DocumentTabs::recentFiles())
            recent->addAction(QString(file).replace("&", "&&"), this,
                              [this, file] { m_documents->open(file.toStdString()); });
        recent->setEnabled(!recent->isEmpty());
    });
    menu->addAction(tr("&Save"), QKeySequence::Save, this, [this] { m_documents->save(m_documents->current()); });
    menu->addAction(tr("Save &As…"), Qt::CTRL | Qt::SHIFT | Qt::Key_S, this,
                    [this] { m_documents->askToSaveAs(m_documents->current()); });
    menu->addAction(tr("&Export Buffer…"), Qt::CTRL | Qt::Key_E, m_inspector, &Inspector::askToExport);
    menu->addSeparator();
    menu->addAction(tr("&Close"), Qt::CTRL | Qt::Key_W, this, [this] { m_documents->close(m_documents->current()); });
    menu->addAction(tr("&Quit"), Qt::CTRL | Qt::Key_Q, this, &QWidget::close);
}

void MainWindow::addEditMenu() {
    QMenu* menu = menuBar()->addMenu(tr("&Edit"));
    // These keys go to whatever has the focus, so the menu only names them.
    for (const auto& [text, command] : {std::pair(tr("&Undo\tCtrl+Z"), &QsciScintilla::undo),
                                        {tr("&Redo\tCtrl+Shift+Z"), &QsciScintilla::redo},
                                        {tr("Cu&t\tCtrl+X"), &QsciScintilla::cut},
                                        {tr("&Copy\tCtrl+C"), &QsciScintilla::copy},
                                        {tr("&Paste\tCtrl+V"), &QsciScintilla::paste}})
        menu->addAction(text, this, [this, command = command] { (editor().*command)(); });
    menu->addSeparator();
    menu->addAction(tr("&Find…"), QKeySequence::Find, this, [this] { m_findBar->open(false); });
    menu->addAction(tr("Find &Next"), Qt::Key_F3, this, [this] { m_findBar->find(true); });
    menu->addAction(tr("Find Pre&vious"), Qt::SHIFT | Qt::Key_F3, this, [this] { m_findBar->find(false); });
    menu->addAction(tr("R&eplace…"), Qt::CTRL | Qt::Key_H, this, [this] { m_findBar->open(true); });
    menu->addAction(tr("Go to &Line…"), Qt::CTRL | Qt::Key_G, this, [this] {
        bool isAccepted = false;
        if (const int line =
                QInputDialog::getInt(this, tr("Go to Line"), tr("Line:"), editor().locationOf(editor().position()).line,
                                     1, editor().lines(), 1, &isAccepted);
            isAccepted)
            reveal({{}, line, 0});
    });
    menu->addAction(tr("Go to &Definition"), Qt::Key_F12, this,
                    [this] { m_assistant.goToDefinition(m_documents->current()); });
    menu->addAction(tr("Next Pro&blem"), Qt::Key_F8, m_problems, &ProblemsPanel::selectNext);
    menu->addSeparator();
    menu->addAction(tr("&Apply Fix"), Qt::CTRL | Qt::Key_Period, m_problems, &ProblemsPanel::applyFix);
    menu->addAction(tr("Fi&x All"), Qt::CTRL | Qt::ALT | Qt::Key_Period, m_problems, &ProblemsPanel::applyAllFixes);
    menu->addAction(tr("Complete &Word"), Qt::CTRL | Qt::Key_Space, this,
                    [this] { m_assistant.complete(m_documents->current()); });
    menu->addAction(tr("Toggle Co&mment"), Qt::CTRL | Qt::Key_Slash, this, [this] { editor().toggleComment(); });
    menu->addAction(tr("Repa&ir Pasted Code"), this, [this] { editor().repair(); });
}

QList<QAction*> MainWindow::addRunMenu() {
    QMenu* menu = menuBar()->addMenu(tr("&Run"));
    menu->addActions(m_runBar->menuActions());
    menu->addSeparator();
    menu->addAction(tr("Compare with Si&mulator"), Qt::CTRL | Qt::SHIFT | Qt::Key_D, m_inspector,
                    &Inspector::compareWithSimulator);
    return {
        menu->addAction(tr("Try &Awkward Sizes"), Qt::CTRL | Qt::Key_T, &m_controller, &RunController::tryAwkwardSizes),
        menu->addAction(tr("Copy as C&ommand"), this, &MainWindow::copyCommand)};
}

void MainWindow::copyCommand() {
    const Document& document = *m_documents->current();
    LaunchSpec launch = document.latestPlan() ? document.latestPlan()->inferred.spec : document.launch();
    rebaseFiles(launch, document.path().parent_path(), {});
    const RunController::Settings& settings = m_controller.settings();
    std::vector<std::string> more{"--no-launch-file"};
    if (settings.device != "auto")
        more.insert(more.end(), {"--device", settings.device});
    if (!settings.architecture.empty())
        more.insert(more.end(), {"--arch", settings.architecture});
    if (settings.options.timeoutSeconds > 0)
        more.insert(more.end(), {"--timeout", fmt::to_string(settings.options.timeoutSeconds)});
    if (!settings.options.checks)
        more.emplace_back("--no-checks");
    if (document.launch().kernel == wholeProgram) {
        launch = {.defines = document.launch().defines, .flags = document.launch().flags};
        more.emplace_back("--");
        std::ranges::copy(programArgumentsOf(document.launch()), std::back_inserter(more));
    }
    QApplication::clipboard()->setText(qt(commandFor(document.path(), launch, more)));
    m_notice->show(Severity::Note,
                   document.isOnDisk() && !document.editor()->isModified()
                       ? tr("The command is on the clipboard.")
                       : tr("The command is on the clipboard. It reads the file, so save this text first."));
}

void MainWindow::addViewMenu() {
    QMenu* menu = menuBar()->addMenu(tr("&View"));
    const QStringList kinds{tr("&Image"), tr("&Plot"), tr("&Table"), tr("&Histogram")};
    for (int kind = 0; kind < kinds.size(); ++kind)
        menu->addAction(kinds[kind], Qt::CTRL | Qt::Key(Qt::Key_1 + kind), this,
                        [this, kind] { m_inspector->chooseView(ViewKind(kind)); });
    menu->addSeparator();
    for (int number = 5;
         const auto& [text, panel] : std::initializer_list<std::pair<QString, QWidget*>>{{tr("Histo&ry"), m_history},
                                                                                         {tr("&Costs"), m_costs},
                                                                                         {tr("&Assembly"), m_assembly},
                                                                                         {tr("Ti&ming"), m_timing}})
        menu->addAction(text, Qt::CTRL | Qt::Key(Qt::Key_0 + number++), this,
                        [this, panel = panel] { m_lowerTabs->setCurrentWidget(panel); });
    menu->addSeparator();
    menu->addAction(tr("&Next Panel"), Qt::Key_F6, this, [this] {
        const std::array<QWidget*, 5> panels{m_documents, m_launch, m_inspector, m_lowerTabs, m_device};
        const auto* focused = std::ranges::find_if(
            panels, [](const QWidget* panel) { return panel->isAncestorOf(QApplication::focusWidget()); });
        QWidget* next = panels[size_t(focused - panels.begin() + 1) % panels.size()];
        const QList<QWidget*> parts = next->findChildren<QWidget*>();
        const auto first = std::ranges::find_if(
            parts, [](const QWidget* part) { return part->isVisible() && (part->focusPolicy() & Qt::TabFocus) != 0; });
        (next == m_documents || first == parts.end() ? &editor() : *first)->setFocus(Qt::TabFocusReason);
    });
    menu->addAction(tr("Next Ta&b"), Qt::CTRL | Qt::Key_PageDown, this,
                    [this] { m_documents->setCurrentIndex((m_documents->currentIndex() + 1) % m_documents->count()); });
    const auto zoomBy = [this](int steps) {
        const int zoom = steps == 0 ? 0 : std::clamp(QSettings().value("zoom").toInt() + steps, -5, 20);
        QSettings().setValue("zoom", zoom);
        for (SourceEditor* each : m_documents->findChildren<SourceEditor*>())
            each->zoomTo(zoom);
    };
    menu->addAction(tr("&Larger Text"), this, [zoomBy] { zoomBy(1); })
        ->setShortcuts({Qt::CTRL | Qt::Key_Plus, Qt::CTRL | Qt::Key_Equal});
    menu->addAction(tr("&Smaller Text"), Qt::CTRL | Qt::Key_Minus, this, [zoomBy] { zoomBy(-1); });
    menu->addAction(tr("N&ormal Text"), Qt::CTRL | Qt::Key_0, this, [zoomBy] { zoomBy(0); });
    menu->addSeparator();
    auto* themes = new QActionGroup(menu);
    for (const auto& [text, choice] : {std::pair(tr("S&ystem Theme"), Theme::Choice::System),
                                       {tr("Li&ght Theme"), Theme::Choice::Light},
                                       {tr("&Dark Theme"), Theme::Choice::Dark}}) {
        QAction* action = themes->addAction(menu->addAction(text, this, [choice = choice] {
            QSettings().setValue("theme", int(choice));
            Theme::instance().choose(choice);
        }));
        action->setCheckable(true);
        action->setChecked(choice == Theme::instance().choice());
    }
}

void MainWindow::addExamplesMenu() {
    QMenu* menu = menuBar()->addMenu(tr("E&xamples"));
    for (const QFileInfo& folder :
         QDir(qt((resourceFolder() / "kernels").native())).entryInfoList(QDir::Dirs | QDir::NoDotAndDotDot)) {
        QMenu* group = menu->addMenu(titleOf(folder));
        for (const QFileInfo& file : QDir(folder.filePath()).entryInfoList({"*.cu"}))
            group->addAction(titleOf(file), this, [this, file] { openExample(file.filePath().toStdString()); });
    }
}

void MainWindow::showSetup() {
    auto* dialog = new SetupDialog(this);
    connect(dialog, &SetupDialog::fetched, &m_controller, &RunController::preview);
    dialog->show();
}

void MainWindow::addHelpMenu() {
    QMenu* menu = menuBar()->addMenu(tr("&Help"));
    menu->addAction(tr("&Explain an Error…"), this, [this] { (new ExplainDialog(this))->show(); });
    menu->addAction(tr("Check &Set-up…"), this, &MainWindow::showSetup);
    menu->addAction(tr("&Keys"), Qt::Key_F1, this, [this] {
        QMessageBox::about(this, tr("Keys"),
                           keyTable(*menuBar()) +
                               tr("<p>In a picture or a plot: the wheel or + and − zoom, dragging pans, F or a double "
                                  "click fits, and the arrows move the selection.</p>"));
    });
    menu->addAction(tr("&About"), this, [this] {
        QMessageBox::about(this, tr("About Warpbench"),
                           tr("<b>Warpbench %1</b><p>Paste a CUDA kernel, run it, see the arrays.</p><p>The window is "
                              "under the GNU GPL, version 3, and the rest under the MIT licence.</p>")
                               .arg(WARPBENCH_VERSION));
    });
}
} // namespace wb
