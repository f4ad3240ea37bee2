#pragma once
#include "app/common/LatestJob.h"
#include "app/problems/ExplanationView.h"
#include "core/engine/Doctor.h"

#include <QDialog>
#include <QLabel>
#include <QProcess>
#include <QPushButton>

namespace wb {
/// The doctor's report, with a button that fetches the NVRTC that is missing.
class SetupDialog : public QDialog {
    Q_OBJECT
public:
    /// It has an engine of its own, so that it need not wait for a run.
    explicit SetupDialog(QWidget* parent);

signals:
    void fetched();

private:
    void examine();
    void present(const Diagnosis& diagnosis);
    void fetch();

    QLabel* m_facts;
    ExplanationView* m_findings;
    QLabel* m_status;
    QPushButton* m_fetch;
    int m_series = 0;
    QProcess m_fetcher;
    Engine m_engine;
    LatestJob m_job;
};
} // namespace wb
