#include "app/inspect/OverlayChoice.h"

#include "app/common/Strings.h"

#include "app/common/Widgets.h"

namespace wb {
OverlayChoice::OverlayChoice(ViewState& state) : m_state(state) {
    setObjectName("Colour by");
    setAccessibleName(tr("Colour by"));
    setToolTip(
        tr("Colour each element by its value, by the block or warp that wrote it last, or by its number of writes"));
    for (const auto& [text, kind] : {std::pair(tr("By value"), Inquiry::Kind::None),
                                     {tr("By block"), Inquiry::Kind::LastBlock},
                                     {tr("By warp"), Inquiry::Kind::LastWarp},
                                     {tr("By writes"), Inquiry::Kind::WriteCounts}})
        addItem(text, int(kind));
    connect(this, &QComboBox::currentIndexChanged, this, [this](int index) {
        if (index > 0 && m_state.kind() == ViewKind::Plot)
            m_state.settings().kind = ViewKind::Image;
        m_state.overlayWith({}, false);
        apply();
    });
}

void OverlayChoice::offerFor(const ReportPointer& run) {
    m_run = run;
    setEnabled(run != nullptr);
    apply();
}

void OverlayChoice::apply() {
    const Inquiry inquiry{Inquiry::Kind(currentData().toInt()), m_state.original().name};
    m_job.stop();
    if (!m_run || inquiry.kind == Inquiry::Kind::None)
        return;
    m_state.setOrigin(tr("Replaying on the simulator…"));
    m_job.start(
        [this, run = m_run, inquiry](const std::stop_token& stop) { return m_replayer.ask(*run, inquiry, 0, {stop}); },
        [this, inquiry](const Result<LaunchOutcome>& outcome) {
            m_state.setOrigin({});
            if (!outcome) {
                setCurrentIndex(0);
                return complain(this, qt(outcome.error().message));
            }
            Buffer numbers = outcome->answer.map.value();
            numbers.name = (inquiry.kind == Inquiry::Kind::LastBlock  ? "block of "
                            : inquiry.kind == Inquiry::Kind::LastWarp ? "warp of "
                                                                      : "writes to ") +
                           inquiry.buffer;
            m_state.overlayWith(numbers, inquiry.kind != Inquiry::Kind::WriteCounts);
        });
}
} // namespace wb
