#pragma once
#include "core/launch/Coverage.h"

#include <QWidget>

namespace wb {
/// The grid's blocks over the data. Threads with nothing to do, and data that no thread reaches, have their own
/// colours.
class CoverageDiagram : public QWidget {
    Q_OBJECT
public:
    CoverageDiagram();
    void show(const Coverage& coverage);
    QString caption() const;

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    Coverage m_coverage;
};
} // namespace wb
