#include "app/program/TimelinePanel.h"

#include "app/common/Strings.h"
#include "app/common/Widgets.h"

namespace wb {
class TimelinePanel::Model final : public QAbstractListModel {
public:
    Model(ReportPointer run, QObject* parent) : QAbstractListModel(parent), m_run(std::move(run)) {}

    int rowCount(const QModelIndex& parent) const override {
        return m_run && !parent.isValid() ? int(m_run->timeline.steps.size()) : 0;
    }

    QVariant data(const QModelIndex& index, int role) const override {
        const Timeline::Step& step = m_run->timeline.steps[size_t(index.row())];
        const bool isKept = step.kind == Timeline::Step::Kind::Allocate ||
                            std::ranges::count(step.changes, Snapshot::notKept, &Snapshot::offset) == 0;
        if (role == Qt::DisplayRole)
            return (step.location.line > 0 ? tr("Line %1:  ").arg(step.location.line) : "") + qt(step.text) +
                   (isKept ? "" : tr("  (contents not kept)"));
        if (role != Qt::FontRole || step.kind != Timeline::Step::Kind::Launch)
            return {};
        QFont bold;
        bold.setBold(true);
        return bold;
    }

private:
    ReportPointer m_run;
};

TimelinePanel::TimelinePanel()
    : m_list(named<QListView>("Timeline")), m_openAlone(named<QPushButton>("Open this launch alone")) {
    m_list->setUniformItemSizes(true);
    m_list->setFrameShape(QFrame::NoFrame);
    m_openAlone->setText(tr("Open This Launch Alone"));
    m_openAlone->setToolTip(tr("Opens the kernel in a new tab, with the inputs that it had here"));
    auto* hint = new QLabel(tr("Choose a step to see the buffers as they were."));
    hint->setForegroundRole(QPalette::PlaceholderText);
    hint->setMinimumWidth(1);
    fillWith(this, column({m_list, row({hint, m_openAlone}, hint, 2)}, m_list));
    connect(m_openAlone, &QPushButton::clicked, this,
            [this] { emit launchRequested(size_t(m_list->currentIndex().row())); });
}

void TimelinePanel::show(const ReportPointer& run) {
    if (run == m_run)
        return;
    m_run = run;
    m_buffers = run ? run->buffers : std::vector<Buffer>();
    const std::unique_ptr<QObject> oldModel(m_list->model());
    const std::unique_ptr<QObject> oldSelection(m_list->selectionModel());
    m_list->setModel(new Model(run, this));
    m_list->setCurrentIndex(m_list->model()->index(m_list->model()->rowCount() - 1, 0));
    m_openAlone->setEnabled(false);
    connect(m_list->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
            [this](const QModelIndex& index) { select(index.row()); });
}

void TimelinePanel::select(int step) {
    if (step < 0)
        return;
    m_buffers = m_run->timeline.buffersAfter(size_t(step), m_run->arena);
    m_openAlone->setEnabled(m_run->timeline.steps[size_t(step)].kind == Timeline::Step::Kind::Launch);
    emit stepChosen(m_run->timeline.steps[size_t(step)].location);
}
} // namespace wb
