#pragma once
#include "core/explain/Finding.h"

#include <QFrame>
#include <QLabel>
#include <QPushButton>

namespace wb {
/// A message above the editor that blocks nothing.
class NoticeBar : public QFrame {
    Q_OBJECT
public:
    NoticeBar();
    void show(Severity severity, const QString& text, const QString& action = {},
              const std::function<void()>& onAction = {});
    /// Hides a mere note. Warnings and errors stay until the user closes them.
    void dropNote();

private:
    QLabel* m_text;
    QPushButton* m_action;
    std::function<void()> m_onAction;
    Severity m_severity = Severity::Note;
};
} // namespace wb
