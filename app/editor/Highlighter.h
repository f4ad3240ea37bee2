#pragma once
#include <KSyntaxHighlighting/AbstractHighlighter>
#include <KSyntaxHighlighting/State>
#include <QObject>

class QsciScintilla;

namespace wb {
/// Colours and folds a Scintilla with KSyntaxHighlighting, as far as Scintilla asks for it.
class Highlighter : public QObject, private KSyntaxHighlighting::AbstractHighlighter {
public:
    /// `language` is the name of a definition in resources/syntax.
    Highlighter(QsciScintilla* editor, const QString& language);
    /// Sets the font, the paper, and the colours of its styles, which are numbered as KSyntaxHighlighting numbers its
    /// own.
    void applyTheme();

private:
    struct LineEnd {
        KSyntaxHighlighting::State state;
        int depth = 0;
    };

    void styleUpTo(int position);
    void styleLine(long line);
    void applyFormat(int offset, int length, const KSyntaxHighlighting::Format& format) override;
    void applyFolding(int offset, int length, KSyntaxHighlighting::FoldingRegion region) override;

    QsciScintilla* m_editor;
    std::vector<LineEnd> m_lineEnds;
    QString m_text;
    QByteArray m_styles;
    int m_depth = 0;
};
} // namespace wb
