#include "app/insight/TimingPanel.h"

#include "app/common/Strings.h"
#include "app/common/Theme.h"
#include "app/common/Widgets.h"
#include "core/support/Text.h"

#include <QHeaderView>
#include <QPainter>
#include <QSplitter>
#include <QStyledItemDelegate>

namespace wb {
namespace {
enum SweepColumn { ValuesColumn, TimeColumn, BarColumn };

/// Draws a bar as long as the item's user data says, in the item's text colour.
class BarDelegate final : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;
    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        QStyledItemDelegate::paint(painter, option, index);
        QRectF bar = option.rect.adjusted(2, 3, -4, -3);
        bar.setWidth(bar.width() * index.data(Qt::UserRole).toDouble());
        painter->fillRect(bar, option.state.testFlag(QStyle::State_Selected)
                                   ? option.palette.highlightedText()
                                   : index.data(Qt::ForegroundRole).value<QBrush>());
    }
};

QString speedText(const Document& document) {
    const ReportPointer& run = document.latestRun();
    if (!run || !canBeTimed(*run))
        return !run || !run->isOk() ? QObject::tr("Run a kernel without errors to time it.")
               : !run->device.device.isGpu()
                   ? QObject::tr("Only a GPU can time a kernel. Costs counts its work without one, and a sweep still "
                                 "checks that the results agree.")
                   : QObject::tr("Choose a kernel, or open a launch alone from the Timeline, to time it.");
    if (!document.speed())
        return QObject::tr("One cold launch took %1.").arg(qt(readableTime(run->kernelMs)));
    const Speed& speed = *document.speed();
    QString text = QObject::tr("<big><b>%1</b></big> is the median; %2.")
                       .arg(qt(readableTime(speed.timing.medianMs)), qt(speed.spreadText()));
    if (!speed.bandwidthText().empty())
        text += "<br>" + qt(speed.bandwidthText()) + ".";
    if (const auto before = document.timingBeforeEdit())
        text += QObject::tr("<br>Since the edit before: <b>%1</b>, from %2.")
                    .arg(qt(describeChange(speed.timing, *before)), qt(readableTime(before->medianMs)));
    return text;
}
} // namespace

TimingPanel::TimingPanel()
    : m_speed(richLabel("Speed")), m_again(named<QPushButton>("Time again")),
      m_values(named<QLineEdit>("Swept values")), m_apply(named<QPushButton>("Apply the sweep")),
      m_points(named<QTreeWidget>("Sweep")), m_verdict(richLabel("Sweep verdict")) {
    auto* start = named<QPushButton>("Start the sweep");
    start->setText(tr("Sweep"));
    m_again->setText(tr("Time It Longer"));
    m_apply->setText(tr("Apply"));
    m_apply->setToolTip(tr("Put the chosen values into the launch"));
    m_apply->setEnabled(false);
    m_values->setPlaceholderText("block");
    m_values->setToolTip(tr("What to vary: block, or block=64,128,16x16, or macros, as in TILE=8,16,32 UNROLL=1,4"));
    m_speed->setAlignment(Qt::AlignTop);
    m_points->setColumnCount(3);
    m_points->setHeaderHidden(true);
    m_points->setRootIsDecorated(false);
    m_points->setFrameShape(QFrame::NoFrame);
    m_points->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
    m_points->setItemDelegateForColumn(BarColumn, new BarDelegate(this));
    m_verdict->setForegroundRole(QPalette::PlaceholderText);
    m_verdict->setText(tr("Try block sizes, or macros: TILE=8,16,32"));
    auto* halves = new QSplitter;
    halves->addWidget(column({m_speed, row({m_again, nullptr})}, m_speed, 6));
    halves->addWidget(column({row({m_values, start, m_apply}, m_values), m_points, m_verdict}, m_points, 2));
    halves->setSizes({400, 600});
    fillWith(this, halves);
    connect(m_again, &QPushButton::clicked, this, &TimingPanel::timingRequested);
    connect(start, &QPushButton::clicked, this, &TimingPanel::requestSweep);
    connect(m_values, &QLineEdit::returnPressed, this, &TimingPanel::requestSweep);
    connect(m_apply, &QPushButton::clicked, this, &TimingPanel::apply);
    connect(m_points, &QTreeWidget::currentItemChanged, this, &TimingPanel::onPointChosen);
}

void TimingPanel::show(const Document& document) {
    m_speed->setText(speedText(document));
    m_again->setVisible(document.latestRun() && canBeTimed(*document.latestRun()));
    if (m_sweptDocument != &document && !m_sweep.points.empty())
        showSweep(nullptr, {}, {});
}

void TimingPanel::endSweeping() {
    if (std::exchange(m_isSweeping, false))
        m_verdict->setText(tr("The sweep was stopped."));
}

void TimingPanel::showFailure(const QString& reason) {
    m_speed->setText(reason.toHtmlEscaped());
}

void TimingPanel::requestSweep() {
    const auto axes = parseSweep(
        (m_values->text().trimmed().isEmpty() ? m_values->placeholderText() : m_values->text()).toStdString());
    showSweep(nullptr, {}, axes ? QString() : qt(axes.error().message));
    if (!axes)
        return;
    m_verdict->setText(tr("Sweeping…"));
    m_isSweeping = true;
    emit sweepRequested(m_axes = *axes);
}

void TimingPanel::showSweep(Document* document, const Sweep& sweep, const QString& failure) {
    const Theme& theme = Theme::instance();
    m_points->clear();
    m_sweep = sweep;
    m_sweptDocument = document;
    m_verdict->setText(coloured(theme.of(Severity::Warning), failure.toHtmlEscaped()));

    for (size_t index = 0; index < m_sweep.points.size(); ++index) {
        const SweepPoint& point = m_sweep.points[index];
        auto* item = new QTreeWidgetItem(m_points,
                                         {qt(point.label), point.timing ? qt(readableTime(point.timing->medianMs)) : "",
                                          point.problem.empty() ? ""
                                          : point.timing        ? tr("other results")
                                                                : tr("fails")});
        item->setTextAlignment(TimeColumn, Qt::AlignRight | Qt::AlignVCenter);
        item->setData(BarColumn, Qt::UserRole, point.problem.empty() ? m_sweep.barOf(point) : 0);
        item->setForeground(BarColumn, !point.problem.empty()  ? theme.of(Severity::Warning)
                                       : m_sweep.best == index ? theme.good()
                                                               : theme.muted());
    }
    m_points->setCurrentItem(m_points->topLevelItem(int(m_sweep.best.value_or(0))));
    onPointChosen();
}

void TimingPanel::onPointChosen() {
    const auto index = size_t(m_points->indexOfTopLevelItem(m_points->currentItem()));
    m_apply->setEnabled(index < m_sweep.points.size() && m_sweep.points[index].problem.empty());
    if (index < m_sweep.points.size())
        m_verdict->setText(!m_sweep.points[index].problem.empty() ? coloured(Theme::instance().of(Severity::Warning),
                                                                             escaped(m_sweep.points[index].problem))
                                                                  : escaped(m_sweep.verdictOn(m_sweep.points[index])));
}

void TimingPanel::apply() {
    if (!m_sweptDocument)
        return;
    LaunchSpec launch = m_sweptDocument->launch();
    adoptSweptValues(launch, m_sweep.points.at(size_t(m_points->indexOfTopLevelItem(m_points->currentItem()))), m_axes);
    m_sweptDocument->setLaunch(launch);
    emit applied();
}
} // namespace wb
