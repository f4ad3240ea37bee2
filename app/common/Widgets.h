#pragma once
#include <QBoxLayout>
#include <QLabel>

namespace wb {
/// Lays `parts` out in a row or a column. `stretched` takes the spare room; a null part is a gap that does.
QWidget* box(QBoxLayout::Direction direction, std::initializer_list<QWidget*> parts, QWidget* stretched = nullptr,
             int margin = 0);
inline QWidget* row(std::initializer_list<QWidget*> parts, QWidget* stretched = nullptr, int margin = 0) {
    return box(QBoxLayout::LeftToRight, parts, stretched, margin);
}
inline QWidget* column(std::initializer_list<QWidget*> parts, QWidget* stretched = nullptr, int margin = 0) {
    return box(QBoxLayout::TopToBottom, parts, stretched, margin);
}
/// Makes `content` fill `parent`.
void fillWith(QWidget* parent, QWidget* content);
QWidget* scrolling(QWidget* content);
QLabel* heading(const QString& text);
/// It wraps, and never makes its panel wider. Text from the user must go through escaped().
QLabel* richLabel(const char* name);
QString coloured(const QColor& colour, const QString& html);

/// Says beside a field why what was typed into it is refused.
void complain(QWidget* field, const QString& reason);
/// "3, 7", "[3][7]", "(3,7)" or "480 x 640". Empty if it is anything else.
std::vector<uint64_t> numbersIn(const QString& text);

/// The name is for screen readers and for tests.
template <typename Widget, typename... Arguments>
Widget* named(const QString& name, Arguments&&... arguments) {
    auto* widget = new Widget(std::forward<Arguments>(arguments)...);
    widget->setObjectName(name);
    widget->setAccessibleName(name);
    return widget;
}
} // namespace wb
