#include "app/editor/Highlighter.h"

#include "app/common/Strings.h"
#include "app/common/Theme.h"
#include "core/support/Files.h"

#include <KSyntaxHighlighting/Definition>
#include <KSyntaxHighlighting/FoldingRegion>
#include <KSyntaxHighlighting/Format>
#include <KSyntaxHighlighting/Repository>
#include <KSyntaxHighlighting/Theme>
#include <QApplication>
#include <Qsci/qsciscintilla.h>

namespace wb {
namespace {
using Sci = QsciScintilla;
constexpr qsizetype longestColouredLine = 4000; // a generated table on one line would stall the window

KSyntaxHighlighting::Repository& repository() {
    static KSyntaxHighlighting::Repository* const shared = [] {
        auto* made = new KSyntaxHighlighting::Repository;
        made->addCustomSearchPath(qt(resourceFolder().native()));
        return made;
    }();
    return *shared;
}
} // namespace

Highlighter::Highlighter(QsciScintilla* editor, const QString& language) : QObject(editor), m_editor(editor) {
    setDefinition(repository().definitionForName(language));
    editor->SendScintilla(Sci::SCI_SETLEXER, Sci::SCLEX_CONTAINER);
    editor->SendScintilla(Sci::SCI_SETIDLESTYLING, Sci::SC_IDLESTYLING_TOVISIBLE);
    connect(editor, &Sci::SCN_STYLENEEDED, this, &Highlighter::styleUpTo);
}

void Highlighter::applyTheme() {
    using Colours = KSyntaxHighlighting::Theme;
    const QPalette palette = QApplication::palette();
    m_editor->setFont(Theme::codeFont());
    m_editor->SendScintilla(Sci::SCI_STYLESETFORE, Sci::STYLE_DEFAULT, palette.text().color());
    m_editor->SendScintilla(Sci::SCI_STYLESETBACK, Sci::STYLE_DEFAULT, palette.base().color());
    m_editor->SendScintilla(Sci::SCI_STYLECLEARALL);
    m_editor->setMarginsBackgroundColor(palette.base().color());
    m_editor->setMarginsForegroundColor(Theme::instance().muted());
    m_editor->setCaretForegroundColor(palette.text().color());
    m_editor->setSelectionBackgroundColor(Theme::tinted(Theme::instance().accent(), 0.3F));
    m_editor->resetSelectionForegroundColor();
    const Colours colours = repository().theme(Theme::instance().isDark() ? "GitHub Dark" : "GitHub Light");
    for (int style = Colours::Keyword; style <= Colours::Error; ++style)
        m_editor->SendScintilla(Sci::SCI_STYLESETFORE, style,
                                style == Colours::Comment ? Theme::instance().muted()
                                                          : QColor(colours.textColor(Colours::TextStyle(style))));
}

void Highlighter::styleUpTo(int position) {
    const long first =
        std::min(m_editor->SendScintilla(Sci::SCI_LINEFROMPOSITION, m_editor->SendScintilla(Sci::SCI_GETENDSTYLED)),
                 long(m_lineEnds.size()));
    const long last = m_editor->SendScintilla(Sci::SCI_LINEFROMPOSITION, position);
    m_lineEnds.resize(size_t(first));
    m_editor->SendScintilla(Sci::SCI_STARTSTYLING, m_editor->SendScintilla(Sci::SCI_POSITIONFROMLINE, first));
    for (long line = first; line <= last; ++line)
        styleLine(line);
}

void Highlighter::styleLine(long line) {
    QByteArray bytes(m_editor->SendScintilla(Sci::SCI_LINELENGTH, line), '\0');
    m_editor->SendScintilla(Sci::SCI_GETLINE, line, bytes.data());
    m_text = QString::fromUtf8(bytes.left(longestColouredLine));
    while (m_text.endsWith('\n') || m_text.endsWith('\r'))
        m_text.chop(1);
    const LineEnd before = m_lineEnds.empty() ? LineEnd() : m_lineEnds.back();
    m_depth = before.depth;
    m_styles.clear();
    const KSyntaxHighlighting::State state = highlightLine(m_text, before.state);
    m_lineEnds.push_back({state, m_depth});
    m_styles = m_styles.leftJustified(bytes.size(), '\0', true);
    m_editor->SendScintilla(Sci::SCI_SETSTYLINGEX, uintptr_t(m_styles.size()), m_styles.constData());
    m_editor->SendScintilla(Sci::SCI_SETFOLDLEVEL, line,
                            (Sci::SC_FOLDLEVELBASE + std::min(before.depth, 1000)) |
                                (m_depth > before.depth ? Sci::SC_FOLDLEVELHEADERFLAG : 0));
}

// Formats come in order and leave no gaps. Their lengths count UTF-16 units, and Scintilla's count bytes.
void Highlighter::applyFormat(int offset, int length, const KSyntaxHighlighting::Format& format) {
    m_styles.append(QStringView(m_text).mid(offset, length).toUtf8().size(), char(format.textStyle()));
}

void Highlighter::applyFolding(int /*offset*/, int /*length*/, KSyntaxHighlighting::FoldingRegion region) {
    m_depth = std::max(m_depth + (region.type() == KSyntaxHighlighting::FoldingRegion::Begin ? 1 : -1), 0);
}
} // namespace wb
