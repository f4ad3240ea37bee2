#include "app/inspect/StatisticsBar.h"

#include "app/common/Strings.h"
#include "app/common/Theme.h"
#include "app/common/Widgets.h"
#include "core/support/Text.h"

namespace wb {
StatisticsBar::StatisticsBar(ViewState& state)
    : m_state(state), m_statistics(richLabel("Statistics")), m_selection(richLabel("Selection")) {
    fillWith(this, column({m_statistics, m_selection}));
    m_statistics->setTextInteractionFlags(m_statistics->textInteractionFlags() | Qt::LinksAccessibleByKeyboard);
    connect(m_statistics, &QLabel::linkActivated, this,
            [this](const QString& kind) { jumpToNext(Special(kind.toInt())); });
    connect(&state, &ViewState::changed, this, &StatisticsBar::refresh);
    connect(&state, &ViewState::selected, this, &StatisticsBar::refresh);
    connect(&state, &ViewState::originChanged, this, &StatisticsBar::refresh);
    connect(&Theme::instance(), &Theme::changed, this, &StatisticsBar::refresh);
}

void StatisticsBar::jumpToNext(Special kind) {
    if (const auto found = m_state.summary() ? findNext(m_state.series(), *m_state.summary(), kind,
                                                        m_state.selection().value_or(UINT64_MAX) + 1)
                                             : std::nullopt)
        m_state.select(*found);
}

void StatisticsBar::refresh() {
    const QColor muted = Theme::instance().muted();
    const Statistics& statistics = m_state.statistics();
    const Buffer& buffer = m_state.series().buffer;
    QStringList parts;
    for (const auto& [name, value] :
         {std::pair(tr("min"), statistics.min), {tr("max"), statistics.max}, {tr("mean"), statistics.mean()}})
        parts << coloured(muted, name) + "&nbsp;" +
                     (!m_state.summary()       ? "…"
                      : statistics.finite == 0 ? "–"
                                               : QString::number(value, 'g', 6));
    for (const auto& [kind, count, name] : {std::tuple(Special::Nan, statistics.nans, tr("NaN")),
                                            {Special::Infinity, statistics.infinities, tr("infinite")},
                                            {Special::Unwritten, statistics.unwritten, tr("unwritten")}})
        if (count > 0 && m_state.summary())
            parts << coloured(colourOf(kind), "■") +
                         QString("&nbsp;<a href='%1'>%2&nbsp;%3</a>")
                             .arg(QString::number(int(kind)), qt(groupedDigits(count)), name);
    m_statistics->setText(parts.join(" &nbsp; "));

    const auto element = m_state.selection();
    if (!element)
        return m_selection->setText(coloured(
            muted,
            escaped(fmt::format("{}: {} {}", buffer.name, formatShape(m_state.original().shape), buffer.type.name)) +
                tr(".<br>Click an element to see where it came from.")));
    QString text =
        escaped(buffer.name + formatIndex(buffer.shape, *element)) + " = <b>" + escaped(buffer.text(*element)) + "</b>";
    if (const auto& reference = m_state.beside() ? m_state.beside()->buffer : m_state.series().minus)
        text += coloured(muted, tr(" &nbsp; reference ")) + escaped(reference->text(*element));
    if (buffer.shape.size() > 1)
        text += coloured(muted, tr(" &nbsp; element %1").arg(*element));
    // The second line is always there, so that the view above does not jump when the answer comes.
    m_selection->setText(text + "<br>" + coloured(muted, m_state.origin().toHtmlEscaped() + "&nbsp;"));
}
} // namespace wb
