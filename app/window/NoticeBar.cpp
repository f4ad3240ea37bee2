#include "app/window/NoticeBar.h"

#include "app/common/Theme.h"
#include "app/common/Widgets.h"

#include <QToolButton>

namespace wb {
NoticeBar::NoticeBar() : m_text(richLabel("Notice")), m_action(named<QPushButton>("Notice action")) {
    auto* close = named<QToolButton>("Close the notice");
    close->setText("×");
    close->setAutoRaise(true);
    setAutoFillBackground(true);
    fillWith(this, row({m_text, m_action, close}, m_text, 4));
    connect(close, &QToolButton::clicked, this, &QWidget::hide);
    connect(m_action, &QPushButton::clicked, this, [this] {
        hide();
        std::exchange(m_onAction, {})();
    });
    hide();
}

void NoticeBar::show(Severity severity, const QString& text, const QString& action,
                     const std::function<void()>& onAction) {
    QPalette colours;
    colours.setColor(QPalette::Window, Theme::tinted(Theme::instance().of(severity), 0.18F));
    setPalette(colours);
    m_severity = severity;
    m_text->setText(text.toHtmlEscaped());
    m_action->setText(action);
    m_action->setVisible(!action.isEmpty());
    m_onAction = onAction;
    QFrame::show();
}

void NoticeBar::dropNote() {
    if (m_severity == Severity::Note)
        hide();
}
} // namespace wb
