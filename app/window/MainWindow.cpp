#include "app/window/MainWindow.h"

#include "app/common/Strings.h"
#include "app/common/Theme.h"
#include "app/common/Widgets.h"
#include "app/editor/FindingMarks.h"
#include "app/editor/HeatMargin.h"
#include "app/window/StatusText.h"
#include "core/engine/LaunchAlone.h"
#include "core/paste/EatenStars.h"

#include <QCloseEvent>
#include <QMimeData>
#include <QScreen>
#include <QSettings>
#include <QSplitter>
#include <QStatusBar>

namespace wb {
namespace {
constexpr auto firstExample = "kernels/04_Pictures/02_mandelbrot.cu";

QSplitter* splitter(const char* name, Qt::Orientation orientation,
                    std::initializer_list<std::pair<QWidget*, int>> parts) {
    auto* made = new QSplitter(orientation);
    made->setObjectName(name);
    QList<int> sizes;
    for (const auto& [part, share] : parts) {
        made->addWidget(part);
        sizes << share * 100;
    }
    made->setChildrenCollapsible(false);
    made->setSizes(sizes);
    made->restoreState(QSettings().value(QString("layout/") + name).toByteArray());
    return made;
}

// Qt lays all tabs out again even if nothing has changed, and the picture would have to wait for that.
void updateTab(QTabWidget& tabs, QWidget* page, const QString& text, bool isVisible) {
    const int index = tabs.indexOf(page);
    if (tabs.tabText(index) != text)
        tabs.setTabText(index, text);
    if (tabs.isTabVisible(index) != isVisible)
        tabs.setTabVisible(index, isVisible);
}
} // namespace

MainWindow::MainWindow(const std::vector<Path>& files) {
    Theme::instance().choose(Theme::Choice(QSettings().value("theme").toInt() % 3));
    addFileMenu();
    addEditMenu();
    m_launch = new LaunchPanel(addRunMenu());
    addViewMenu();
    addExamplesMenu();
    addHelpMenu();
    layOut();
    connectPanels();
    connectProgramPanels();
    connectInsightPanels();

    m_documents->restoreSession();
    for (const Path& file : files)
        m_documents->open(file);
    if (m_documents->count() == 0)
        openExample(resourceFolder() / firstExample);
    if (m_documents->count() == 0)
        m_documents->newDocument();
    m_controller.survey();
    editor().setFocus();
}

// The panels are deleted after the members that they use, so they go first.
MainWindow::~MainWindow() {
    m_controller.stop();
    m_documents->disconnect(this);
    delete centralWidget();
    delete m_runBar;
}

void MainWindow::layOut() {

    m_lowerTabs->setDocumentMode(true);
    m_lowerTabs->addTab(m_problems, tr("Problems"));
    m_lowerTabs->addTab(m_output, tr("Output"));
    m_lowerTabs->addTab(m_timeline, tr("Timeline"));
    m_lowerTabs->addTab(m_history, tr("History"));
    m_lowerTabs->addTab(m_costs, tr("Costs"));
    m_lowerTabs->addTab(m_assembly, tr("Assembly"));
    m_lowerTabs->addTab(m_timing, tr("Timing"));

    addToolBar(m_runBar);
    m_inspector->setMinimumWidth(380); // else it asks for room for the controls of all views at once
    setCentralWidget(
        splitter("columns", Qt::Horizontal,
                 {{splitter("left", Qt::Vertical, {{m_launch, 68}, {m_device, 32}}), 22},
                  {splitter("middle", Qt::Vertical,
                            {{column({m_notice, m_documents, m_findBar}, m_documents), 70}, {m_lowerTabs, 30}}),
                   46},
                  {m_inspector, 32}}));
    m_status->setObjectName("Status");
    m_status->setTextFormat(Qt::PlainText);
    m_status->setMinimumWidth(1);
    m_progress->setFixedSize(160, fontMetrics().height());
    m_progress->hide();
    statusBar()->addWidget(m_status, 1);
    statusBar()->addPermanentWidget(m_progress);
    setAcceptDrops(true);
    if (restoreGeometry(QSettings().value("layout/window").toByteArray()))
        return;
    constexpr QSize roomy(1680, 1000);
    resize(screen()->availableSize().shrunkBy({10, 40, 10, 10}).boundedTo(roomy)); // the frame needs room too
}

void MainWindow::connectPanels() {
    connect(m_documents, &DocumentTabs::added, this, &MainWindow::adopt);
    connect(m_documents, &DocumentTabs::currentChanged, this, &MainWindow::onCurrentChanged);
    connect(m_documents, &DocumentTabs::notice, m_notice, &NoticeBar::show);
    connect(&Theme::instance(), &Theme::changed, this, &MainWindow::refresh);
    connect(&m_controller, &RunController::aboutToRun, this, [this] {
        // A part of a program runs that program, unless it was given a launch of its own.
        const Document& current = *m_documents->current();
        if (Document* program = current.launch().arguments.empty() && current.launch().kernel != wholeProgram
                                    ? m_documents->programWith(current)
                                    : nullptr)
            m_documents->setCurrentWidget(program->editor());
    });
    connect(&m_controller, &RunController::reported, this, &MainWindow::refresh);
    connect(&m_controller, &RunController::runningChanged, this, &MainWindow::refreshStatus);
    connect(&m_controller, &RunController::surveyed, m_device, &DevicePanel::setSurvey);
    connect(&m_controller, &RunController::progressed, this, [this](double fraction) {
        m_progress->setValue(int(fraction * 100));
        m_progress->show();
    });
    connect(m_runBar, &RunBar::kernelChosen, this,
            [this](const std::string& kernel) { m_documents->current()->selectKernel(kernel); });
    connect(m_launch, &LaunchPanel::edited, this, [this](const std::string& key, const std::string& text) {
        m_documents->current()->setLaunchField(key, text);
    });
    connect(m_device, &DevicePanel::setupRequested, this, &MainWindow::showSetup);
    connect(&m_assistant, &CodeAssistant::definitionFound, this, &MainWindow::reveal);
    connect(m_problems, &ProblemsPanel::locationRequested, this, &MainWindow::reveal);
    connect(m_problems, &ProblemsPanel::fixesRequested, this, &MainWindow::applyFixes);
    connect(&m_controller, &RunController::reported, this, &MainWindow::repairPastedStars);
    connect(m_inspector, &Inspector::exported, this, [this](const QString& failure) {
        failure.isEmpty() ? statusBar()->showMessage(tr("Exported."), 3000) : m_notice->show(Severity::Error, failure);
    });
}

// As one undo step in each file.
void MainWindow::applyFixes(const std::vector<Fix>& fixes) {
    std::set<SourceEditor*> edited;
    for (const Fix& fix : fixes) {
        SourceEditor* target = reveal(fix.location);
        if (!target)
            continue;
        if (edited.insert(target).second)
            target->beginUndoAction();
        target->replaceRange(target->positionOf(fix.location), fix.length,
                             QByteArray::fromStdString(fix.replacement)
                                 .replace("\n", target->eolMode() == SourceEditor::EolWindows ? "\r\n" : "\n"));
    }
    for (SourceEditor* target : edited)
        target->endUndoAction();
}

// Other damage is repaired as it is pasted. This must wait until the compiler has accepted the reading.
void MainWindow::repairPastedStars(Document* document) {
    if (!document || document != m_documents->current() || !document->isJustPasted() || !document->areFindingsCurrent())
        return;
    Findings lines = document->findings();
    std::erase_if(lines, [](const Finding& finding) { return finding.topic != eatenStarsTopic; });
    if (lines.empty())
        return;
    applyFixes(certainFixesOf(lines));
    emit editor().repaired(qt("eaten asterisks (" + counted(lines.size(), "line") + ")"));
    m_controller.preview();
}

void MainWindow::connectProgramPanels() {
    connect(&m_controller, &RunController::programStarted, this, [this](const std::shared_ptr<ProgramInput>& input) {
        m_isStreaming = true;
        m_output->beginProgram(input);
        m_lowerTabs->setCurrentWidget(m_output);
    });
    connect(&m_controller, &RunController::printed, m_output, &OutputPane::append);
    connect(&m_controller, &RunController::runningChanged, this,
            [this] { m_controller.isRunning() ? void() : m_output->endProgram(); });
    connect(m_timeline, &TimelinePanel::launchRequested, this, &MainWindow::openLaunchAlone);
    connect(m_timeline, &TimelinePanel::stepChosen, this, [this](const Location& location) {
        showBuffers();
        refreshInsights(*m_documents->current());
        showLine(location);
    });
}

// Unlike reveal(), it leaves the focus and the tab as they are.
void MainWindow::showLine(const Location& location) {
    if (location.file == m_documents->current()->path())
        editor().goTo(location);
}

void MainWindow::openLaunchAlone(size_t step) {
    const Path folder = userDataFolder() / "launch-inputs";
    const QPointer origin = m_documents->current();
    m_saving.start(
        [run = origin->latestRun(), step, folder](const std::stop_token&) { return launchAlone(*run, step, folder); },
        [this, origin](const Result<LaunchSpec>& launch) {
            if (!launch || !origin)
                return m_notice->show(Severity::Warning,
                                      qt(launch ? "Its program has been closed." : launch.error().message));
            m_documents->newDocument()->adopt(*origin, *launch);
            m_controller.preview();
        });
}

void MainWindow::showBuffers() {
    const Document* document = m_documents->current();
    const ReportPointer& run = document->latestRun();
    const QString whyNone =
        !run                           ? tr("Press Ctrl+Enter to run.\nThe arrays appear here.")
        : !run->timeline.steps.empty() ? tr("There are no buffers at this step.")
        : run->isDeviceLost ? tr("The GPU's memory was lost with the kernel.\nRun on the simulator to see the arrays.")
        : run->isOk()       ? tr("This kernel has no arrays.")
                            : tr("The run ended without results.");
    m_inspector->show(document, m_timeline->buffers(), run, m_timeline->step(), whyNone);
}

void MainWindow::adopt(Document* document) {
    SourceEditor* editor = document->editor();
    m_assistant.attach(document);
    new HeatMargin(editor);
    connect(editor, &SourceEditor::cursorPositionChanged, this, [this, document](int line) {
        m_assembly->follow({document->path(), line + 1, 0});
    });
    editor->zoomTo(QSettings().value("zoom").toInt());
    connect(new FindingMarks(editor), &FindingMarks::markClicked, this, [this](int line) {
        m_lowerTabs->setCurrentWidget(m_problems);
        m_problems->selectLine(line);
    });
    connect(document, &Document::stateChanged, this, &MainWindow::refreshStatus);
    connect(document, &Document::edited, this, [this] {
        m_problems->setFixesAllowed(false);
        m_notice->dropNote();
        refreshStatus();
    });
    connect(editor, &SourceEditor::repaired, this, [this, editor = QPointer(editor)](const QString& summary) {
        if (summary.isEmpty())
            return m_notice->show(Severity::Note, tr("There is nothing to repair."));
        m_notice->show(Severity::Note, tr("Repaired: %1.").arg(summary), tr("Undo"),
                       [editor] { editor ? editor->undo() : void(); });
    });
}

void MainWindow::onCurrentChanged() {
    if (Document* document = m_documents->current()) {
        m_findBar->setEditor(document->editor());
        m_controller.setDocument(document);
        refresh();
    }
}

void MainWindow::refresh() {
    const Document* document = m_documents->current();
    if (!document)
        return;
    const Findings& findings = document->findings();
    const ReportPointer& run = document->latestRun();
    editor().findChild<FindingMarks*>()->show(findings, document->path());
    m_problems->show(findings, document->path());
    m_problems->setFixesAllowed(document->areFindingsCurrent());
    // Without NVRTC nothing works, so the way out is offered at once, but only once.
    if (std::ranges::count(findings, FindingId::NoCompiler, &Finding::id) > 0 &&
        m_controller.settings().architecture.empty() && !std::exchange(m_hasOfferedNvrtc, true))
        showSetup();
    updateTab(*m_lowerTabs, m_problems, findings.empty() ? tr("Problems") : tr("Problems (%1)").arg(findings.size()),
              true);
    m_runBar->show(*document);
    m_launch->show(*document);
    m_device->show(document->latestPlan());
    m_timeline->show(run);
    updateTab(*m_lowerTabs, m_timeline, tr("Timeline"), run && !run->timeline.steps.empty());
    showBuffers();
    refreshInsights(*document);
    if ((m_shownRun.lock() != run || !run) && !(m_isStreaming && m_controller.isRunning())) {
        m_shownRun = run;
        if (!std::exchange(m_isStreaming, false) || !run || !run->compilation.isProgram)
            m_output->show(run ? run->output : std::string_view(), run ? run->errorOutput : std::string_view());
        if (run && !run->output.empty() && !hasErrors(findings) && m_lowerTabs->currentWidget() == m_problems)
            m_lowerTabs->setCurrentWidget(m_output);
    }
    // A panel that the user is studying gives way only to the errors of a run, not to those of half-typed code.
    const bool isStudying = m_lowerTabs->currentIndex() >= m_lowerTabs->indexOf(m_history);
    if (hasErrors(findings) && (!isStudying || (!document->isRunStale() && m_shownErrors.lock() != run)))
        m_lowerTabs->setCurrentWidget(m_problems);
    if (hasErrors(findings) && !document->isRunStale())
        m_shownErrors = run;
    refreshStatus();
}

void MainWindow::refreshStatus() {
    const Document* document = m_documents->current();
    if (!document)
        return;
    setWindowTitle(document->name().replace("[*]", "[*][*]") + "[*] – Warpbench");
    setWindowModified(document->isModified());
    const bool isBroken = hasErrors(document->findings());
    m_inspector->setStaleNote(!document->isRunStale()          ? ""
                              : isBroken                       ? tr("Stale: the last good run")
                              : m_controller.settings().isLive ? ""
                                                               : tr("Stale: edited since this run"));
    if (m_controller.isRunning())
        return m_status->setText(tr("Running…"));
    m_progress->hide();
    m_status->setText(qt(statusOf(*document, m_controller.isChecking())));
}

SourceEditor* MainWindow::reveal(const Location& location) {
    const bool isHere = location.file.empty() || location.file == m_documents->current()->path();
    if (!isHere && !m_documents->open(location.file))
        return nullptr;
    editor().goTo(location);
    editor().setFocus();
    return &editor();
}

void MainWindow::openExample(const Path& path) {
    if (m_documents->open(path, true))
        m_controller.preview();
}

void MainWindow::closeEvent(QCloseEvent* event) {
    event->setAccepted(m_documents->closeSession());
    QSettings settings;
    settings.setValue("layout/window", saveGeometry());
    for (const QSplitter* part : findChildren<QSplitter*>())
        if (!part->objectName().isEmpty())
            settings.setValue("layout/" + part->objectName(), part->saveState());
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
    event->setAccepted(event->mimeData()->hasUrls());
}

void MainWindow::dropEvent(QDropEvent* event) {
    for (const QUrl& url : event->mimeData()->urls())
        if (url.isLocalFile())
            m_documents->open(url.toLocalFile().toStdString());
}
} // namespace wb
