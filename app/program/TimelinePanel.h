#pragma once
#include "core/engine/Request.h"

#include <QListView>
#include <QPushButton>

namespace wb {
/// A program's allocations, copies and launches. The selected step decides which buffers are shown.
class TimelinePanel : public QWidget {
    Q_OBJECT
public:
    TimelinePanel();
    /// A new run starts with its last step selected.
    void show(const ReportPointer& run);
    /// The buffers after the selected step; for a run without steps, its results.
    const std::vector<Buffer>& buffers() const { return m_buffers; }
    size_t step() const { return size_t(std::max(m_list->currentIndex().row(), 0)); }

signals:
    void stepChosen(const wb::Location& location);
    void launchRequested(size_t step);

private:
    class Model;
    void select(int step);

    ReportPointer m_run;
    std::vector<Buffer> m_buffers;
    QListView* m_list;
    QPushButton* m_openAlone;
};
} // namespace wb
