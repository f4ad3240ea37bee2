#pragma once
#include "app/document/Document.h"
#include "core/insight/Sweep.h"

#include <QLabel>
#include <QLineEdit>
#include <QPointer>
#include <QPushButton>
#include <QTreeWidget>

namespace wb {
/// The kernel's time on the GPU, and beside it a sweep over block sizes and macros.
class TimingPanel : public QWidget {
    Q_OBJECT
public:
    TimingPanel();
    void show(const Document& document);
    /// Call when nothing runs any more: a sweep may have been stopped.
    void endSweeping();
    void showFailure(const QString& reason);
    void showSweep(Document* document, const Sweep& sweep, const QString& failure);

signals:
    void timingRequested();
    void sweepRequested(const std::vector<wb::SweepAxis>& axes);
    void applied();

private:
    void requestSweep();
    void apply();
    void onPointChosen();

    QLabel* m_speed;
    QPushButton* m_again;
    QLineEdit* m_values;
    QPushButton* m_apply;
    QTreeWidget* m_points;
    QLabel* m_verdict;
    std::vector<SweepAxis> m_axes;
    bool m_isSweeping = false;
    Sweep m_sweep;
    QPointer<Document> m_sweptDocument;
};
} // namespace wb
