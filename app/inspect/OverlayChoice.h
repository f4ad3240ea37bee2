#pragma once
#include "app/common/LatestJob.h"
#include "app/inspect/ViewState.h"
#include "core/insight/Replayer.h"

#include <QComboBox>

namespace wb {
/// Colours the buffer on show by who wrote it, or by how often, in place of its values.
class OverlayChoice : public QComboBox {
    Q_OBJECT
public:
    explicit OverlayChoice(ViewState& state);
    /// Call when the state has a new buffer. `run` is null if no launch can be asked about that buffer.
    void offerFor(const ReportPointer& run);

private:
    void apply();

    ViewState& m_state;
    ReportPointer m_run;
    Replayer m_replayer;
    LatestJob m_job;
};
} // namespace wb
