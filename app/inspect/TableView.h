#pragma once
#include "app/inspect/ViewState.h"

#include <QAbstractScrollArea>

namespace wb {
/// A buffer's values in cells. It draws them itself, because QTableView keeps some bytes for every row.
/// A plane of scalars is laid out as it is; any other buffer has a row for each element and a column for each field.
class TableView final : public QAbstractScrollArea {
    Q_OBJECT
public:
    enum class Notation { Decimal, Hexadecimal, Bits };

    explicit TableView(ViewState& state);
    void setNotation(Notation notation);
    QString textAt(uint64_t row, uint64_t column) const;
    /// The marked cells, separated by tabs and line breaks.
    void copy() const;

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;

private:
    struct Cell {
        uint64_t row = 0;
        uint64_t column = 0;
    };

    bool isGrid() const { return m_state.shape().size() > 1 && m_state.series().buffer.type.fields.size() == 1; }
    uint64_t rows() const;
    uint64_t columns() const;
    uint64_t elementOf(Cell cell) const { return isGrid() ? cell.row * columns() + cell.column : cell.row; }
    Series seriesOf(uint64_t column) const;
    QString rowTitle(uint64_t row) const;
    QString columnTitle(uint64_t column) const;
    QSize cellSize() const;
    int titleWidth() const;
    Cell origin() const;
    Cell cellAt(QPoint place) const;
    std::pair<Cell, Cell> marked() const;
    void moveTo(Cell cell, bool extends);
    void follow(uint64_t element);
    void fitScrollBars();
    void drawCell(QPainter& painter, Cell cell, const QRect& area) const;

    ViewState& m_state;
    Notation m_notation = Notation::Decimal;
    Cell m_anchor;
    Cell m_cursor;
};
} // namespace wb
