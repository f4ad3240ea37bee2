#pragma once
#include "app/window/RunController.h"

#include <QComboBox>
#include <QToolBar>

namespace wb {
/// Run and Stop, and the choice of what runs where.
class RunBar : public QToolBar {
    Q_OBJECT
public:
    explicit RunBar(RunController& controller);

    void show(const Document& document);
    /// For the Run menu.
    QList<QAction*> menuActions() const { return m_menuActions; }

signals:
    void kernelChosen(const std::string& kernel);

private:
    QAction* addMenuAction(const QString& text, const QKeySequence& shortcut = {});
    void applySettings();
    void listDevices(const GpuSurvey& survey);
    void askForTimeLimit();

    RunController& m_controller;
    QComboBox* m_kernels;
    QComboBox* m_devices;
    QComboBox* m_architectures;
    QList<QAction*> m_menuActions;
    QAction* m_live = nullptr;
    QAction* m_checks = nullptr;
    double m_timeoutSeconds = 0;
};
} // namespace wb
