#include "app/document/CodeAssistant.h"

#include "app/common/Strings.h"
#include "core/support/Text.h"

#include <KSyntaxHighlighting/Theme>
#include <QToolTip>

namespace wb {
namespace {
using Sci = QsciScintilla;
constexpr int lettersBeforeCompletion = 3;

int wordStart(const SourceEditor& editor, int position) {
    return int(editor.SendScintilla(Sci::SCI_WORDSTARTPOSITION, position, true));
}

bool isInCode(const SourceEditor& editor, int position) {
    editor.SendScintilla(Sci::SCI_COLOURISE,
                         editor.SendScintilla(Sci::SCI_POSITIONFROMLINE, editor.locationOf(position).line - 1),
                         position + 1);
    const long style = editor.SendScintilla(Sci::SCI_GETSTYLEAT, position);
    using Style = KSyntaxHighlighting::Theme;
    return style != Style::Comment && style != Style::String && style != Style::DecVal && style != Style::Preprocessor;
}
} // namespace

void CodeAssistant::attach(Document* document) {
    SourceEditor* editor = document->editor();
    editor->SendScintilla(Sci::SCI_SETMOUSEDWELLTIME, 400);
    editor->SendScintilla(Sci::SCI_AUTOCSETMAXHEIGHT, 10);
    connect(editor, &SourceEditor::SCN_CHARADDED, this,
            [this, document](int character) { onTyped(document, character); });
    connect(editor, &SourceEditor::SCN_DWELLSTART, this,
            [this, document](int position) { showHover(document, position); });
    connect(editor, &SourceEditor::SCN_DWELLEND, this, &QToolTip::hideText);
}

void CodeAssistant::ask(Document* document, AssistRequest::Kind kind, int position, const Answer& answer) {
    const Request current = document->request(Request::Goal::Check);
    const Location place = document->editor()->locationOf(position);
    const AssistRequest request{kind,
                                current.source,
                                {document->latestPlan() ? document->latestPlan()->device.architecture
                                                        : chooseDevice("sim", "", {})->architecture,
                                 current.launch.defines},
                                place.line,
                                place.column};
    m_job.start([this, request](const std::stop_token& stop) { return m_engine.assist(request, stop); },
                [editor = QPointer(document->editor()), answer](const Result<Assistance>& assistance) {
                    if (editor && assistance)
                        answer(*editor, *assistance);
                });
}

void CodeAssistant::onTyped(Document* document, int character) {
    const SourceEditor& editor = *document->editor();
    const int position = editor.position();
    if (character == ')' || character == ';' || character == '\n')
        editor.SendScintilla(Sci::SCI_CALLTIPCANCEL);
    else if (!isInCode(editor, position - 1))
        return;
    else if (character == '(')
        showSignature(document);
    else if (character == '.' || position - wordStart(editor, position) == lettersBeforeCompletion)
        complete(document);
}

void CodeAssistant::complete(Document* document) {
    const int start = wordStart(*document->editor(), document->editor()->position());
    ask(document, AssistRequest::Kind::Complete, start, [start](SourceEditor& editor, const Assistance& assistance) {
        if (wordStart(editor, editor.position()) != start) // the typing has moved on
            return;
        const std::string typed = editor.text(start, editor.position()).toStdString();
        std::vector<std::string> names;
        std::ranges::copy_if(assistance.completions, std::back_inserter(names),
                             [&](const std::string& name) { return name.starts_with(typed); });
        editor.SendScintilla(Sci::SCI_AUTOCSETSEPARATOR, ' ');
        if (!names.empty() && names[0] != typed)
            editor.SendScintilla(Sci::SCI_AUTOCSHOW, uintptr_t(typed.size()), joined(names, " ").c_str());
    });
}

void CodeAssistant::showSignature(Document* document) {
    const int afterBracket = document->editor()->position();
    const int start = wordStart(*document->editor(), afterBracket - 1);
    ask(document, AssistRequest::Kind::Describe, start,
        [start, afterBracket](SourceEditor& editor, const Assistance& assistance) {
            if (!assistance.signatures.empty() && editor.position() >= afterBracket &&
                !editor.text(afterBracket, editor.position()).contains(')'))
                editor.SendScintilla(Sci::SCI_CALLTIPSHOW, uintptr_t(start),
                                     joined(assistance.signatures, "\n").c_str());
        });
}

void CodeAssistant::showHover(Document* document, int position) {
    if (position < 0 || m_job.isBusy() || !isInCode(*document->editor(), position))
        return;
    ask(document, AssistRequest::Kind::Describe, position,
        [position](SourceEditor& editor, const Assistance& assistance) {
            const QPoint at(int(editor.SendScintilla(Sci::SCI_POINTXFROMPOSITION, 0, position)),
                            int(editor.SendScintilla(Sci::SCI_POINTYFROMPOSITION, 0, position)) + 8);
            if (!assistance.signatures.empty())
                QToolTip::showText(editor.viewport()->mapToGlobal(at),
                                   "<pre>" + escaped(joined(assistance.signatures, "\n")) + "</pre>" +
                                       escaped(assistance.comment),
                                   &editor);
        });
}

void CodeAssistant::goToDefinition(Document* document) {
    ask(document, AssistRequest::Kind::Describe, wordStart(*document->editor(), document->editor()->position()),
        [this](SourceEditor&, const Assistance& assistance) {
            if (assistance.definition.line > 0)
                emit definitionFound(assistance.definition);
        });
}
} // namespace wb
