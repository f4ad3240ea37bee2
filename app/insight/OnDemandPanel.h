#pragma once
#include "app/common/LatestJob.h"
#include "core/engine/Request.h"

#include <QWidget>

namespace wb {
/// A panel whose contents take work, which is done only while it can be seen.
class OnDemandPanel : public QWidget {
public:
    void show(const ReportPointer& latest) {
        if (std::exchange(report, latest) != latest)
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
    LatestJob job;        ///< It outlives the members of a derived class, so its work must not use them.

private:
    void fillIfSeen() {
        if (isVisible() && !std::exchange(m_isFilled, true))
            fill();
    }
    bool m_isFilled = false;
};
} // namespace wb
