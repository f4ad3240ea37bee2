#pragma once
#include "core/source/Outline.h"

#include <QLabel>
#include <QLineEdit>

namespace wb {
/// One expression of the launch. A guess is shown in grey italics; typing makes it the user's own, and clearing it
/// brings the guess back.
class LaunchField : public QLineEdit {
    Q_OBJECT
public:
    /// A buffer gets a menu of contents, and takes dropped files.
    LaunchField(const QString& name, const std::optional<Argument>& buffer);

    void show(const std::string& given, const std::string& guess, const std::string& reason);
    /// Why it is guessed so. Empty once the user has set it.
    std::string reason() const { return m_given.empty() ? m_reason : ""; }
    /// The line below the field: what it comes to, or what is wrong with it.
    QLabel* note() const { return m_note; }
    void setNote(const std::string& text, bool isError);

signals:
    void edited(const std::string& text);

protected:
    void focusOutEvent(QFocusEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dragMoveEvent(QDragMoveEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    void restyle();
    void choose(const std::string& text);
    void showContentsMenu();
    void useFile(const QString& file);
    void askForValues();

    std::optional<Argument> m_buffer;
    std::string m_given;
    std::string m_guess;
    std::string m_reason;
    QLabel* m_note;
};
} // namespace wb
