#pragma once
#include "app/insight/OnDemandPanel.h"
#include "core/insight/Profile.h"

#include <QLabel>
#include <QTreeWidget>

namespace wb {
/// What each line of the latest run costs, as the simulator counts it.
class CostsPanel : public OnDemandPanel {
    Q_OBJECT
public:
    CostsPanel();

signals:
    void profiled(const wb::ReportPointer& run, const wb::Profile& profile);
    void locationRequested(const wb::Location& location);

private:
    void fill() override;
    void present(const Profile& profile);

    QTreeWidget* m_table;
    QLabel* m_account;
    Profile m_profile;
    std::shared_ptr<Replayer> m_replayer = std::make_shared<Replayer>();
};
} // namespace wb
