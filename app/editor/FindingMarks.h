#pragma once
#include "app/editor/SourceEditor.h"

namespace wb {
/// Shows findings in an editor: a squiggle, a mark in the margin, and the cause under the line.
class FindingMarks : public QObject {
    Q_OBJECT
public:
    explicit FindingMarks(SourceEditor* editor);
    /// Shows those that lie in `file`.
    void show(const Findings& findings, const std::string& file);

signals:
    void markClicked(int line);

private:
    void applyTheme();
    void redraw();
    void underline(const Finding& finding);
    bool eventFilter(QObject* watched, QEvent* event) override;
    int columnsInView() const;

    SourceEditor* m_editor;
    Findings m_findings;
    int m_columns = 0;
};
} // namespace wb
