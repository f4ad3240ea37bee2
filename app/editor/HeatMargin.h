#pragma once
#include "app/editor/SourceEditor.h"
#include "core/insight/Profile.h"

namespace wb {
/// Shows each line's share of a kernel's costs beside it, until the text is edited.
class HeatMargin : public QObject {
    Q_OBJECT
public:
    explicit HeatMargin(SourceEditor* editor);
    /// Shows the lines that lie in `file`.
    void show(const Profile& profile, const std::string& file);
    void clear();

private:
    void applyTheme();
    SourceEditor* m_editor;
};
} // namespace wb
