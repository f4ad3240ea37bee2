#include "app/window/RunBar.h"

#include "app/common/Strings.h"
#include "app/common/Theme.h"
#include "app/common/Widgets.h"
#include "core/device/GpuTable.h"

#include <QCheckBox>
#include <QInputDialog>
#include <QLineEdit>
#include <QSettings>

namespace wb {
RunBar::RunBar(RunController& controller)
    : m_controller(controller), m_kernels(named<QComboBox>("Kernel")), m_devices(named<QComboBox>("Device")),
      m_architectures(named<QComboBox>("Architecture")) {
    setObjectName("Run bar");
    setMovable(false);
    setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    setIconSize({16, 16});
    layout()->setSpacing(6);
    toggleViewAction()->setVisible(false);

    QAction* run = addMenuAction(tr("&Run"));
    run->setShortcuts({Qt::CTRL | Qt::Key_Return, Qt::CTRL | Qt::Key_Enter, QKeySequence(Qt::Key_F5)});
    run->setToolTip(tr("Run (Ctrl+Enter)"));
    QAction* stop = addMenuAction(tr("&Stop"), Qt::SHIFT | Qt::Key_F5);
    m_live = addMenuAction(tr("&Live"), Qt::CTRL | Qt::Key_L);
    m_checks = addMenuAction(tr("&Check Races and Uninitialized Reads"));
    for (QAction* option : {m_live, m_checks})
        option->setCheckable(true);
    m_live->setChecked(QSettings().value("live").toBool());
    m_checks->setChecked(true);
    connect(addMenuAction(tr("Time Li&mit…")), &QAction::triggered, this, &RunBar::askForTimeLimit);

    auto* live = new QCheckBox(tr("Live"));
    live->setToolTip(tr("Run again after each pause in typing (Ctrl+L)"));
    live->setChecked(m_live->isChecked());
    m_kernels->setEditable(true);
    m_kernels->setInsertPolicy(QComboBox::NoInsert);
    m_kernels->setCompleter(nullptr);
    m_kernels->setMinimumContentsLength(22);
    m_kernels->setToolTip(tr("The kernel to run. For a template, type its arguments: reduce<double, 128>"));
    m_devices->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    m_architectures->addItem(tr("Automatic architecture"));
    for (const DeviceInfo& gpu : knownGpus())
        m_architectures->addItem(QString("sm_%1 (%2)").arg(gpu.architecture).arg(qt(gpu.name)),
                                 QString("sm_%1").arg(gpu.architecture));
    listDevices({});
    addActions({run, stop});
    for (QWidget* widget :
         std::initializer_list<QWidget*>{m_kernels, new QLabel(tr("  on  ")), m_devices, m_architectures, live})
        addWidget(widget);

    const auto restyle = [run, stop] {
        run->setIcon(Theme::instance().runIcon());
        stop->setIcon(Theme::instance().stopIcon());
    };
    restyle();
    stop->setEnabled(false);
    connect(&Theme::instance(), &Theme::changed, this, restyle);
    // Queued, so that a paste just before the key has been repaired by then.
    connect(run, &QAction::triggered, &controller, &RunController::run, Qt::QueuedConnection);
    connect(stop, &QAction::triggered, &controller, &RunController::stop);
    connect(&controller, &RunController::runningChanged, this,
            [this, stop] { stop->setEnabled(m_controller.isRunning()); });
    connect(&controller, &RunController::surveyed, this, &RunBar::listDevices);
    connect(live, &QCheckBox::toggled, m_live, &QAction::setChecked);
    connect(m_live, &QAction::toggled, live, &QCheckBox::setChecked);
    for (QAction* option : {m_live, m_checks})
        connect(option, &QAction::toggled, this, &RunBar::applySettings);
    for (QComboBox* choice : {m_devices, m_architectures})
        connect(choice, &QComboBox::activated, this, &RunBar::applySettings);
    const auto chooseKernel = [this] { emit kernelChosen(m_kernels->currentText().trimmed().toStdString()); };
    connect(m_kernels, &QComboBox::activated, this, chooseKernel);
    connect(m_kernels->lineEdit(), &QLineEdit::returnPressed, this, chooseKernel);
    applySettings();
}

QAction* RunBar::addMenuAction(const QString& text, const QKeySequence& shortcut) {
    auto* action = new QAction(text, this);
    action->setShortcut(shortcut);
    return m_menuActions.emplace_back(action);
}

void RunBar::listDevices(const GpuSurvey& survey) {
    const QVariant chosen = m_devices->currentData();
    m_devices->clear();
    m_devices->addItem(tr("Automatic device"), "auto");
    for (const DeviceInfo& gpu : survey.gpus)
        m_devices->addItem(QString("GPU %1: %2").arg(gpu.ordinal).arg(qt(gpu.name)),
                           QString("gpu:%1").arg(gpu.ordinal));
    m_devices->addItem(tr("Simulator"), "sim");
    m_devices->setCurrentIndex(std::max(m_devices->findData(chosen), 0));
}

void RunBar::applySettings() {
    QSettings().setValue("live", m_live->isChecked());
    m_controller.setSettings({m_devices->currentData().toString().toStdString(),
                              m_architectures->currentData().toString().toStdString(),
                              {m_timeoutSeconds, m_checks->isChecked()},
                              m_live->isChecked()});
}

void RunBar::askForTimeLimit() {
    m_timeoutSeconds =
        QInputDialog::getDouble(this, tr("Time Limit"), tr("Seconds that a kernel may take (0 for the default):"),
                                m_timeoutSeconds, 0, 86400, 1);
    applySettings();
}

void RunBar::show(const Document& document) {
    const ReportPointer& plan = document.latestPlan();
    // A change to either list lays the bar out again, which the picture would have to wait for.
    if (plan && m_devices->currentIndex() == 0 && !plan->device.architecture.empty())
        if (const QString title = tr("Automatic: %1").arg(qt(plan->device.title())); title != m_devices->itemText(0))
            m_devices->setItemText(0, title);
    if (m_kernels->lineEdit()->isModified() && m_kernels->hasFocus())
        return;
    QStringList kernels;
    if (plan && plan->compilation.outline.hasMain)
        kernels << wholeProgram;
    for (const std::string& kernel : plan ? plan->compilation.outline.kernels : std::vector<std::string>())
        kernels << qt(kernel);
    QStringList listed;
    for (int index = 0; index < m_kernels->count(); ++index)
        listed << m_kernels->itemText(index);
    if (listed != kernels) {
        m_kernels->clear();
        m_kernels->addItems(kernels);
    }
    m_kernels->setCurrentIndex(m_kernels->findText(qt(document.launch().kernel)));
    m_kernels->setEditText(qt(document.launch().kernel));
}
} // namespace wb
