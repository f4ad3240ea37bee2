#include "app/inspect/Inspector.h"

#include "app/common/Strings.h"
#include "app/common/Theme.h"
#include "app/common/Widgets.h"
#include "app/inspect/HistogramView.h"
#include "app/inspect/ImageView.h"
#include "app/inspect/PlotView.h"
#include "app/inspect/StatisticsBar.h"
#include "core/insight/ProgramLaunches.h"

#include <QBuffer>
#include <QFileDialog>
#include <QThreadPool>
#include <QToolButton>

namespace wb {
namespace {
constexpr uint64_t mostBytesKeptUnasked = 64 << 20;
constexpr int largestPicture = 16384;

template <typename Named>
std::optional<Named> byName(const std::vector<Named>& list, const std::string& name) {
    const auto found = std::ranges::find(list, name, &Named::name);
    return found != list.end() ? std::optional(*found) : std::nullopt;
}

bool areSame(const std::vector<Buffer>& a, const std::vector<Buffer>& b) {
    const auto bytesOf = [](const Buffer& buffer) { return buffer.bytes.data(); };
    return std::ranges::equal(a, b, {}, bytesOf, bytesOf);
}
} // namespace

Inspector::Inspector()
    : m_placeholder(new QLabel), m_staleNote(richLabel("Stale note")), m_strip(new ThumbnailStrip),
      m_kinds(named<QTabBar>("View")), m_views(new QStackedWidget), m_compare(new CompareBar(m_state)),
      m_overlay(new OverlayChoice(m_state)) {
    m_placeholder->setAlignment(Qt::AlignCenter);
    m_placeholder->setWordWrap(true);
    m_placeholder->setForegroundRole(QPalette::PlaceholderText);
    addWidget(m_placeholder);

    auto* table = new TableView(m_state);
    for (QWidget* view : std::initializer_list<QWidget*>{new ImageView(m_state), new PlotView(m_state), table,
                                                         new HistogramView(m_state)}) {
        m_views->addWidget(view);
        m_kinds->addTab(view->objectName());
    }
    m_kinds->setDrawBase(false);
    m_kinds->setExpanding(false);
    auto* exporter = named<QToolButton>("Export");
    exporter->setText(tr("Export…"));
    m_staleNote->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    m_staleNote->setWordWrap(false);
    addWidget(column({row({heading(tr("Buffers")), m_staleNote, m_overlay, exporter}, m_staleNote), m_strip,
                      row({m_kinds, nullptr, m_compare->sourceChoice()}), m_compare, new ViewControls(m_state, *table),
                      m_views, new StatisticsBar(m_state)},
                     m_views, 6));

    connect(m_strip, &QListWidget::currentRowChanged, this, [this](int index) {
        if (size_t(index) < m_memory->current.size())
            m_memory->chosen = m_memory->current[size_t(index)].name;
        showBuffer(index);
    });
    connect(m_kinds, &QTabBar::currentChanged, this, [this](int kind) { chooseView(ViewKind(kind)); });
    connect(&m_state, &ViewState::selected, this, &Inspector::onSelected);
    connect(exporter, &QToolButton::clicked, this, &Inspector::askToExport);
    connect(&m_state, &ViewState::changed, this, [this] {
        const QSignalBlocker quiet(m_kinds);
        m_kinds->setCurrentIndex(int(m_state.kind()));
        m_views->setCurrentIndex(int(m_state.kind()));
    });
    connect(&Theme::instance(), &Theme::changed, this,
            [this] { m_strip->show(listed(), m_strip->currentRow(), m_marks); });
}

std::vector<Buffer> Inspector::listed() const {
    std::vector<Buffer> buffers = m_memory ? m_memory->current : std::vector<Buffer>();
    buffers.insert(buffers.end(), m_sharedArrays.begin(), m_sharedArrays.end());
    return buffers;
}

void Inspector::onSelected(uint64_t element) {
    const uint64_t channels = m_state.originalsPerElement();
    if (size_t(m_strip->currentRow()) < m_memory->current.size())
        emit elementChosen(m_state.original().name, element * channels + (channels > 1 ? m_state.series().field : 0));
}

void Inspector::showSharedArrays(const std::vector<Buffer>& arrays) {
    if (arrays.empty() && m_sharedArrays.empty())
        return;
    m_sharedArrays = arrays;
    const int own = int(m_memory->current.size());
    // From barrier to barrier, the same array stays on show.
    m_strip->show(listed(),
                  arrays.empty() ? likeliestBuffer()
                                 : std::clamp(m_strip->currentRow(), own, own + int(arrays.size()) - 1),
                  m_marks);
    showBuffer(m_strip->currentRow());
}

void Inspector::showOrigin(const std::string& buffer, uint64_t element, const QString& origin) {
    if (m_state.original().name == buffer && m_state.selection() == element / m_state.originalsPerElement())
        m_state.setOrigin(origin);
}

void Inspector::mark(const ElementSets& elements) {
    if (std::exchange(m_marks, elements) == elements)
        return;
    m_strip->show(listed(), m_strip->currentRow(), m_marks);
    m_state.mark(m_marks.contains(m_state.original().name) ? m_marks.at(m_state.original().name)
                                                           : std::vector<uint64_t>());
}

void Inspector::reveal(const std::string& buffer, uint64_t element) {
    const auto found = std::ranges::find(m_memory->current, buffer, &Buffer::name);
    if (found == m_memory->current.end())
        return;
    const QSignalBlocker quiet(this);
    m_strip->setCurrentRow(int(found - m_memory->current.begin()));
    m_state.select(element / m_state.originalsPerElement());
}

void Inspector::chooseView(ViewKind kind) {
    m_state.settings().kind = kind;
    emit m_state.changed();
}

void Inspector::show(const QObject* owner, const std::vector<Buffer>& buffers, const ReportPointer& run, size_t step,
                     const QString& whyNone) {
    if (!m_memories.contains(owner))
        connect(owner, &QObject::destroyed, this, [this, owner] {
            m_memory = m_memory == &m_memories[owner] ? nullptr : m_memory;
            m_memories.erase(owner);
        });
    Memory& memory = m_memories[owner];
    m_placeholder->setText(whyNone);
    setCurrentIndex(buffers.empty() ? 0 : 1);
    const bool isNews = !areSame(memory.current, buffers);
    const bool isSameRun = m_run == run && m_step == step;
    m_run = run;
    m_step = step;
    if (std::exchange(m_memory, &memory) == &memory && !isNews && isSameRun)
        return;
    std::vector<Buffer> dropped;
    if (isNews) {
        dropped = std::exchange(memory.previous, {});
        uint64_t kept = 0;
        for (const Buffer& buffer : std::exchange(memory.current, buffers))
            (m_compare->wantsPreviousRun() || (kept += buffer.bytes.size()) <= mostBytesKeptUnasked ? memory.previous
                                                                                                    : dropped)
                .push_back(buffer);
    }
    m_recipes = run ? run->launch.buffers : std::vector<BufferRecipe>();
    m_sharedArrays.clear();
    m_marks.clear();
    m_strip->show(buffers, likeliestBuffer(), m_marks);
    showBuffer(m_strip->currentRow());
    QThreadPool::globalInstance()->start([dropped = std::move(dropped)] {}); // freeing large buffers takes a while
}

// The one that the user chose, or else the last result.
int Inspector::likeliestBuffer() const {
    const auto rank = [&](const Buffer& buffer) {
        const auto recipe = byName(m_recipes, buffer.name);
        return buffer.name == m_memory->chosen                  ? 4
               : buffer.written                                 ? 3
               : !recipe || recipe->isConst                     ? 0
               : recipe->contents.kind == Contents::Kind::Zeros ? 2
                                                                : 1;
    };
    int best = -1;
    for (int index = 0; index < int(m_memory->current.size()); ++index) {
        const Buffer& buffer = m_memory->current[size_t(index)];
        if (best < 0 || std::pair(rank(buffer), buffer.count()) >=
                            std::pair(rank(m_memory->current[size_t(best)]), m_memory->current[size_t(best)].count()))
            best = index;
    }
    return best;
}

void Inspector::showBuffer(int index) {
    const Buffer buffer = index >= 0 ? listed()[size_t(index)] : Buffer{.shape = {0}};
    std::shared_ptr<ViewSettings>& settings = m_memory->settings[buffer.name];
    if (!settings)
        settings = std::make_shared<ViewSettings>();
    m_state.show(buffer, settings);
    if (const auto marked = m_marks.find(buffer.name); marked != m_marks.end())
        m_state.mark(marked->second);
    const auto recipe = byName(m_recipes, buffer.name);
    const bool isOwn = m_run && size_t(index) < m_memory->current.size();
    m_overlay->offerFor(isOwn ? launchBehind(m_run, m_step, buffer.name).value_or(nullptr) : nullptr);
    m_compare->setReferences(m_run, recipe && recipe->contents.kind != Contents::Kind::Keep ? recipe : std::nullopt,
                             byName(m_memory->previous, buffer.name));
}

void Inspector::setStaleNote(const QString& note) {
    m_staleNote->setText(note.isEmpty() ? "" : coloured(Theme::instance().of(Severity::Warning), note.toHtmlEscaped()));
}

void Inspector::askToExport() {
    if (currentIndex() == 0)
        return;
    QString filter;
    QString file = QFileDialog::getSaveFileName(
        this, tr("Export"), qt(m_state.original().name),
        tr("NumPy (*.npy);;CSV (*.csv);;Picture, as shown (*.png);;Bare bytes (*.raw)"), &filter);
    if (!file.isEmpty() && QFileInfo(file).suffix().isEmpty() && !QFile::exists(file + filter.right(5).chopped(1)))
        file += filter.right(5).chopped(1);
    if (!file.isEmpty())
        exportTo(file);
}

void Inspector::exportTo(const QString& file) {
    Buffer buffer = m_state.original();
    if (countOf(m_state.settings().shape) == buffer.count() && !m_state.settings().shape.empty())
        buffer.shape = m_state.settings().shape;
    const auto work = [file, buffer, series = m_state.series(), plane = m_state.plane(), scale = m_state.scale(),
                       asColours = m_state.showsColours()](const std::stop_token&) -> Result<> {
        if (!file.endsWith(".png", Qt::CaseInsensitive))
            return saveBuffer(file.toStdString(), buffer);
        if (std::max(plane.width, plane.height) > largestPicture)
            return badInput("A picture can have {} pixels on a side. Reshape the buffer, or export it as .npy.",
                            largestPicture);
        QBuffer encoded;
        wb::render(series, plane, PlaneSampling::whole(plane, largestPicture), scale, asColours).save(&encoded, "PNG");
        return writeFile(file.toStdString(), {{encoded.data().data(), size_t(encoded.size())}});
    };
    m_export.start(work,
                   [this](const Result<>& outcome) { emit exported(outcome ? "" : qt(outcome.error().message)); });
}
} // namespace wb
