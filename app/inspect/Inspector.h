#pragma once
#include "app/inspect/CompareBar.h"
#include "app/inspect/ThumbnailStrip.h"
#include "app/inspect/ViewControls.h"

#include <QStackedWidget>
#include <QTabBar>

namespace wb {
/// The buffers of a run: their thumbnails, and one of them in full.
class Inspector : public QStackedWidget {
    Q_OBJECT
public:
    Inspector();

    /// `owner` tells whose buffers they are: settings and the previous run are remembered for each owner.
    /// `recipes` say what the buffers held before.
    void show(const QObject* owner, const std::vector<Buffer>& buffers, const std::vector<BufferRecipe>& recipes,
              const QString& whyNone);
    /// A note above the buffers that says why they are out of date, or "".
    void setStaleNote(const QString& note);
    ViewState& state() { return m_state; }
    void chooseView(ViewKind kind);
    void exportTo(const QString& file);
    void askToExport();

signals:
    void exported(const QString& failure); ///< "" if it worked.

private:
    struct Memory {
        std::map<std::string, std::shared_ptr<ViewSettings>> settings;
        std::string chosen;
        std::vector<Buffer> current;
        std::vector<Buffer> previous;
    };

    void showBuffer(int index);
    int likeliestBuffer() const;

    ViewState m_state;
    std::map<const QObject*, Memory> m_memories;
    Memory* m_memory = nullptr;
    std::vector<BufferRecipe> m_recipes;
    QLabel* m_placeholder;
    QLabel* m_staleNote;
    ThumbnailStrip* m_strip;
    QTabBar* m_kinds;
    QStackedWidget* m_views;
    CompareBar* m_compare;
    LatestJob m_export;
};
} // namespace wb
