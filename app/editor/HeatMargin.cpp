#include "app/editor/HeatMargin.h"

#include "app/common/Theme.h"

#include <cmath>

namespace wb {
namespace {
constexpr int heatMargin = 3;
constexpr int firstHeatStyle = 56;
constexpr int heatLevels = 8;
} // namespace

HeatMargin::HeatMargin(SourceEditor* editor) : QObject(editor), m_editor(editor) {
    editor->setMarginType(heatMargin, QsciScintilla::TextMarginRightJustified);
    connect(editor, &SourceEditor::restyled, this, &HeatMargin::applyTheme);
    connect(editor, &SourceEditor::textChanged, this, &HeatMargin::clear, Qt::QueuedConnection);
    applyTheme();
}

void HeatMargin::applyTheme() {
    for (int level = 0; level < heatLevels; ++level)
        m_editor->SendScintilla(QsciScintilla::SCI_STYLESETBACK, firstHeatStyle + level,
                                Theme::heat(float(level) / (heatLevels - 1)));
}

// The margin keeps its width, so that the text does not jump under the user's fingers.
void HeatMargin::clear() {
    if (m_editor->marginWidth(heatMargin) > 0)
        m_editor->clearMarginText();
}

void HeatMargin::show(const Profile& profile, const std::string& file) {
    clear();
    m_editor->SendScintilla(QsciScintilla::SCI_SETMARGINLEFT, 0, profile.lines.empty() ? 1 : 6);
    if (profile.lines.empty())
        return m_editor->setMarginWidth(heatMargin, 0);
    m_editor->setMarginWidth(heatMargin, "100%.");
    const double hottest = std::ranges::max(profile.lines, {}, &LineProfile::share).share;
    for (const LineProfile& line : profile.lines)
        if (line.location.file == file)
            m_editor->setMarginText(line.location.line - 1, QString("%1%").arg(std::round(100 * line.share)),
                                    firstHeatStyle + int(std::lround(line.share / hottest * (heatLevels - 1))));
}
} // namespace wb
