#pragma once
#include "app/insight/OnDemandPanel.h"
#include "core/engine/Engine.h"

#include <QComboBox>
#include <QLabel>

class QsciScintilla;

namespace wb {
/// The kernel as PTX or SASS. The instructions of the source line under the cursor are marked, and the reverse.
class AssemblyPanel : public OnDemandPanel {
    Q_OBJECT
public:
    explicit AssemblyPanel(Engine& engine);
    void follow(const Location& line);

signals:
    void locationRequested(const wb::Location& location);

private:
    void fill() override;
    void present(Listing listing);
    void markFollowed(bool scrolls);

    Engine& m_engine;
    QComboBox* m_language;
    QLabel* m_hint;
    QsciScintilla* m_text;
    std::vector<Location> m_sources;
    Location m_followed;
};
} // namespace wb
