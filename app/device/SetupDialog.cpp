#include "app/device/SetupDialog.h"

#include "app/common/Strings.h"
#include "app/common/Widgets.h"

namespace wb {
SetupDialog::SetupDialog(QWidget* parent)
    : QDialog(parent), m_facts(richLabel("Set-up facts")), m_findings(new ExplanationView),
      m_status(richLabel("Fetch status")), m_fetch(named<QPushButton>("Fetch NVRTC")) {
    setWindowTitle(tr("Set-up"));
    setAttribute(Qt::WA_DeleteOnClose);
    resize(720, 460);
    auto* close = new QPushButton(tr("Close"));
    close->setDefault(true);
    fillWith(this, column({m_facts, m_findings, row({m_status, m_fetch, close}, m_status)}, m_findings, 10));
    connect(close, &QPushButton::clicked, this, &QDialog::accept);
    connect(m_fetch, &QPushButton::clicked, this, &SetupDialog::fetch);
    connect(&m_fetcher, &QProcess::errorOccurred, this,
            [this] { m_status->setText(m_fetcher.errorString().toHtmlEscaped()); });
    connect(&m_fetcher, &QProcess::finished, this, [this](int status) {
        m_fetch->setEnabled(true);
        if (status != 0)
            return m_status->setText(
                tr("The download failed: %1")
                    .arg(QString::fromUtf8(m_fetcher.readAllStandardError()).right(400).toHtmlEscaped()));
        examine();
        emit fetched();
    });
    examine();
}

void SetupDialog::examine() {
    m_facts->setText(tr("Looking…"));
    m_fetch->hide();
    m_job.start([this](const std::stop_token&) { return diagnose(m_engine); },
                [this](const Diagnosis& diagnosis) { present(diagnosis); });
}

void SetupDialog::present(const Diagnosis& diagnosis) {
    QString rows;
    for (const auto& [name, text] : diagnosis.facts())
        rows += "<tr><td style='padding-right:12px; white-space:nowrap'><b>" + escaped(name) + "</b></td><td>" +
                escaped(text) + "</td></tr>";
    m_facts->setText("<table cellspacing='4'>" + rows + "</table>");
    m_findings->show(diagnosis.findings.empty() ? Findings{{.summary = "Everything fits together."}}
                                                : diagnosis.findings);
    m_series = diagnosis.seriesToFetch;
    m_fetch->setVisible(m_series != 0);
    m_fetch->setText(tr("Fetch CUDA %1").arg(m_series));
    m_status->setText(m_series != 0 ? tr("This downloads NVIDIA's files for your user only. They are under the NVIDIA "
                                         "Software License Agreement.")
                                    : "");
}

void SetupDialog::fetch() {
    m_fetch->setEnabled(false);
    m_status->setText(tr("Downloading…"));
    m_fetcher.start(qt(nvrtcFetcher().native()), {QString::number(m_series)});
}
} // namespace wb
