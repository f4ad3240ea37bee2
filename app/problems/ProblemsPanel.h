#pragma once
#include "app/problems/ExplanationView.h"

#include <QListWidget>
#include <QPushButton>
#include <QStackedWidget>

namespace wb {
/// The list of findings, and beside it the account of the selected one.
class ProblemsPanel : public QStackedWidget {
    Q_OBJECT
public:
    ProblemsPanel();

    /// Findings in other files than `file` show their file's name.
    void show(const Findings& findings, const std::string& file);
    void selectLine(int line);
    void selectNext();
    /// Fixes are placed by line and column, so they hold only for the text that they were made for.
    void setFixesAllowed(bool allowed);
    void applyFix();
    /// Those that are certain.
    void applyAllFixes();

signals:
    void locationRequested(const wb::Location& location);
    void fixesRequested(const std::vector<wb::Fix>& fixes);

private:
    const Finding* selected() const;
    void showSelected();

    Findings m_findings;
    QListWidget* m_list;
    ExplanationView* m_explanation;
    QPushButton* m_fix;
    QPushButton* m_fixAll;
};
} // namespace wb
