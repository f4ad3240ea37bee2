#pragma once
#include "core/engine/ProgramStreams.h"

#include <QLineEdit>
#include <QPlainTextEdit>
#include <QStringDecoder>
#include <QTimer>

namespace wb {
/// What was printed. While a program runs it streams in, and a line below takes typed input.
class OutputPane : public QWidget {
    Q_OBJECT
public:
    OutputPane();

    void show(std::string_view output, std::string_view errorOutput);
    void beginProgram(const std::shared_ptr<ProgramInput>& input);
    void append(std::string_view text, bool isError);
    void endProgram();

private:
    void flush();
    void insert(const QString& text, const QColor& colour);
    void sendLine();

    QPlainTextEdit* m_text;
    QLineEdit* m_line;
    QWidget* m_inputRow = nullptr;
    std::shared_ptr<ProgramInput> m_input;
    QStringDecoder m_decoder{QStringConverter::Utf8};
    std::vector<std::pair<QString, bool>> m_waiting;
    size_t m_shownBytes = 0;
    QTimer m_flush;
};
} // namespace wb
