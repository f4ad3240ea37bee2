#pragma once
#include "app/editor/SourceEditor.h"

#include <QCheckBox>
#include <QLabel>
#include <QLineEdit>
#include <QPointer>

namespace wb {
class FindBar : public QWidget {
    Q_OBJECT
public:
    FindBar();
    void setEditor(SourceEditor* editor) { m_editor = editor; }
    void open(bool withReplace);
    void find(bool forwards);

protected:
    void keyPressEvent(QKeyEvent* event) override;

private:
    /// Selects the first match from `from` towards `to`, which may lie before it.
    bool select(int from, int to);
    void findFrom(int position, bool forwards);
    void replaceOne();
    void replaceAll();

    QPointer<SourceEditor> m_editor;
    QLineEdit* m_wanted;
    QLineEdit* m_replacement;
    QCheckBox* m_matchesCase;
    QCheckBox* m_wholeWords;
    QLabel* m_status;
    QWidget* m_replaceRow = nullptr;
};
} // namespace wb
