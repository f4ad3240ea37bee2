#include "app/launch/LaunchField.h"

#include "app/common/Strings.h"
#include "app/common/Theme.h"
#include "app/common/Widgets.h"
#include "core/buffer/Csv.h"
#include "core/launch/Contents.h"

#include <QAction>
#include <QDropEvent>
#include <QFileDialog>
#include <QInputDialog>
#include <QMenu>
#include <QMimeData>

namespace wb {
namespace {
constexpr int longestList = 8 << 20;

QString localFileOf(const QDropEvent& event) {
    return event.mimeData()->urls().value(0).toLocalFile();
}

std::string listOf(const NumberTable& table) {
    std::string list;
    for (size_t index = 0; index < table.values.size(); ++index) {
        const Exact value = table.values[index];
        list += index == 0 ? "" : table.shape.size() > 1 && index % table.shape.back() == 0 ? "; " : ", ";
        list +=
            formatScalar(value == std::trunc(value) && std::fabs(value) < 0x1p64L ? Scalar::U64 : Scalar::F64, value);
    }
    return list;
}
} // namespace

LaunchField::LaunchField(const QString& name, const std::optional<Argument>& buffer)
    : m_buffer(buffer), m_note(richLabel("Note")) {
    setObjectName(name);
    setAccessibleName(name);
    setMaxLength(longestList);
    m_note->hide();
    if (buffer) {
        QAction* menu = addAction(Theme::instance().menuIcon(), TrailingPosition);
        menu->setObjectName("Contents");
        menu->setToolTip(tr("Choose the contents (Alt+Down)"));
        menu->setShortcut(Qt::ALT | Qt::Key_Down);
        menu->setShortcutContext(Qt::WidgetShortcut);
        connect(menu, &QAction::triggered, this, &LaunchField::showContentsMenu);
    }
    connect(this, &QLineEdit::textEdited, this, [this] {
        m_given = text().toStdString();
        restyle();
        emit edited(m_given);
    });
    connect(&Theme::instance(), &Theme::changed, this, &LaunchField::restyle);
    restyle();
}

void LaunchField::show(const std::string& given, const std::string& guess, const std::string& reason) {
    const bool isBeingEdited = hasFocus() && isModified();
    const bool isNews = m_given != given || m_guess != guess || m_reason != reason;
    m_given = given;
    m_guess = guess;
    m_reason = reason;
    if (given.empty() && !guess.empty())
        setPlaceholderText(qt(guess));
    if (const QString wanted = qt(given.empty() ? guess : given); !isBeingEdited && text() != wanted) {
        setText(wanted);
        setCursorPosition(0);
    }
    if (isNews)
        restyle();
}

void LaunchField::restyle() {
    QFont face = font();
    face.setItalic(m_given.empty());
    setFont(face);
    QPalette colours;
    if (m_given.empty())
        colours.setColor(QPalette::Text, Theme::instance().muted());
    setPalette(colours);
    setToolTip(m_given.empty() && !m_guess.empty()
                   ? plainTip("A guess: " + m_guess + "\n" + m_reason + "\nEdit it to set your own.")
               : m_guess.empty() ? ""
                                 : tr("Clear it to have it guessed again."));
}

void LaunchField::setNote(const std::string& text, bool isError) {
    m_note->setText(
        coloured(isError ? Theme::instance().of(Severity::Error) : Theme::instance().muted(), escaped(text)));
    m_note->setVisible(!text.empty());
}

void LaunchField::focusOutEvent(QFocusEvent* event) {
    QLineEdit::focusOutEvent(event);
    if (event->reason() != Qt::PopupFocusReason) {
        setModified(false);
        show(m_given, m_guess, m_reason);
    }
}

void LaunchField::choose(const std::string& text) {
    setModified(false);
    show(text, m_guess, m_reason);
    emit edited(text);
}

void LaunchField::showContentsMenu() {
    using Kind = Contents::Kind;
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    const std::vector<std::string> extents = Contents::parse(text().toStdString()).value_or(Contents()).extents;
    const auto add = [&](const QString& title, Kind kind, const char* detail = "") {
        menu->addAction(title, this, [=, this] { choose(Contents{kind, detail, {}, extents}.text()); });
    };
    add(tr("Empty (Uninitialized)"), Kind::Empty);
    add(tr("Zeros"), Kind::Zeros);
    add(tr("Ones"), Kind::Ones);
    add(tr("Counting: 0, 1, 2, …"), Kind::Iota);
    add(tr("Random"), Kind::Random);
    add(tr("Random in a Range, with a Seed"), Kind::Random, "0, 10, 1");
    add(tr("Formula of i, x and y"), Kind::Formula, "(x + y) % 16");
    menu->addSeparator();
    add(tr("Picture: Clouds"), Kind::Clouds);
    add(tr("Picture: Rings"), Kind::Rings);
    add(tr("Picture: Checkerboard"), Kind::Checker);
    add(tr("Picture: Gradient"), Kind::Gradient);
    menu->addSeparator();
    menu->addAction(tr("Type or Paste Values…"), this, &LaunchField::askForValues);
    menu->addAction(tr("From a File…"), this, [this] {
        useFile(QFileDialog::getOpenFileName(
            this, tr("Contents"), {}, tr("Data (*.npy *.csv *.tsv *.txt *.png *.jpg *.jpeg *.bmp *.raw *.bin *.dat)")));
    });
    menu->addAction(tr("Guess Again"), this, [this] { choose({}); });
    menu->popup(mapToGlobal(rect().bottomLeft()));
}

void LaunchField::askForValues() {
    QString typed;
    QString prompt = tr("Numbers, with a line for each row. Cells from a spreadsheet work too.");
    for (bool isAccepted = false;;) {
        typed = QInputDialog::getMultiLineText(this, tr("Values"), prompt, typed, &isAccepted);
        if (!isAccepted)
            return;
        const auto table = parseNumberTable(typed.toStdString());
        if (table)
            return choose("{" + listOf(*table) + "}");
        prompt = plainTip(table.error().message);
    }
}

void LaunchField::useFile(const QString& file) {
    Contents contents{Contents::Kind::File, file.toStdString()};
    if (file.isEmpty())
        return;
    if (m_buffer.value().element.fields.size() > 1 || channelsOfPicture(contents.detail) < 2)
        return choose(contents.text());
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    for (const auto& [title, channels] :
         {std::pair(tr("As Shades of Grey"), 1), {tr("As Interleaved RGB"), 3}, {tr("As Interleaved RGBA"), 4}}) {
        contents.reading.channels = channels;
        menu->addAction(title, this, [this, contents] { choose(contents.text()); });
    }
    menu->popup(mapToGlobal(rect().bottomLeft()));
}

void LaunchField::dragEnterEvent(QDragEnterEvent* event) {
    dragMoveEvent(event);
}

void LaunchField::dragMoveEvent(QDragMoveEvent* event) {
    event->setAccepted(m_buffer && !localFileOf(*event).isEmpty());
}

void LaunchField::dropEvent(QDropEvent* event) {
    if (m_buffer)
        useFile(localFileOf(*event));
}
} // namespace wb
