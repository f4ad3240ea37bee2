#include "app/inspect/BufferView.h"

#include "app/common/Theme.h"

#include <QPainter>
#include <QToolTip>
#include <QWheelEvent>

namespace wb {
BufferView::BufferView(ViewState& state, const QString& name) : state(state) {
    setObjectName(name);
    setAccessibleName(name);
    setFocusPolicy(Qt::StrongFocus);
    setAttribute(Qt::WA_OpaquePaintEvent);
    setMinimumSize(160, 100);
    connect(&state, &ViewState::changed, this, qOverload<>(&QWidget::update));
    connect(&state, &ViewState::selected, this, qOverload<>(&QWidget::update));
}

void BufferView::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.fillRect(rect(), palette().base());
    if (!state.isEmpty())
        draw(painter);
}

void BufferView::mousePressEvent(QMouseEvent* event) {
    m_pointer = event->position();
    m_hasDragged = false;
}

void BufferView::mouseMoveEvent(QMouseEvent* event) {
    m_hasDragged |= (event->position() - m_pointer).manhattanLength() > 3;
    if (m_hasDragged && !state.isEmpty()) {
        drag(event->position() - std::exchange(m_pointer, event->position()));
        update();
    }
}

void BufferView::mouseReleaseEvent(QMouseEvent* event) {
    if (!m_hasDragged && !state.isEmpty())
        click(event->position());
}

void BufferView::mouseDoubleClickEvent(QMouseEvent* /*event*/) {
    fit();
    m_hasDragged = true; // so that its release selects nothing
    update();
}

void BufferView::wheelEvent(QWheelEvent* event) {
    if (!state.isEmpty())
        zoom(std::pow(1.3, event->angleDelta().y() / 120.0), event->position());
    update();
}

void BufferView::keyPressEvent(QKeyEvent* event) {
    if (state.isEmpty())
        return QWidget::keyPressEvent(event);
    const auto row = int64_t(state.plane().width);
    switch (event->key()) {
    case Qt::Key_Left: state.moveSelection(-1); break;
    case Qt::Key_Right: state.moveSelection(1); break;
    case Qt::Key_Up: state.moveSelection(-row); break;
    case Qt::Key_Down: state.moveSelection(row); break;
    case Qt::Key_Plus:
    case Qt::Key_Equal: zoom(2, rect().center()); break;
    case Qt::Key_Minus: zoom(0.5, rect().center()); break;
    case Qt::Key_F: fit(); break;
    default: return QWidget::keyPressEvent(event);
    }
    update();
}

bool BufferView::event(QEvent* event) {
    if (event->type() != QEvent::ToolTip || state.isEmpty())
        return QWidget::event(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    QToolTip::showText(help->globalPos(), describe(help->pos()), this, {help->pos(), QSize(1, 1)});
    return true;
}

std::vector<double> Axis::ticks(double pixelsApart, bool wholeNumbers) const {
    const double least = (high - low) / std::max(std::fabs(end - start) / pixelsApart, 1.0);
    const double power = std::pow(10, std::floor(std::log10(least)));
    const double step = std::max(power * (least <= power       ? 1
                                          : least <= 2 * power ? 2
                                          : least <= 5 * power ? 5
                                                               : 10),
                                 wholeNumbers ? 1.0 : 0.0);
    std::vector<double> values;
    for (int index = 0; index < 100 && std::isfinite(step) && (std::ceil(low / step) + index) * step <= high; ++index)
        values.push_back((std::ceil(low / step) + index) * step + 0.0);
    return values;
}

QRectF areaWithinAxes(const QWidget& widget) {
    const QFontMetrics metrics = widget.fontMetrics();
    return QRectF(widget.rect()).adjusted(metrics.horizontalAdvance("-0.888888") + 6, 12, -16, -metrics.height() - 8);
}

void drawAxes(QPainter& painter, const Axis& x, const Axis& y, bool wholeX, bool wholeY) {
    const auto label = [](double value, bool isWhole, int digits) {
        return isWhole && std::fabs(value) < std::pow(10, digits) ? QString::number(qint64(value))
                                                                  : QString::number(value, 'g', digits - 1);
    };
    const double textHeight = painter.fontMetrics().height();
    for (const double value : y.ticks(textHeight * 2.5, wholeY)) {
        painter.setPen(Theme::tinted(Theme::instance().line(), 0.6F));
        painter.drawLine(QLineF(x.start, y.pixelOf(value), x.end, y.pixelOf(value)));
        painter.setPen(Theme::instance().muted());
        int digits = 7;
        while (digits > 2 && painter.fontMetrics().horizontalAdvance(label(value, wholeY, digits)) > x.start - 5)
            --digits;
        painter.drawText(QRectF(0, y.pixelOf(value) - textHeight, x.start - 5, 2 * textHeight),
                         Qt::AlignRight | Qt::AlignVCenter, label(value, wholeY, digits));
    }
    painter.setPen(Theme::instance().muted());
    painter.drawLine(QLineF(x.start, y.start, x.end, y.start));
    for (const double value :
         x.ticks(painter.fontMetrics().horizontalAdvance(label(std::ceil(x.high), wholeX, 10)) + 45, wholeX)) {
        const QString text = label(value, wholeX, wholeX ? 10 : 6);
        const double width = painter.fontMetrics().horizontalAdvance(text);
        painter.drawLine(QLineF(x.pixelOf(value), y.start, x.pixelOf(value), y.start + 3));
        painter.drawText(
            QRectF(std::min(x.pixelOf(value) - width / 2, x.end + 14 - width), y.start + 4, width + 2, textHeight),
            text);
    }
}
} // namespace wb
