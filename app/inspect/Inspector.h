#pragma once
#include "app/inspect/CompareBar.h"
#include "app/inspect/OverlayChoice.h"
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
    void show(const QObject* owner, const std::vector<Buffer>& buffers, const ReportPointer& run, size_t step,
              const QString& whyNone);
    /// Lists these after the run's own buffers, and shows one of them. With none, it takes them away again.
    void showSharedArrays(const std::vector<Buffer>& arrays);
    /// If that element is still the selected one.
    void showOrigin(const std::string& buffer, uint64_t element, const QString& origin);
    void mark(const ElementSets& elements);
    /// Shows and selects it, without saying that it was chosen.
    void reveal(const std::string& buffer, uint64_t element);
    void compareWithSimulator() { m_compare->compareWithSimulator(); }
    /// A note above the buffers that says why they are out of date, or "".
    void setStaleNote(const QString& note);
    ViewState& state() { return m_state; }
    void chooseView(ViewKind kind);
    void exportTo(const QString& file);
    void askToExport();

signals:
    void elementChosen(const std::string& buffer, uint64_t element);
    void exported(const QString& failure); ///< "" if it worked.

private:
    struct Memory {
        std::map<std::string, std::shared_ptr<ViewSettings>> settings;
        std::string chosen;
        std::vector<Buffer> current;
        std::vector<Buffer> previous;
    };

    std::vector<Buffer> listed() const;
    void showBuffer(int index);
    void onSelected(uint64_t element);
    int likeliestBuffer() const;

    ViewState m_state;
    std::map<const QObject*, Memory> m_memories;
    Memory* m_memory = nullptr;
    ReportPointer m_run;
    size_t m_step = 0; ///< In a program's timeline.
    std::vector<BufferRecipe> m_recipes;
    std::vector<Buffer> m_sharedArrays;
    ElementSets m_marks;
    QLabel* m_placeholder;
    QLabel* m_staleNote;
    ThumbnailStrip* m_strip;
    QTabBar* m_kinds;
    QStackedWidget* m_views;
    CompareBar* m_compare;
    OverlayChoice* m_overlay;
    LatestJob m_export;
};
} // namespace wb
