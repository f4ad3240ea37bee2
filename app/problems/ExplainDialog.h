#pragma once
#include "app/common/LatestJob.h"

#include <QDialog>

namespace wb {
/// Takes a pasted log from another tool, and explains it.
class ExplainDialog : public QDialog {
    Q_OBJECT
public:
    explicit ExplainDialog(QWidget* parent);

private:
    LatestJob m_job;
};
} // namespace wb
