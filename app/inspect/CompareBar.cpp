#include "app/inspect/CompareBar.h"

#include "app/common/Strings.h"
#include "app/common/Theme.h"
#include "app/common/Widgets.h"
#include "core/buffer/Comparison.h"

#include <QFileDialog>

namespace wb {
namespace {
enum Reference { Nothing, BeforeRun, PreviousRun, Simulated, File };

struct Compared {
    Buffer reference;
    Comparison comparison;
};
} // namespace

CompareBar::CompareBar(ViewState& state)
    : m_state(state), m_source(named<QComboBox>("Compare with")), m_mode(named<QComboBox>("Comparison")),
      m_relative(named<QLineEdit>("Relative tolerance")), m_absolute(named<QLineEdit>("Absolute tolerance")),
      m_verdict(richLabel("Verdict")) {
    m_source->addItems(
        {tr("Compare…"), tr("With before"), tr("With last run"), tr("With simulator"), tr("With a file…")});
    m_source->setToolTip(tr("Compare with the contents before the run, with the previous run, with what the simulator "
                            "gives, or with a file"));
    m_mode->addItems({tr("Side by side"), tr("Difference")});
    fillWith(this, column({row({m_mode, new QLabel(tr("rtol")), m_relative, new QLabel(tr("atol")), m_absolute}),
                           m_verdict}));
    for (QLineEdit* tolerance : {m_relative, m_absolute}) {
        tolerance->setPlaceholderText("0");
        connect(tolerance, &QLineEdit::textChanged, this, &CompareBar::compare);
    }
    connect(m_mode, &QComboBox::currentIndexChanged, this, &CompareBar::compare);
    connect(m_source, &QComboBox::activated, this, [this](int source) {
        source == File ? compareWithFile(QFileDialog::getOpenFileName(this, tr("Compare With"))) : compare();
    });
    connect(m_verdict, &QLabel::linkActivated, this, [this](const QString& element) {
        m_state.select(element.toULongLong() * m_state.series().count() / m_state.original().count());
    });
    hide();
}

bool CompareBar::wantsPreviousRun() const {
    return m_source->currentIndex() == PreviousRun;
}

void CompareBar::compareWithSimulator() {
    m_source->setCurrentIndex(Simulated);
    m_mode->setCurrentIndex(1);
    compare();
}

Result<Buffer> CompareBar::simulated(const ReportPointer& run, const std::string& name, const std::stop_token& stop) {
    if (!run || !run->device.device.isGpu())
        return badInput("These results are the simulator's own. Run on a GPU to compare the two.");
    if (m_simulatedRun.lock() != run) {
        WB_TRY(buffers, m_replayer.results(*run, {stop}));
        m_simulated = buffers;
        m_simulatedRun = run;
    }
    const auto found = std::ranges::find(m_simulated, name, &Buffer::name);
    return found != m_simulated.end() ? Result<Buffer>(*found) : badInput("A GPU does not show its shared memory.");
}

void CompareBar::setReferences(const ReportPointer& run, const std::optional<BufferRecipe>& before,
                               const std::optional<Buffer>& previous) {
    m_run = run;
    m_before = before;
    m_previous = previous;
    if (m_source->currentIndex() != Nothing)
        compare();
}

void CompareBar::compareWithFile(const QString& file) {
    m_file = file.toStdString();
    m_source->setCurrentIndex(file.isEmpty() ? Nothing : File);
    compare();
}

void CompareBar::compare() {
    const int source = m_source->currentIndex();
    setVisible(source != Nothing);
    m_job.stop();
    if (source == Nothing)
        return m_state.compareWith({}, false);
    const auto toleranceIn = [](const QLineEdit* edit) {
        return double(parseLiteral(edit->text().toStdString()).value_or(0));
    };
    const Tolerance tolerance{toleranceIn(m_relative), toleranceIn(m_absolute)};
    m_verdict->setText(tr("Comparing…"));
    const auto work = [this, source, tolerance, run = m_run, actual = m_state.original(), before = m_before,
                       previous = m_previous, file = m_file](const std::stop_token& stop) -> Result<Compared> {
        if (source == BeforeRun && !before)
            return badInput("What this buffer held before is not known.");
        if (source == PreviousRun && !previous)
            return badInput("No earlier run of this buffer is kept. Run again to compare with this one.");
        WB_TRY(reference, source == File        ? loadBuffer(file, actual.type)
                          : source == Simulated ? simulated(run, actual.name, stop)
                          : source == BeforeRun ? makeBuffer(*before)
                                                : *previous);
        WB_TRY(comparison, wb::compare(actual, reference, tolerance));
        return Compared{reference, comparison};
    };
    m_job.start(work, [this](const Result<Compared>& result) {
        const Theme& theme = Theme::instance();
        m_state.compareWith(result ? std::optional(result->reference) : std::nullopt, m_mode->currentIndex() == 1);
        if (!result)
            return m_verdict->setText(coloured(theme.of(Severity::Warning), escaped(result.error().message)));
        const QString text = escaped(describe(result->comparison, m_state.original(), result->reference));
        m_verdict->setText(result->comparison.differing == 0
                               ? coloured(theme.good(), text)
                               : text + tr(" <a href='%1'>Show it</a>").arg(result->comparison.worstElement));
    });
}
} // namespace wb
