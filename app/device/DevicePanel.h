#pragma once
#include "core/engine/Request.h"

#include <QComboBox>
#include <QLabel>
#include <QProgressBar>

namespace wb {
/// A device's facts and limits, and how well the current kernel fills it. Any GPU of the table can be looked at too.
class DevicePanel : public QWidget {
    Q_OBJECT
public:
    DevicePanel();
    void setSurvey(const GpuSurvey& survey);
    void show(const ReportPointer& report);

signals:
    void setupRequested();

private:
    void refresh();
    DeviceInfo shownDevice() const;

    GpuSurvey m_survey;
    ReportPointer m_report;
    std::vector<DeviceInfo> m_others; ///< The list's entries after the first.
    QComboBox* m_choice;
    QProgressBar* m_occupancy;
    QLabel* m_facts;
};
} // namespace wb
