#include "app/editor/SourceEditor.h"

#include "app/common/Strings.h"
#include "app/common/Theme.h"
#include "app/editor/Highlighter.h"
#include "core/paste/Repair.h"

#include <KSyntaxHighlighting/Theme>
#include <QApplication>
#include <QKeyEvent>
#include <QMimeData>
#include <QTimer>
#include <Qsci/qscicommandset.h>

namespace wb {
namespace {
constexpr int repairedIndicator = 12;
constexpr int spacesPerIndent = 4;
} // namespace

SourceEditor::SourceEditor() : m_highlighter(new Highlighter(this, "Warpbench CUDA")) {
    setAccessibleName(tr("Source"));
    setUtf8(true);
    setFrameShape(QFrame::NoFrame);
    setTabWidth(spacesPerIndent);
    setIndentationsUseTabs(false);
    setBackspaceUnindents(true);
    setBraceMatching(SloppyBraceMatch);
    setFolding(PlainFoldStyle);
    setCaretLineVisible(true);
    SendScintilla(SCI_SETCARETLINEVISIBLEALWAYS, 1); // other panels point to lines without giving up the focus
    setMarginLineNumbers(0, true);
    setExtraAscent(1);
    setExtraDescent(1);
    setScrollWidth(1);
    setScrollWidthTracking(true);
    indicatorDefine(FullBoxIndicator, repairedIndicator);
    // These keys belong to the window's menus.
    for (const int key : {Qt::Key_Slash, Qt::Key_L, Qt::Key_T, Qt::Key_Plus, Qt::Key_Minus})
        if (QsciCommand* command = standardCommands()->boundTo(int(Qt::CTRL) | key))
            command->setKey(0);
    connect(this, &SourceEditor::SCN_CHARADDED, this, &SourceEditor::indentAfter);
    connect(this, &SourceEditor::linesChanged, this, &SourceEditor::fitLineNumbers);
    connect(this, &SourceEditor::SCN_ZOOM, this, &SourceEditor::fitLineNumbers);
    connect(&Theme::instance(), &Theme::changed, this, &SourceEditor::applyTheme);
    applyTheme();
}

void SourceEditor::applyTheme() {
    const Theme& theme = Theme::instance();
    const QPalette colours = QApplication::palette();
    const QColor base = colours.base().color();

    m_highlighter->applyTheme();

    setFoldMarginColors(base, base);
    for (const int marker : {SC_MARKNUM_FOLDER, SC_MARKNUM_FOLDEROPEN}) {
        SendScintilla(SCI_MARKERDEFINE, marker, marker == SC_MARKNUM_FOLDER ? SC_MARK_ARROW : SC_MARK_ARROWDOWN);
        SendScintilla(SCI_MARKERSETFORE, marker, marker == SC_MARKNUM_FOLDER ? theme.muted() : theme.line());
        SendScintilla(SCI_MARKERSETBACK, marker, marker == SC_MARKNUM_FOLDER ? theme.muted() : theme.line());
    }

    setCaretLineBackgroundColor(Theme::tinted(theme.muted(), 0.14F));

    setMatchedBraceBackgroundColor(Theme::tinted(theme.good(), 0.3F));
    setMatchedBraceForegroundColor(colours.text().color());
    setUnmatchedBraceForegroundColor(theme.of(Severity::Error));
    setCallTipsBackgroundColor(colours.window().color());
    setCallTipsForegroundColor(colours.text().color());
    setCallTipsHighlightColor(theme.accent());
    QColor repairedColour = theme.good();
    repairedColour.setAlpha(45);
    setIndicatorForegroundColor(repairedColour, repairedIndicator);
    setIndicatorOutlineColor(repairedColour, repairedIndicator);
    fitLineNumbers();
    emit restyled();
}

void SourceEditor::fitLineNumbers() {
    setMarginWidth(0, QString::number(std::max(lines(), 10) * 10));
}

void SourceEditor::showStart() {
    QTimer::singleShot(0, this, [this] {
        SendScintilla(SCI_SETFIRSTVISIBLELINE, 0);
        SendScintilla(SCI_SETXOFFSET, 0);
    });
}

void SourceEditor::load(const QString& text) {
    setEolMode(text.contains("\r\n") ? EolWindows : EolUnix);
    setText(text);
    SendScintilla(SCI_EMPTYUNDOBUFFER);
    setModified(false);
}

std::string SourceEditor::bytes() const {
    return {static_cast<const char*>(SendScintillaPtrResult(SCI_GETCHARACTERPOINTER)), size_t(length())};
}

int SourceEditor::position() const {
    return int(SendScintilla(SCI_GETCURRENTPOS));
}

int SourceEditor::positionOf(const Location& location) const {
    const long line = std::clamp(location.line - 1, 0, lines() - 1);
    if (location.column == 0)
        return int(SendScintilla(SCI_GETLINEINDENTPOSITION, line));
    return int(std::min(SendScintilla(SCI_POSITIONFROMLINE, line) + location.column - 1,
                        SendScintilla(SCI_GETLINEENDPOSITION, line)));
}

Location SourceEditor::locationOf(int position) const {
    const long line = SendScintilla(SCI_LINEFROMPOSITION, position);
    return {{}, int(line) + 1, position - int(SendScintilla(SCI_POSITIONFROMLINE, line)) + 1};
}

void SourceEditor::goTo(const Location& location) {
    ensureLineVisible(location.line - 1);
    SendScintilla(SCI_GOTOPOS, positionOf(location));
}

void SourceEditor::replaceRange(int position, int length, const QByteArray& text) {
    SendScintilla(SCI_SETTARGETRANGE, position, position + length);
    SendScintilla(SCI_REPLACETARGET, uintptr_t(text.size()), text.constData());
}

void SourceEditor::toggleComment() {
    const int selectionEnd = int(SendScintilla(SCI_GETSELECTIONEND));
    const int first = locationOf(int(SendScintilla(SCI_GETSELECTIONSTART))).line;
    const int last = locationOf(hasSelectedText() ? selectionEnd - 1 : selectionEnd).line;
    std::vector<int> filled;
    for (int line = first; line <= last; ++line)
        if (!text(line - 1).trimmed().isEmpty())
            filled.push_back(line);
    const bool areComments =
        std::ranges::all_of(filled, [&](int line) { return text(line - 1).trimmed().startsWith("//"); });
    beginUndoAction();
    for (const int line : filled)
        replaceRange(positionOf({{}, line, 0}),
                     !areComments                                 ? 0
                     : text(line - 1).trimmed().startsWith("// ") ? 3
                                                                  : 2,
                     areComments ? "" : "// ");
    endUndoAction();
}

void SourceEditor::indentAfter(int character) {
    const int line = locationOf(position()).line - 1;
    if (character == '\n' && line > 0) {
        setIndentation(line, indentation(line - 1) +
                                 (text(line - 1).trimmed().endsWith('{') && !text(line).trimmed().startsWith('}')
                                      ? spacesPerIndent
                                      : 0));
        SendScintilla(SCI_GOTOPOS, positionOf({{}, line + 1, 0}));
    } else if (character == '}' && text(line).trimmed() == "}") {
        SendScintilla(SCI_COLOURISE, SendScintilla(SCI_GETENDSTYLED), position()); // braces match only within a style
        if (const long opening = SendScintilla(SCI_BRACEMATCH, position() - 1, 0L); opening >= 0)
            setIndentation(line, indentation(locationOf(int(opening)).line - 1));
    }
}

void SourceEditor::keyPressEvent(QKeyEvent* event) {
    SendScintilla(SCI_SETINDICATORCURRENT, repairedIndicator);
    SendScintilla(SCI_INDICATORCLEARRANGE, 0, length());
    QsciScintilla::keyPressEvent(event);
}

bool SourceEditor::event(QEvent* event) {
    // Scintilla would take Ctrl+Enter for a line break.
    if (event->type() == QEvent::ShortcutOverride && (static_cast<QKeyEvent*>(event)->key() == Qt::Key_Return ||
                                                      static_cast<QKeyEvent*>(event)->key() == Qt::Key_Enter))
        return false;
    return QsciScintilla::event(event);
}

// A dropped file is for the window to open.
bool SourceEditor::canInsertFromMimeData(const QMimeData* source) const {
    return !source->hasUrls() && QsciScintilla::canInsertFromMimeData(source);
}

// Every way of pasting passes through here, just before the text goes in.
QByteArray SourceEditor::fromMimeData(const QMimeData* source, bool& rectangular) const {
    QByteArray pasted = QsciScintilla::fromMimeData(source, rectangular);
    const auto start = int(SendScintilla(SCI_GETSELECTIONSTART));
    const int kept = length() - int(SendScintilla(SCI_GETSELECTIONEND)) + start;
    auto* self = const_cast<SourceEditor*>(this);
    if (!rectangular)
        QMetaObject::invokeMethod(
            self, [self, start, kept] { self->onPasted(start, kept); }, Qt::QueuedConnection);
    return pasted;
}

void SourceEditor::onPasted(int start, int keptBytes) {
    const int pastedBytes = length() - keptBytes;
    if (pastedBytes <= 0 || position() != start + pastedBytes) // it was dropped somewhere else, or has been undone
        return;
    if (keptBytes * 10 < pastedBytes)
        emit replacedByPaste();
    SendScintilla(SCI_COLOURISE, SendScintilla(SCI_GETENDSTYLED), start);
    const long style = start > 0 ? SendScintilla(SCI_GETSTYLEAT, start - 1) : 0;
    if (style != KSyntaxHighlighting::Theme::Comment && style != KSyntaxHighlighting::Theme::String)
        repairRange(start, start + pastedBytes);
    emit pasteSettled();
}

void SourceEditor::repair() {
    if (!repairRange(0, length()))
        emit repaired({});
}

bool SourceEditor::repairRange(int begin, int end) {
    const RepairedText result = repairPaste(std::string_view(bytes()).substr(size_t(begin), size_t(end - begin)));
    if (result.changes.empty())
        return false;
    replaceRange(begin, end - begin, QByteArray::fromStdString(result.text));
    SendScintilla(SCI_GOTOPOS, begin + int(result.text.size()));
    SendScintilla(SCI_SETINDICATORCURRENT, repairedIndicator);
    RepairedText placed = result;
    for (RepairedText::Change& change : placed.changes) {
        change.line += locationOf(begin).line - 1;
        const int start = positionOf({{}, change.line, 0});
        SendScintilla(SCI_INDICATORFILLRANGE, start, SendScintilla(SCI_GETLINEENDPOSITION, change.line - 1) - start);
    }
    emit repaired(qt(placed.summary()));
    return true;
}
} // namespace wb
