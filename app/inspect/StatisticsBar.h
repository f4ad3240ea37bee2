#pragma once
#include "app/inspect/ViewState.h"

#include <QLabel>

namespace wb {
/// The buffer's statistics, and the selected element. A count of NaNs, infinities or unwritten elements is a link to
/// the next one.
class StatisticsBar : public QWidget {
    Q_OBJECT
public:
    explicit StatisticsBar(ViewState& state);
    void jumpToNext(Special kind);

private:
    void refresh();

    ViewState& m_state;
    QLabel* m_statistics;
    QLabel* m_selection;
};
} // namespace wb
