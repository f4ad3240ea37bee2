#include "app/program/OutputPane.h"

#include "app/common/Theme.h"
#include "app/common/Widgets.h"

#include <QScrollBar>
#include <QToolButton>

namespace wb {
namespace {
constexpr size_t mostShownBytes = 200'000; // laying out more would stall the window
} // namespace

OutputPane::OutputPane() : m_text(named<QPlainTextEdit>("Output")), m_line(named<QLineEdit>("Input")) {
    m_text->setReadOnly(true);
    m_text->setUndoRedoEnabled(false);
    m_text->setFont(Theme::codeFont());
    m_text->setFrameShape(QFrame::NoFrame);
    m_text->setLineWrapMode(QPlainTextEdit::NoWrap);
    m_text->setPlaceholderText(tr("What is printed appears here."));
    m_line->setPlaceholderText(tr("Type the program's input here, and press Enter"));
    auto* close = named<QToolButton>("End the input");
    close->setText(tr("End Input"));
    m_inputRow = row({m_line, close}, m_line, 2);
    fillWith(this, column({m_text, m_inputRow}, m_text));
    m_inputRow->hide();
    m_flush.setSingleShot(true);
    connect(&m_flush, &QTimer::timeout, this, &OutputPane::flush);
    connect(m_line, &QLineEdit::returnPressed, this, &OutputPane::sendLine);
    connect(close, &QToolButton::clicked, this, &OutputPane::endProgram);
}

void OutputPane::show(std::string_view output, std::string_view errorOutput) {
    m_text->clear();
    m_waiting.clear();
    m_shownBytes = 0;
    append(output, false);
    append(errorOutput, true);
    flush();
    m_text->moveCursor(QTextCursor::Start);
}

void OutputPane::beginProgram(const std::shared_ptr<ProgramInput>& input) {
    show({}, {});
    m_input = input;
    m_inputRow->show();
}

void OutputPane::endProgram() {
    flush();
    if (const auto input = std::exchange(m_input, {}))
        input->close();
    m_inputRow->hide();
}

void OutputPane::append(std::string_view text, bool isError) {
    if (text.empty() || m_shownBytes > mostShownBytes)
        return;
    if (m_waiting.empty() || m_waiting.back().second != isError)
        m_waiting.emplace_back(QString(), isError);
    m_waiting.back().first += m_decoder(QByteArrayView(text.substr(0, mostShownBytes - m_shownBytes)));
    m_shownBytes += text.size();
    if (m_shownBytes > mostShownBytes)
        m_waiting.emplace_back(tr("\n[The rest is not shown. The command line prints up to 4 MiB.]\n"), true);
    if (!m_flush.isActive())
        m_flush.start(16);
}

void OutputPane::flush() {
    for (const auto& [text, isError] : std::exchange(m_waiting, {}))
        insert(text, isError ? Theme::instance().of(Severity::Error) : QColor());
}

void OutputPane::insert(const QString& text, const QColor& colour) {
    QScrollBar& bar = *m_text->verticalScrollBar();
    const bool followsEnd = bar.value() == bar.maximum();
    QTextCharFormat format;
    if (colour.isValid())
        format.setForeground(colour);
    QTextCursor end(m_text->document());
    end.movePosition(QTextCursor::End);
    end.insertText(text, format);
    if (followsEnd)
        bar.setValue(bar.maximum());
}

void OutputPane::sendLine() {
    const QString line = m_line->text() + "\n";
    flush();
    if (m_input && m_input->write(line.toStdString(), false)) {
        insert(line, Theme::instance().accent());
        m_line->clear();
    }
}
} // namespace wb
