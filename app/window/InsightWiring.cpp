// Connects the History, Costs, Assembly and Timing panels to the rest of the MainWindow.
#include "app/editor/FindingMarks.h"
#include "app/editor/HeatMargin.h"
#include "app/window/MainWindow.h"

namespace wb {
void MainWindow::connectInsightPanels() {
    connect(m_inspector, &Inspector::elementChosen, this, [this](const std::string& buffer, uint64_t element) {
        m_history->examine(buffer, element);
        if (m_lowerTabs->currentWidget() == m_problems && m_documents->current()->findings().empty())
            m_lowerTabs->setCurrentWidget(m_history);
    });
    connect(m_history, &HistoryPanel::originFound, m_inspector, &Inspector::showOrigin);
    connect(m_history, &HistoryPanel::readsFound, m_inspector, &Inspector::mark);
    connect(m_history, &HistoryPanel::elementRequested, m_inspector, &Inspector::reveal);
    connect(m_history, &HistoryPanel::sharedArraysRequested, m_inspector, &Inspector::showSharedArrays);
    connect(m_history, &HistoryPanel::locationRequested, this, [this](const Location& location) {
        if (m_history->isVisible() && !m_documents->current()->isRunStale()) // after an edit, its lines may have moved
            showLine(location);
    });

    connect(m_costs, &CostsPanel::locationRequested, this, &MainWindow::showLine);
    connect(m_costs, &CostsPanel::profiled, this, [this](const ReportPointer& run, const Profile& profile) {
        if (editor().bytes() != run->request.source.text)
            return;
        editor().findChild<HeatMargin*>()->show(profile, run->request.source.path);
        editor().findChild<FindingMarks*>()->show(m_documents->current()->findings(),
                                                  run->request.source.path); // they have less room now
    });
    connect(m_lowerTabs, &QTabWidget::currentChanged, this, [this] {
        if (m_documents->current() && m_lowerTabs->currentWidget() != m_costs && m_documents->current()->isRunStale())
            editor().findChild<HeatMargin*>()->show({}, {});
    });
    connect(m_assembly, &AssemblyPanel::locationRequested, this, &MainWindow::showLine);

    connect(m_timing, &TimingPanel::timingRequested, &m_controller, &RunController::timeAgain);
    connect(m_timing, &TimingPanel::sweepRequested, &m_controller, &RunController::sweep);
    connect(m_timing, &TimingPanel::applied, &m_controller, &RunController::preview);
    connect(&m_controller, &RunController::runningChanged, this,
            [this] { m_controller.isRunning() ? void() : m_timing->endSweeping(); });
    connect(&m_controller, &RunController::swept, m_timing, &TimingPanel::showSweep);
    connect(&m_controller, &RunController::timed, this, [this](const QString& failure) {
        failure.isEmpty() ? m_timing->show(*m_documents->current()) : m_timing->showFailure(failure);
        refreshStatus();
    });
}

void MainWindow::refreshInsights(const Document& document) {
    if (m_shownRun.lock() != document.latestRun()) // the counts are those of another launch
        editor().findChild<HeatMargin*>()->clear();
    m_history->show(document.latestRun(), m_timeline->step());
    m_costs->show(document.latestRun(), m_timeline->step());
    m_assembly->show(document.latestPlan());
    m_timing->show(document);
}
} // namespace wb
