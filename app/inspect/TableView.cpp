#include "app/inspect/TableView.h"

#include "app/common/Strings.h"
#include "app/common/Theme.h"

#include <QApplication>
#include <QClipboard>
#include <QKeyEvent>
#include <QMenu>
#include <QPainter>
#include <QScrollBar>
#include <QToolTip>

namespace wb {
namespace {
constexpr uint64_t mostCopiedCells = 100'000;
constexpr int padding = 6;

// A scroll bar counts in an int, so past that each of its steps stands for several rows.
uint64_t perStep(uint64_t count) {
    return count / INT32_MAX + 1;
}
} // namespace

TableView::TableView(ViewState& state) : m_state(state) {
    setObjectName("Table");
    setAccessibleName(tr("Table"));
    setFrameShape(QFrame::NoFrame);
    setFont(Theme::codeFont());
    connect(&state, &ViewState::selected, this, &TableView::follow);
    connect(&state, &ViewState::changed, this, [this] {
        fitScrollBars();
        if (m_state.selection())
            follow(*m_state.selection());
    });
}

void TableView::setNotation(Notation notation) {
    m_notation = notation;
    fitScrollBars();
}

uint64_t TableView::columns() const {
    return isGrid() ? std::max<uint64_t>(m_state.shape().back(), 1)
                    : m_state.series().buffer.type.fields.size() * (m_state.beside() ? 2 : 1);
}

uint64_t TableView::rows() const {
    return m_state.series().count() / (isGrid() ? columns() : 1);
}

Series TableView::seriesOf(uint64_t column) const {
    const bool isPaired = !isGrid() && m_state.beside();
    Series series = isPaired && column % 2 == 1 ? m_state.beside().value() : m_state.series();
    series.field = isGrid() ? 0 : column / (isPaired ? 2 : 1);
    return series;
}

QString TableView::rowTitle(uint64_t row) const {
    const wb::Shape& shape = m_state.shape();
    return qt(formatIndex({shape.begin(), shape.end() - (isGrid() ? 1 : 0)}, row)).remove('[').remove(']');
}

QString TableView::columnTitle(uint64_t column) const {
    if (isGrid())
        return QString::number(column);
    const std::string& name = m_state.series().buffer.type.fields[seriesOf(column).field].name;
    return m_state.beside() && column % 2 == 1 ? tr("reference")
           : !name.empty()                     ? qt(name)
           : m_state.series().minus            ? tr("difference")
                                               : tr("value");
}

QString TableView::textAt(uint64_t row, uint64_t column) const {
    const Series series = seriesOf(column);
    const uint64_t element = elementOf({row, column});
    if (!series.buffer.isWritten(element))
        return "–";
    if (series.minus)
        return QString::number(series.at(element), 'g', 6);
    if (m_notation == Notation::Decimal)
        return qt(series.buffer.text(element, series.field));
    const uint32_t bytes = bytesOf(series.buffer.type.fields[series.field].scalar);
    uint64_t bits = 0;
    std::memcpy(&bits, series.buffer.address(element, series.field), bytes);
    return qt(m_notation == Notation::Bits ? fmt::format("{:0{}b}", bits, bytes * 8)
                                           : fmt::format("0x{:0{}x}", bits, bytes * 2));
}

QSize TableView::cellSize() const {
    const Statistics& statistics = m_state.statistics();
    int characters = isGrid() ? int(std::to_string(columns()).size()) : 10;
    for (const Field& field : m_state.series().buffer.type.fields) {
        const auto bytes = int(bytesOf(field.scalar));
        const int digits = isFloat(field.scalar) || !isGrid()
                               ? (bytes == 8 ? 23 : 13)
                               : int(fmt::format("{:.0f}", -std::max({-statistics.min, statistics.max, 10.0})).size());
        characters = std::max(characters, m_notation == Notation::Bits          ? bytes * 8
                                          : m_notation == Notation::Hexadecimal ? bytes * 2 + 2
                                                                                : digits);
    }
    return {fontMetrics().horizontalAdvance(QString(characters, '8')) + 2 * padding, fontMetrics().height() + 4};
}

int TableView::titleWidth() const {
    return fontMetrics().horizontalAdvance(rowTitle(rows() - 1)) + 2 * padding;
}

TableView::Cell TableView::origin() const {
    return {uint64_t(verticalScrollBar()->value()) * perStep(rows()),
            uint64_t(horizontalScrollBar()->value()) * perStep(columns())};
}

void TableView::fitScrollBars() {
    const auto fit = [](QScrollBar& bar, uint64_t count, int visible) {
        bar.setPageStep(std::max(visible, 1));
        bar.setRange(0, int((count - std::min(count, uint64_t(bar.pageStep()))) / perStep(count)));
    };
    fit(*verticalScrollBar(), rows(), viewport()->height() / cellSize().height() - 1);
    fit(*horizontalScrollBar(), columns(),
        m_state.isEmpty() ? 1 : (viewport()->width() - titleWidth()) / cellSize().width());
    viewport()->update();
}

void TableView::resizeEvent(QResizeEvent* /*event*/) {
    fitScrollBars();
}

void TableView::follow(uint64_t element) {
    if (elementOf(m_cursor) != element || m_cursor.column >= columns())
        m_anchor = m_cursor = isGrid() ? Cell{element / columns(), element % columns()} : Cell{element, 0};
    const auto reveal = [](QScrollBar& bar, uint64_t step) {
        bar.setValue(std::clamp(bar.value(), int(step) - bar.pageStep() + 1, int(step)));
    };
    reveal(*verticalScrollBar(), m_cursor.row / perStep(rows()));
    reveal(*horizontalScrollBar(), m_cursor.column / perStep(columns()));
    viewport()->update();
}

std::pair<TableView::Cell, TableView::Cell> TableView::marked() const {
    return {{std::min(m_anchor.row, m_cursor.row), std::min(m_anchor.column, m_cursor.column)},
            {std::min(std::max(m_anchor.row, m_cursor.row), rows() - 1),
             std::min(std::max(m_anchor.column, m_cursor.column), columns() - 1)}};
}

void TableView::drawCell(QPainter& painter, Cell cell, const QRect& area) const {
    const auto [first, last] = marked();
    const bool isMarked = m_state.selection() && cell.row >= first.row && cell.row <= last.row &&
                          cell.column >= first.column && cell.column <= last.column;
    const double value = seriesOf(cell.column).at(elementOf(cell));
    if (isMarked || !std::isfinite(value))
        painter.fillRect(area,
                         isMarked ? palette().highlight().color() : Theme::tinted(m_state.scale().of(value), 0.35F));
    if (m_state.isMarked(elementOf(cell))) {
        painter.setPen(QColor(markColour));
        painter.drawRect(area.adjusted(1, 1, -2, -2));
    }
    painter.setPen((isMarked ? palette().highlightedText() : palette().text()).color());
    painter.drawText(area.adjusted(0, 0, -padding, 0), Qt::AlignRight | Qt::AlignVCenter,
                     fontMetrics().elidedText(textAt(cell.row, cell.column), Qt::ElideRight, area.width()));
}

void TableView::paintEvent(QPaintEvent* /*event*/) {
    if (m_state.isEmpty())
        return;
    QPainter painter(viewport());
    const QSize size = cellSize();
    const int left = titleWidth();
    const Cell start = origin();
    const auto drawTitle = [&](const QRect& area, const QString& text) {
        painter.setPen(Theme::instance().muted());
        painter.drawText(area.adjusted(0, 0, -padding, 0), Qt::AlignRight | Qt::AlignVCenter, text);
    };
    painter.fillRect(0, 0, width(), size.height(), palette().window());
    painter.fillRect(0, 0, left, height(), palette().window());
    for (uint64_t column = start.column, x = uint64_t(left); column < columns() && int(x) < width();
         ++column, x += uint64_t(size.width())) {
        drawTitle({QPoint(int(x), 0), size}, columnTitle(column));
        for (uint64_t row = start.row, y = uint64_t(size.height()); row < rows() && int(y) < height();
             ++row, y += uint64_t(size.height())) {
            if (column == start.column)
                drawTitle({0, int(y), left, size.height()}, rowTitle(row));
            drawCell(painter, {row, column}, {QPoint(int(x), int(y)), size});
        }
    }
}

TableView::Cell TableView::cellAt(QPoint place) const {
    return {origin().row + uint64_t(std::max(place.y() / cellSize().height() - 1, 0)),
            origin().column + uint64_t(std::max(place.x() - titleWidth(), 0) / cellSize().width())};
}

void TableView::moveTo(Cell cell, bool extends) {
    if (m_state.isEmpty())
        return;
    m_cursor = {std::min(cell.row, rows() - 1), std::min(cell.column, columns() - 1)};
    m_anchor = extends ? m_anchor : m_cursor;
    m_state.select(elementOf(m_cursor));
}

void TableView::mousePressEvent(QMouseEvent* event) {
    if (event->button() == Qt::LeftButton)
        moveTo(cellAt(event->pos()), event->modifiers().testFlag(Qt::ShiftModifier));
}

void TableView::mouseMoveEvent(QMouseEvent* event) {
    if (event->buttons().testFlag(Qt::LeftButton))
        moveTo(cellAt(event->pos()), true);
}

void TableView::keyPressEvent(QKeyEvent* event) {
    const auto page = int64_t(verticalScrollBar()->pageStep());
    const auto step = [&](int64_t down, int64_t right) {
        moveTo({uint64_t(std::max<int64_t>(int64_t(m_cursor.row) + down, 0)),
                uint64_t(std::max<int64_t>(int64_t(m_cursor.column) + right, 0))},
               event->modifiers().testFlag(Qt::ShiftModifier));
    };
    if (event->matches(QKeySequence::Copy))
        return copy();
    if (event->matches(QKeySequence::SelectAll)) {
        moveTo({rows(), columns()}, false);
        return moveTo({0, 0}, true);
    }
    switch (event->key()) {
    case Qt::Key_Left: return step(0, -1);
    case Qt::Key_Right: return step(0, 1);
    case Qt::Key_Up: return step(-1, 0);
    case Qt::Key_Down: return step(1, 0);
    case Qt::Key_PageUp: return step(-page, 0);
    case Qt::Key_PageDown: return step(page, 0);
    case Qt::Key_Home: return step(-int64_t(rows()), -int64_t(columns()));
    case Qt::Key_End: return step(int64_t(rows()), int64_t(columns()));
    default: QAbstractScrollArea::keyPressEvent(event);
    }
}

void TableView::contextMenuEvent(QContextMenuEvent* event) {
    QMenu menu;
    menu.addAction(tr("Copy"), this, &TableView::copy);
    menu.exec(event->globalPos());
}

void TableView::copy() const {
    if (!m_state.selection())
        return;
    const auto [first, last] = marked();
    if ((last.row - first.row + 1) * (last.column - first.column + 1) > mostCopiedCells)
        return QToolTip::showText(mapToGlobal(rect().center()),
                                  tr("That is over 100,000 cells. Export the buffer instead."));
    QString text;
    for (uint64_t row = first.row; row <= last.row; ++row)
        for (uint64_t column = first.column; column <= last.column; ++column)
            text += textAt(row, column) + (column < last.column ? "\t" : row < last.row ? "\n" : "");
    QApplication::clipboard()->setText(text);
}
} // namespace wb
