#pragma once
#include "app/inspect/ViewState.h"
#include "core/launch/Contents.h"

#include <QComboBox>
#include <QLabel>
#include <QLineEdit>

namespace wb {
/// Compares the buffer on show with its contents before the run, with the previous run, or with a file.
class CompareBar : public QWidget {
    Q_OBJECT
public:
    explicit CompareBar(ViewState& state);

    /// The list of what to compare with, which goes wherever there is room. The bar itself shows only while comparing.
    QComboBox* sourceChoice() const { return m_source; }
    bool wantsPreviousRun() const;
    /// Call when the state has a new buffer. Its contents before the run are made again when needed, not kept.
    void setReferences(const std::optional<BufferRecipe>& before, const std::optional<Buffer>& previous);
    void compareWithFile(const QString& file);

private:
    void compare();

    ViewState& m_state;
    QComboBox* m_source;
    QComboBox* m_mode;
    QLineEdit* m_relative;
    QLineEdit* m_absolute;
    QLabel* m_verdict;
    std::optional<BufferRecipe> m_before;
    std::optional<Buffer> m_previous;
    Path m_file;
    LatestJob m_job;
};
} // namespace wb
