#pragma once
#include "app/inspect/TableView.h"

#include <QComboBox>
#include <QLineEdit>
#include <QSpinBox>

namespace wb {
/// The settings that matter to the current view, in one row.
class ViewControls : public QWidget {
    Q_OBJECT
public:
    ViewControls(ViewState& state, TableView& table);
    void refresh();

private:
    void setRange();
    void reshape();
    void goToIndex();

    ViewState& m_state;
    QComboBox* m_field;
    QComboBox* m_map;
    QLineEdit* m_low;
    QLineEdit* m_high;
    QLineEdit* m_shape;
    QSpinBox* m_slice;
    QComboBox* m_notation;
    QLineEdit* m_index;
};
} // namespace wb
