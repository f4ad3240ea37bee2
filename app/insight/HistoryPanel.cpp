#include "app/insight/HistoryPanel.h"

#include "app/common/Strings.h"
#include "app/common/Widgets.h"
#include "core/insight/ProgramLaunches.h"
#include "core/support/Text.h"

#include <QSplitter>

namespace wb {
namespace {
std::string placeOf(const Event& event, const Report& run) {
    return event.location.file == run.request.source.path
               ? fmt::format("line {}", event.location.line)
               : fmt::format("{}:{}", Path(event.location.file).filename().string(), event.location.line);
}

// "3, 1" or "(3,1,0)". One number counts through all axes.
std::optional<uint64_t> indexIn(const QString& text, Dim3 extent) {
    const Shape numbers = numbersIn(text);
    if (numbers.size() == 1)
        return numbers[0] < extent.count() ? std::optional(numbers[0]) : std::nullopt;
    uint64_t index = 0;
    for (size_t axis = numbers.size(); axis-- > 0;) {
        if (axis > 2 || numbers[axis] >= extent[axis])
            return std::nullopt;
        index = index * extent[axis] + numbers[axis];
    }
    return numbers.empty() ? std::nullopt : std::optional(index);
}

// A replay may end otherwise than the run did: the GPU rounds differently, or atomics took another order.
bool agreesWithRun(const Event& lastWrite, const Buffer& buffer) {
    return buffer.bytes.view().substr(lastWrite.offset, lastWrite.bytes.size()) == lastWrite.bytes;
}
} // namespace

void HistoryPanel::Half::show(const Story& story) {
    events = story.events;
    model->setStringList(story.lines);
}

HistoryPanel::Half HistoryPanel::makeHalf(const char* name, void (HistoryPanel::*onChosen)(const Event&)) {
    Half half{named<QListView>(name), new QStringListModel(this), {}};
    half.list->setModel(half.model);
    half.list->setEditTriggers(QAbstractItemView::NoEditTriggers);
    half.list->setFrameShape(QFrame::NoFrame);

    half.list->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    connect(half.list->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
            [this, list = half.list, onChosen](const QModelIndex& index) {
                if (const std::vector<Event>& events = (list == m_writes.list ? m_writes : m_path).events;
                    size_t(index.row()) < events.size())
                    (this->*onChosen)(events[size_t(index.row())]);
            });
    return half;
}

HistoryPanel::HistoryPanel()
    : m_title(richLabel("History title")), m_thread(named<QLineEdit>("Followed thread")),
      m_block(named<QLineEdit>("Followed block")), m_writes(makeHalf("Writes", &HistoryPanel::onWriteChosen)),
      m_path(makeHalf("Path", &HistoryPanel::onStepChosen)) {
    m_writes.list->setWordWrap(true);
    m_path.list->setUniformItemSizes(true); // it can be long
    m_title->setIndent(4);
    m_title->setMinimumHeight(m_thread->sizeHint().height() + 4);
    for (QLineEdit* position : {m_thread, m_block}) {
        position->setPlaceholderText("0,0,0");
        position->setToolTip(tr("Type a position and press Enter to follow that thread"));
        connect(position, &QLineEdit::returnPressed, this, &HistoryPanel::followTypedThread);
    }
    auto* halves = new QSplitter;
    halves->addWidget(column({m_title, m_writes.list}, m_writes.list));
    halves->addWidget(
        column({row({new QLabel(tr("Path of thread")), m_thread, new QLabel(tr("in block")), m_block}, nullptr, 2),
                m_path.list},
               m_path.list));
    halves->setSizes({450, 550});
    fillWith(this, halves);
}

void HistoryPanel::fill() {
    m_launch = report ? latestLaunchIn(report, step).value_or(nullptr) : nullptr;
    m_writes.show({});
    m_path.show({});
    m_title->setText(tr("Click an element to see its writes."));
    const auto buffer = report && m_examined ? std::ranges::find(report->buffers, m_examined->buffer, &Buffer::name)
                                             : std::vector<Buffer>::const_iterator();
    if (report && m_examined && buffer != report->buffers.end() && m_examined->element < buffer->count())
        examine(m_examined->buffer, m_examined->element);
}

void HistoryPanel::ask(const Inquiry& inquiry, const std::function<void(const Story&)>& present) {
    job.start(
        [this, replayer = m_replayer, run = m_launch, inquiry](const std::stop_token& stop) -> Result<Story> {
            Supervision supervision{stop};
            if (inquiry.kind == Inquiry::Kind::Writes)
                supervision.onProgress = [&](double fraction) {
                    job.post(stop, [this, fraction] {
                        m_title->setText(tr("Replaying on the simulator: %1%").arg(int(100 * fraction)));
                    });
                };
            WB_TRY(outcome, replayer->ask(*run, inquiry, 0, supervision));
            Story story = inquiry.kind == Inquiry::Kind::Path ? storyOfPath(std::move(outcome.answer), *run)
                                                              : storyOfWrites(std::move(outcome.answer), *run, inquiry);
            if (!outcome.completed)
                story.lines << tr("The replay was stopped before the kernel ended.");
            return story;
        },
        [this, present](const Result<Story>& story) {
            story ? present(*story) : m_title->setText(escaped(story.error().message));
        });
}

HistoryPanel::Story HistoryPanel::storyOfWrites(Answer answer, const Report& run, const Inquiry& inquiry) {
    const Buffer& buffer = *std::ranges::find(run.buffers, inquiry.buffer, &Buffer::name);
    Story story{std::move(answer.events), {}, {}, {}};
    for (const Event& write : story.events)
        story.lines << qt(fmt::format("{}, {}, {}", describeValue(write, run), placeOf(write, run),
                                      nameOf(write.thread, run.launch.geometry)));
    std::string summary =
        fmt::format("{}{} had {}", buffer.name, formatIndex(buffer.shape, inquiry.element),
                    story.events.empty() ? "no writes" : counted(story.events.size() + answer.omittedEvents, "write"));
    if (run.inProgram)
        summary += " in " + nameOf(*run.inProgram);
    if (answer.omittedEvents > 0)
        summary += fmt::format("; the first {} and the last are listed", story.events.size() - 1);
    if (!story.events.empty() && !agreesWithRun(story.events.back(), buffer))
        summary += ". The replay ends with another value than the run";
    story.summary = qt(summary + ".");
    return story;
}

HistoryPanel::Story HistoryPanel::storyOfPath(Answer answer, const Report& run) {
    const std::vector<std::string_view> source = split(run.request.source.text, '\n');
    Story story{std::move(answer.events), {}, {}, {}};
    for (const Event& event : story.events) {
        const bool hasText =
            event.location.file == run.request.source.path && size_t(event.location.line - 1) < source.size();
        const std::string text = event.kind == Event::Kind::Line
                                     ? std::string(hasText ? trimmed(source[size_t(event.location.line - 1)]) : "")
                                     : "▸ " + describe(event, run);
        story.lines << qt(fmt::format("{}:  {}{}", replaced(placeOf(event, run), "line ", ""), text,
                                      event.sharedArrays.empty() ? "" : ": choose it to see the shared arrays"));
    }
    if (answer.omittedEvents > 0)
        story.lines << tr("Only the first %1 are listed.").arg(qt(counted(story.events.size(), "step")));
    story.reads = elementsReadIn(story.events, run);
    return story;
}

void HistoryPanel::examine(const std::string& buffer, uint64_t element) {
    markFilled();
    m_examined = {Inquiry::Kind::Writes, buffer, element};
    m_writes.show({});
    m_path.show({});
    const Result<ReportPointer> launch = launchBehind(report, step, buffer);
    if (!launch) {
        job.stop();
        m_title->setText(escaped(launch.error().message));
        emit readsFound({});
        return emit originFound(buffer, element, qt(launch.error().message));
    }
    m_launch = *launch;
    m_title->setText(tr("Replaying on the simulator…"));
    ask(*m_examined, [this, buffer, element](const Story& story) {
        m_title->setText(story.summary.toHtmlEscaped());
        m_writes.show(story);
        if (story.events.empty()) {
            emit readsFound({});
            return emit originFound(buffer, element, tr("The kernel did not write it."));
        }
        const Event& last = story.events.back();
        emit originFound(
            buffer, element,
            qt(fmt::format("From {}, {}", placeOf(last, *m_launch), nameOf(last.thread, m_launch->launch.geometry))));
        m_writes.list->setCurrentIndex(m_writes.model->index(int(story.events.size()) - 1));
    });
}

void HistoryPanel::follow(ThreadId thread) {
    const Geometry& geometry = m_launch->launch.geometry;
    m_thread->setText(qt(formatPosition(geometry.block.position(thread.thread))).mid(1).chopped(1));
    m_block->setText(qt(formatPosition(geometry.grid.position(thread.block))).mid(1).chopped(1));
    m_path.show({});
    ask({.kind = Inquiry::Kind::Path, .thread = thread}, [this](const Story& story) {
        m_path.show(story);
        emit readsFound(story.reads);
    });
}

void HistoryPanel::followTypedThread() {
    if (!m_launch)
        return complain(m_thread, tr("Run a kernel first."));
    const Geometry& geometry = m_launch->launch.geometry;
    const auto thread = m_thread->text().isEmpty() ? 0 : indexIn(m_thread->text(), geometry.block);
    const auto block = m_block->text().isEmpty() ? 0 : indexIn(m_block->text(), geometry.grid);
    if (!thread)
        return complain(m_thread, tr("A block has %1 threads, counted from 0.").arg(qt(formatExtent(geometry.block))));
    if (!block)
        return complain(m_block, tr("The grid has %1 blocks, counted from 0.").arg(qt(formatExtent(geometry.grid))));
    follow({*block, uint32_t(*thread)});
}

void HistoryPanel::onWriteChosen(const Event& write) {
    emit locationRequested(write.location);
    follow(write.thread);
}

void HistoryPanel::onStepChosen(const Event& event) {
    emit locationRequested(event.location);
    if (event.kind != Event::Kind::Line && !event.isShared)
        emit sharedArraysRequested(sharedArraysAt(event, *m_launch));
    if (const auto buffer = std::ranges::find(m_launch->buffers, event.memory, &Buffer::name);
        buffer != m_launch->buffers.end() && !event.isShared)
        emit elementRequested(buffer->name, event.offset / buffer->type.bytes);
}
} // namespace wb
