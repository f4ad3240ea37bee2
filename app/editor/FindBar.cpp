#include "app/editor/FindBar.h"

#include "app/common/Widgets.h"

#include <QKeyEvent>
#include <QToolButton>

namespace wb {
using Sci = QsciScintilla;

FindBar::FindBar()
    : m_wanted(named<QLineEdit>("Find")), m_replacement(named<QLineEdit>("Replace with")),
      m_matchesCase(new QCheckBox(tr("Case"))), m_wholeWords(new QCheckBox(tr("Words"))), m_status(new QLabel) {
    const auto button = [this](const QString& text, auto action) {
        auto* made = named<QToolButton>(text);
        made->setText(text);
        connect(made, &QToolButton::clicked, this, action);
        return made;
    };
    m_wanted->setPlaceholderText(tr("Find"));
    m_replacement->setPlaceholderText(tr("Replace with"));
    m_replaceRow = row({m_replacement, button(tr("Replace"), [this] { replaceOne(); }),
                        button(tr("Replace All"), [this] { replaceAll(); })},
                       m_replacement);
    QWidget* findRow =
        row({m_wanted, m_status, button(tr("Previous"), [this] { find(false); }),
             button(tr("Next"), [this] { find(true); }), m_matchesCase, m_wholeWords, button("×", [this] { hide(); })},
            m_wanted);
    fillWith(this, column({findRow, m_replaceRow}, nullptr, 4));
    connect(m_wanted, &QLineEdit::textEdited, this,
            [this] { findFrom(int(m_editor->SendScintilla(Sci::SCI_GETSELECTIONSTART)), true); });
    hide();
}

void FindBar::open(bool withReplace) {
    if (m_editor->hasSelectedText() && !m_editor->selectedText().contains('\n'))
        m_wanted->setText(m_editor->selectedText());
    m_replaceRow->setVisible(withReplace);
    show();
    m_wanted->selectAll();
    m_wanted->setFocus();
}

void FindBar::keyPressEvent(QKeyEvent* event) {
    const bool isEnter = event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter;
    if (isEnter && m_replacement->hasFocus()) {
        replaceOne();
    } else if (isEnter) {
        find(!event->modifiers().testFlag(Qt::ShiftModifier));
    } else if (event->key() == Qt::Key_Escape) {
        hide();
        m_editor->setFocus();
    }
}

bool FindBar::select(int from, int to) {
    const QByteArray wanted = m_wanted->text().toUtf8();
    m_editor->SendScintilla(Sci::SCI_SETSEARCHFLAGS, (m_matchesCase->isChecked() ? Sci::SCFIND_MATCHCASE : 0) |
                                                         (m_wholeWords->isChecked() ? Sci::SCFIND_WHOLEWORD : 0));
    m_editor->SendScintilla(Sci::SCI_SETTARGETRANGE, from, to);
    const long found = wanted.isEmpty() ? -1
                                        : m_editor->SendScintilla(Sci::SCI_SEARCHINTARGET, uintptr_t(wanted.size()),
                                                                  wanted.constData());
    if (found < 0)
        return false;
    m_editor->ensureLineVisible(m_editor->locationOf(int(found)).line - 1);
    m_editor->SendScintilla(Sci::SCI_SETSEL, found, m_editor->SendScintilla(Sci::SCI_GETTARGETEND));
    return true;
}

void FindBar::findFrom(int position, bool forwards) {
    const int end = forwards ? m_editor->length() : 0;
    const bool found = select(position, end) || select(m_editor->length() - end, end);
    m_status->setText(found || m_wanted->text().isEmpty() ? "" : tr("Not found"));
}

void FindBar::find(bool forwards) {
    findFrom(int(m_editor->SendScintilla(forwards ? Sci::SCI_GETSELECTIONEND : Sci::SCI_GETSELECTIONSTART)), forwards);
}

void FindBar::replaceOne() {
    if (select(int(m_editor->SendScintilla(Sci::SCI_GETSELECTIONSTART)),
               int(m_editor->SendScintilla(Sci::SCI_GETSELECTIONEND))))
        m_editor->replaceSelectedText(m_replacement->text());
    find(true);
}

void FindBar::replaceAll() {
    int count = 0;
    m_editor->beginUndoAction();
    for (int from = 0; select(from, m_editor->length()); from = m_editor->position(), ++count)
        m_editor->replaceSelectedText(m_replacement->text());
    m_editor->endUndoAction();
    m_status->setText(tr("%1 replaced").arg(count));
}
} // namespace wb
