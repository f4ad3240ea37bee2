#pragma once
#include "app/inspect/ViewState.h"
#include "core/insight/Replayer.h"
#include "core/launch/Contents.h"

#include <QComboBox>
#include <QLabel>
#include <QLineEdit>

namespace wb {
/// Compares the buffer on show with its contents before the run, with the previous run, with what the simulator gives,
/// or with a file.
class CompareBar : public QWidget {
    Q_OBJECT
public:
    explicit CompareBar(ViewState& state);

    /// The list of what to compare with, which goes wherever there is room. The bar itself shows only while comparing.
    QComboBox* sourceChoice() const { return m_source; }
    bool wantsPreviousRun() const;
    /// Call when the state has a new buffer. Its contents before the run are made again when needed, not kept.
    void setReferences(const ReportPointer& run, const std::optional<BufferRecipe>& before,
                       const std::optional<Buffer>& previous);
    /// As a difference map.
    void compareWithSimulator();
    void compareWithFile(const QString& file);

private:
    void compare();
    /// On the job's thread.
    Result<Buffer> simulated(const ReportPointer& run, const std::string& name, const std::stop_token& stop);

    ViewState& m_state;
    QComboBox* m_source;
    QComboBox* m_mode;
    QLineEdit* m_relative;
    QLineEdit* m_absolute;
    QLabel* m_verdict;
    std::optional<BufferRecipe> m_before;
    std::optional<Buffer> m_previous;
    Path m_file;
    ReportPointer m_run;
    Replayer m_replayer;
    std::weak_ptr<const Report> m_simulatedRun;
    std::vector<Buffer> m_simulated;
    LatestJob m_job;
};
} // namespace wb
