#include "app/problems/ProblemsPanel.h"

#include "app/common/Strings.h"
#include "app/common/Theme.h"
#include "app/common/Widgets.h"

#include <QFileInfo>
#include <QSplitter>

namespace wb {
ProblemsPanel::ProblemsPanel()
    : m_list(named<QListWidget>("Problems")), m_explanation(new ExplanationView),
      m_fix(named<QPushButton>("Apply the fix")), m_fixAll(named<QPushButton>("Apply all certain fixes")) {
    auto* none = new QLabel(tr("No problems."));
    none->setAlignment(Qt::AlignCenter);
    none->setEnabled(false);
    addWidget(none);

    m_list->setFrameShape(QFrame::NoFrame);
    m_list->setWordWrap(true);
    m_list->setIconSize({12, 12});
    m_list->setSpacing(1);
    m_list->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_list->setVerticalScrollMode(QAbstractItemView::ScrollPerPixel);
    m_fix->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    m_fixAll->setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Fixed);
    auto* halves = new QSplitter;
    halves->addWidget(m_list);
    halves->addWidget(column({row({m_fix, m_fixAll}), m_explanation}, m_explanation));
    halves->setSizes({350, 650});
    addWidget(halves);

    const auto reveal = [this] {
        if (selected() && selected()->location.line > 0)
            emit locationRequested(selected()->location);
    };
    connect(m_list, &QListWidget::currentRowChanged, this, &ProblemsPanel::showSelected);
    connect(m_list, &QListWidget::itemClicked, this, reveal);
    connect(m_list, &QListWidget::itemActivated, this, reveal);
    connect(m_explanation, &ExplanationView::locationRequested, this, &ProblemsPanel::locationRequested);
    connect(m_fixAll, &QPushButton::clicked, this, &ProblemsPanel::applyAllFixes);
    connect(m_fix, &QPushButton::clicked, this, &ProblemsPanel::applyFix);
}

void ProblemsPanel::show(const Findings& findings, const std::string& file) {
    const std::string selectedBefore = selected() ? selected()->message : "";
    m_list->clear();
    m_findings = findings;
    const size_t fixes = certainFixesOf(findings).size();
    m_fixAll->setText(tr("Fix All (%1)").arg(fixes));
    m_fixAll->setVisible(fixes > 1);
    for (const Finding& finding : findings) {
        const Location& place = finding.location;
        const QString where = place.line == 0 ? ""
                              : place.file == file
                                  ? tr("Line %1: ").arg(place.line)
                                  : QFileInfo(qt(place.file)).fileName() + ":" + QString::number(place.line) + ": ";
        m_list->addItem(
            new QListWidgetItem(Theme::instance().iconOf(finding.severity), where + qt(finding.summary).remove('`')));
    }
    auto chosen = std::ranges::find(findings, selectedBefore, &Finding::message);
    if (chosen == findings.end())
        chosen = std::ranges::min_element(findings, {}, &Finding::severity);
    m_list->setCurrentRow(int(chosen - findings.begin()));
    setCurrentIndex(findings.empty() ? 0 : 1);
}

const Finding* ProblemsPanel::selected() const {
    return size_t(m_list->currentRow()) < m_findings.size() ? &m_findings[size_t(m_list->currentRow())] : nullptr;
}

void ProblemsPanel::showSelected() {
    const Finding* finding = selected();
    m_explanation->show(finding ? Findings{*finding} : Findings());
    m_fix->setVisible(finding && finding->fix);
    if (finding && finding->fix)
        m_fix->setText(tr("Fix: %1").arg(qt(finding->fix->title).replace("&", "&&")));
}

void ProblemsPanel::selectLine(int line) {
    const auto found =
        std::ranges::find(m_findings, line, [](const Finding& finding) { return finding.location.line; });
    if (found != m_findings.end())
        m_list->setCurrentRow(int(found - m_findings.begin()));
}

void ProblemsPanel::selectNext() {
    if (m_findings.empty())
        return;
    m_list->setCurrentRow((m_list->currentRow() + 1) % m_list->count());
    emit m_list->itemActivated(m_list->currentItem());
}

void ProblemsPanel::setFixesAllowed(bool allowed) {
    m_fix->setEnabled(allowed);
    m_fixAll->setEnabled(allowed);
}

void ProblemsPanel::applyFix() {
    if (selected() && selected()->fix && m_fix->isEnabled())
        emit fixesRequested({selected()->fix.value()});
}

void ProblemsPanel::applyAllFixes() {
    if (m_fixAll->isEnabled())
        emit fixesRequested(certainFixesOf(m_findings));
}
} // namespace wb
