#pragma once
#include "app/common/LatestJob.h"
#include "core/engine/Request.h"

#include <QWidget>

namespace wb {
/// A panel whose contents take work, which is done only while it can be seen.
class OnDemandPanel : public QWidget {
public:
    void show(const ReportPointer& latest, size_t chosenStep = 0) {
        if (report == latest && step == chosenStep)
            return;
        report = latest;
        step = chosenStep;
        invalidate();
    }

protected:
    /// Starts `job`, or says why there is nothing to do.
    virtual void fill() = 0;
    void invalidate() {
        job.stop();
        m_isFilled = false;
        fillIfSeen();
    }
    void markFilled() { m_isFilled = true; }
    void showEvent(QShowEvent* /*event*/) override { fillIfSeen(); }

    ReportPointer report; ///< May be null.
    size_t step = 0;      ///< In a program's timeline.
    LatestJob job;        ///< It outlives the members of a derived class, so its work must not use them.

private:
    void fillIfSeen() {
        if (isVisible() && !std::exchange(m_isFilled, true))
            fill();
    }
    bool m_isFilled = false;
};
} // namespace wb
