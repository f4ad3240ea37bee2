#pragma once
#include "core/explain/Finding.h"

#include <QTextBrowser>

namespace wb {
/// The full account of findings: what happened, why, the cure, the compiler's own words and an example.
class ExplanationView : public QTextBrowser {
    Q_OBJECT
public:
    ExplanationView();
    void show(const Findings& findings);

signals:
    void locationRequested(const wb::Location& location);

private:
    void render();
    QString htmlOf(const Finding& finding);

    Findings m_findings;
    std::vector<Location> m_links;
};
} // namespace wb
