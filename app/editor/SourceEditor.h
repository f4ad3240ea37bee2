#pragma once
#include "core/explain/Finding.h"

#include <Qsci/qsciscintilla.h>

namespace wb {
class Highlighter;

/// The text editor. Positions count bytes of UTF-8, as the compiler's columns do.
class SourceEditor : public QsciScintilla {
    Q_OBJECT
public:
    SourceEditor();

    /// Starts over with this text: unmodified, with no undo history, and with the line endings that it has.
    void load(const QString& text);
    std::string bytes() const;
    int position() const;
    int positionOf(const Location& location) const;
    Location locationOf(int position) const;
    void goTo(const Location& location);
    /// As one undo step.
    void replaceRange(int position, int length, const QByteArray& text);
    void toggleComment();
    /// Scrolls to the first line and column, once the present edit has settled.
    void showStart();
    /// Repairs the whole text, as one undo step.
    void repair();

signals:
    /// A paste has replaced all, or nearly all, of the text.
    void replacedByPaste();
    /// After any repair of it.
    void pasteSettled();
    /// What a repair changed, or "" if it found nothing. One undo takes it back.
    void repaired(const QString& summary);
    void restyled();

protected:
    void keyPressEvent(QKeyEvent* event) override;
    bool event(QEvent* event) override;

    bool canInsertFromMimeData(const QMimeData* source) const override;
    QByteArray fromMimeData(const QMimeData* source, bool& rectangular) const override;

private:
    void applyTheme();
    void fitLineNumbers();
    void indentAfter(int character);
    void onPasted(int start, int keptBytes);
    bool repairRange(int begin, int end);

    Highlighter* m_highlighter;
};
} // namespace wb
