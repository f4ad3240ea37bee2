#include "app/common/Widgets.h"

#include "app/common/Strings.h"
#include "core/support/Text.h"

#include <QRegularExpression>
#include <QScrollArea>
#include <QToolTip>

namespace wb {
QWidget* box(QBoxLayout::Direction direction, std::initializer_list<QWidget*> parts, QWidget* stretched, int margin) {
    auto* widget = new QWidget;
    auto* layout = new QBoxLayout(direction, widget);
    layout->setContentsMargins(margin, margin, margin, margin);
    layout->setSpacing(4);
    for (QWidget* part : parts) {
        if (part)
            layout->addWidget(part, part == stretched ? 1 : 0);
        else
            layout->addStretch(1);
    }
    return widget;
}

void fillWith(QWidget* parent, QWidget* content) {
    auto* layout = new QVBoxLayout(parent);
    layout->setContentsMargins({});
    layout->addWidget(content);
}

QWidget* scrolling(QWidget* content) {
    auto* area = new QScrollArea;
    area->setWidget(content);
    area->setWidgetResizable(true);
    area->setFrameShape(QFrame::NoFrame);
    area->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    area->setFocusPolicy(Qt::NoFocus);
    return area;
}

QLabel* heading(const QString& text) {
    auto* label = new QLabel(text);
    QFont font = label->font();
    font.setBold(true);
    label->setFont(font);
    return label;
}

QLabel* richLabel(const char* name) {
    auto* label = new QLabel;
    label->setObjectName(name);
    label->setTextFormat(Qt::RichText);
    label->setWordWrap(true);
    label->setMinimumWidth(1);
    label->setTextInteractionFlags(Qt::TextSelectableByMouse | Qt::LinksAccessibleByMouse);
    return label;
}

void complain(QWidget* field, const QString& reason) {
    QToolTip::showText(field->mapToGlobal(field->rect().bottomLeft()), plainTip(reason.toStdString()), field);
}

std::vector<uint64_t> numbersIn(const QString& text) {
    static const QRegularExpression separators(R"([\s,x×*\[\]()]+)");
    std::vector<uint64_t> numbers;
    for (const QString& part : text.split(separators, Qt::SkipEmptyParts)) {
        const auto number = parseNumber<uint64_t>(part.toStdString());
        if (!number)
            return {};
        numbers.push_back(*number);
    }
    return numbers;
}

QString coloured(const QColor& colour, const QString& html) {
    return "<span style='color:" + colour.name() + "'>" + html + "</span>";
}
} // namespace wb
