#include "app/editor/FindingMarks.h"

#include "app/common/Strings.h"
#include "app/common/Theme.h"

#include <QEvent>

namespace wb {
namespace {
using Sci = QsciScintilla;
constexpr int markMargin = 1;
constexpr int firstIndicator = 8; // one of each of these three for each Severity
constexpr int firstMarker = 0;
constexpr int firstAnnotationStyle = 48;
constexpr std::array severities{Severity::Error, Severity::Warning, Severity::Note};

QString wrapped(const QString& text, qsizetype columns) {
    QStringList lines{QString()};
    for (const QString& word : text.split(' ')) {
        if (!lines.back().isEmpty() && lines.back().size() + word.size() >= columns)
            lines.append(QString());
        lines.back() += (lines.back().isEmpty() ? "" : " ") + word;
    }
    return lines.mid(0, 4).join('\n');
}
} // namespace

FindingMarks::FindingMarks(SourceEditor* editor) : QObject(editor), m_editor(editor) {
    editor->setMarginWidth(markMargin, 12);
    editor->setMarginSensitivity(markMargin, true);
    editor->setAnnotationDisplay(QsciScintilla::AnnotationIndented);
    for (const Severity severity : severities) {
        editor->markerDefine(severity == Severity::Warning ? QsciScintilla::RightTriangle : QsciScintilla::Circle,
                             firstMarker + int(severity));
        editor->indicatorDefine(QsciScintilla::SquiggleIndicator, firstIndicator + int(severity));
    }
    connect(editor, &SourceEditor::restyled, this, &FindingMarks::applyTheme);
    connect(editor, &SourceEditor::marginClicked, this, [this](int, int line) { emit markClicked(line + 1); });
    editor->viewport()->installEventFilter(this);
    applyTheme();
}

void FindingMarks::applyTheme() {
    for (const Severity severity : severities) {
        const QColor colour = Theme::instance().of(severity);
        m_editor->setMarkerBackgroundColor(colour, firstMarker + int(severity));
        m_editor->setMarkerForegroundColor(colour, firstMarker + int(severity));
        m_editor->setIndicatorForegroundColor(colour, firstIndicator + int(severity));
        m_editor->SendScintilla(Sci::SCI_STYLESETFORE, firstAnnotationStyle + int(severity), colour);
        m_editor->SendScintilla(Sci::SCI_STYLESETBACK, firstAnnotationStyle + int(severity),
                                Theme::tinted(colour, 0.1F));
    }
}

void FindingMarks::show(const Findings& findings, const std::string& file) {
    const bool hadNone = std::exchange(m_findings, {}).empty();
    std::ranges::copy_if(findings, std::back_inserter(m_findings), [&](const Finding& finding) {
        return finding.location.file == file && finding.location.line > 0;
    });
    std::ranges::stable_sort(m_findings, {}, &Finding::severity);
    if (!hadNone || !m_findings.empty()) // it repaints the whole editor
        redraw();
}

int FindingMarks::columnsInView() const {
    const int margins =
        m_editor->marginWidth(0) + m_editor->marginWidth(1) + m_editor->marginWidth(2) + m_editor->marginWidth(3);
    return (m_editor->viewport()->width() - margins) * 20 /
           std::max(
               int(m_editor->SendScintilla(Sci::SCI_TEXTWIDTH, uintptr_t(Sci::STYLE_DEFAULT), "xxxxxxxxxxxxxxxxxxxx")),
               1);
}

bool FindingMarks::eventFilter(QObject* /*watched*/, QEvent* event) {
    if (event->type() == QEvent::Resize && !m_findings.empty() && std::abs(columnsInView() - m_columns) > 2)
        redraw();
    return false;
}

void FindingMarks::underline(const Finding& finding) {
    const long lineEnd = m_editor->SendScintilla(Sci::SCI_GETLINEENDPOSITION, finding.location.line - 1);
    // A check at run time knows its statement, and not the word within it.
    const bool marksWord = isFromCompiler(finding) && finding.location.column > 0;
    const long start = std::max(
        std::min(long(m_editor->positionOf({{}, finding.location.line, marksWord ? finding.location.column : 0})),
                 lineEnd - 1),
        0L);
    const long end =
        marksWord ? std::max(m_editor->SendScintilla(Sci::SCI_WORDENDPOSITION, start, true), start + 1) : lineEnd;
    m_editor->SendScintilla(Sci::SCI_SETINDICATORCURRENT, firstIndicator + int(finding.severity));
    m_editor->SendScintilla(Sci::SCI_INDICATORFILLRANGE, start, end - start);
}

void FindingMarks::redraw() {
    m_columns = columnsInView();
    m_editor->clearAnnotations();
    for (const Severity severity : severities) {
        m_editor->markerDeleteAll(firstMarker + int(severity));
        m_editor->SendScintilla(Sci::SCI_SETINDICATORCURRENT, firstIndicator + int(severity));
        m_editor->SendScintilla(Sci::SCI_INDICATORCLEARRANGE, 0, m_editor->length());
    }
    for (const Finding& finding : m_findings) {
        const int line = finding.location.line - 1;
        if (line >= m_editor->lines() || !m_editor->annotation(line).isEmpty())
            continue;
        m_editor->markerAdd(line, firstMarker + int(finding.severity));
        if (finding.severity != Severity::Note)
            underline(finding);
        m_editor->annotate(line,
                           wrapped(qt(finding.summary), std::max(m_columns - m_editor->indentation(line) - 3, 30)),
                           firstAnnotationStyle + int(finding.severity));
    }
}
} // namespace wb
