#pragma once
#include "app/device/DevicePanel.h"
#include "app/document/CodeAssistant.h"
#include "app/document/DocumentTabs.h"
#include "app/editor/FindBar.h"
#include "app/insight/AssemblyPanel.h"
#include "app/insight/CostsPanel.h"
#include "app/insight/HistoryPanel.h"
#include "app/insight/TimingPanel.h"
#include "app/inspect/Inspector.h"
#include "app/launch/LaunchPanel.h"
#include "app/problems/ProblemsPanel.h"
#include "app/program/OutputPane.h"
#include "app/program/TimelinePanel.h"
#include "app/window/NoticeBar.h"
#include "app/window/RunBar.h"

#include <QMainWindow>

namespace wb {
/// Lays the panels out, and keeps them showing the current document. Menus.cpp has its menus, and
/// InsightWiring.cpp connects the panels that look deeper into a run.
class MainWindow : public QMainWindow {
    Q_OBJECT
public:
    /// Opens the files, and what was open last time. With neither, it runs an example.
    explicit MainWindow(const std::vector<Path>& files = {});
    ~MainWindow() override;

    DocumentTabs& documents() const { return *m_documents; }
    RunController& controller() { return m_controller; }
    Inspector& inspector() const { return *m_inspector; }

protected:
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    void layOut();
    void connectPanels();
    void adopt(Document* document);
    void onCurrentChanged();
    void refresh();
    void connectProgramPanels();
    void applyFixes(const std::vector<Fix>& fixes);
    void repairPastedStars(Document* document);
    void connectInsightPanels();
    void refreshInsights(const Document& document);
    void showLine(const Location& location);
    void showBuffers();
    void openLaunchAlone(size_t step);
    void refreshStatus();
    /// Opens its file if need be. Null if that cannot be done.
    SourceEditor* reveal(const Location& location);
    SourceEditor& editor() const { return *m_documents->current()->editor(); }
    void openExample(const Path& path);

    void addFileMenu();
    void addEditMenu();
    QList<QAction*> addRunMenu();
    void addViewMenu();
    void addExamplesMenu();
    void addHelpMenu();
    void copyCommand();
    void showSetup();

    Engine m_engine;
    RunController m_controller{m_engine, [this] { return m_documents->unsavedFiles(); }};
    CodeAssistant m_assistant{m_engine};
    RunBar* m_runBar = new RunBar(m_controller);
    DocumentTabs* m_documents = new DocumentTabs;
    NoticeBar* m_notice = new NoticeBar;
    FindBar* m_findBar = new FindBar;
    LaunchPanel* m_launch = nullptr;
    DevicePanel* m_device = new DevicePanel;
    Inspector* m_inspector = new Inspector;
    QTabWidget* m_lowerTabs = new QTabWidget;
    ProblemsPanel* m_problems = new ProblemsPanel;
    OutputPane* m_output = new OutputPane;
    TimelinePanel* m_timeline = new TimelinePanel;
    HistoryPanel* m_history = new HistoryPanel;
    CostsPanel* m_costs = new CostsPanel;
    AssemblyPanel* m_assembly = new AssemblyPanel(m_engine);
    TimingPanel* m_timing = new TimingPanel;
    bool m_hasOfferedNvrtc = false;
    bool m_isStreaming = false; ///< The Output pane has had a program's output as it came.
    QLabel* m_status = new QLabel;
    QProgressBar* m_progress = new QProgressBar;
    std::weak_ptr<const Report> m_shownRun;
    std::weak_ptr<const Report> m_shownErrors;
    LatestJob m_saving;
};
} // namespace wb
