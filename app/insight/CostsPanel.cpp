#include "app/insight/CostsPanel.h"

#include "app/common/Strings.h"
#include "app/common/Theme.h"
#include "app/common/Widgets.h"
#include "core/insight/ProgramLaunches.h"
#include "core/support/Text.h"

#include <QHeaderView>

namespace wb {
namespace {
constexpr double countingSeconds = 2;
enum CostColumn {
    LineColumn,
    ShareColumn,
    InstructionsColumn,
    LanesColumn,
    SectorsColumn,
    WavefrontsColumn,
    CostColumns
};
} // namespace

CostsPanel::CostsPanel() : m_table(named<QTreeWidget>("Costs")), m_account(richLabel("Costs account")) {
    const std::array<std::pair<QString, QString>, CostColumns> titles{{
        {tr("Line"), {}},
        {tr("Share"), tr("Of all instructions, sectors and wavefronts together")},
        {tr("Instructions"), tr("PTX instructions, counted once for each warp")},
        {tr("Lanes"), tr("How many of a warp's 32 lanes take part, on average")},
        {tr("Sectors / needed"), tr("Pieces of 32 bytes moved to or from global memory, and the fewest that would do")},
        {tr("Wavefronts / needed"), tr("Passes over shared memory, and how many it would take without bank conflicts")},
    }};
    for (int column = 0; const auto& [title, tip] : titles) {
        m_table->headerItem()->setText(column, title);
        m_table->headerItem()->setToolTip(column++, tip);
    }
    m_table->headerItem()->setText(CostColumns, {}); // it takes the spare width
    m_table->header()->setMinimumSectionSize(1);
    m_table->setRootIsDecorated(false);
    m_table->setUniformRowHeights(true);
    m_table->setFrameShape(QFrame::NoFrame);
    m_table->header()->setDefaultAlignment(Qt::AlignRight | Qt::AlignVCenter);
    m_table->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
    m_table->header()->setStretchLastSection(false); // that would keep it 100 pixels wide
    m_table->header()->setSectionResizeMode(CostColumns, QHeaderView::Stretch);
    m_account->setForegroundRole(QPalette::PlaceholderText);
    m_account->setIndent(4);
    fillWith(this, column({m_table, m_account}, m_table));
    connect(m_table, &QTreeWidget::currentItemChanged, this, [this](const QTreeWidgetItem* item) {
        if (item)
            emit locationRequested(m_profile.lines[item->data(0, Qt::UserRole).toULongLong()].location);
    });
    connect(&Theme::instance(), &Theme::changed, this, [this] { present(m_profile); });
}

void CostsPanel::fill() {
    present({});
    const auto launch = report ? latestLaunchIn(report, step) : badInput("Run a kernel to see what each line costs.");
    m_account->setText(launch ? tr("Counting on the simulator…") : escaped(launch.error().message));
    if (launch)
        job.start([replayer = m_replayer, run = *launch](
                      const std::stop_token& stop) { return profileOf(*replayer, *run, countingSeconds, {stop}); },
                  [this, which = (*launch)->inProgram](const Result<Profile>& profile) {
                      const std::string choice =
                          which ? fmt::format(" This is {}; choose others in the Timeline.", nameOf(*which)) : "";
                      m_account->setText(escaped(profile ? profile->account() + choice : profile.error().message));
                      present(profile.value_or(Profile()));
                      emit profiled(report, m_profile);
                  });
}

void CostsPanel::present(const Profile& profile) {
    const QSignalBlocker quiet(m_table);
    m_profile = profile;
    m_table->clear();
    if (profile.lines.empty())
        return;
    const LineProfile& hottest = *std::ranges::max_element(profile.lines, {}, &LineProfile::share);
    QTreeWidgetItem* hottestRow = nullptr;
    for (qulonglong index = 0; index < profile.lines.size(); ++index) {
        const LineProfile& line = profile.lines[index];
        const std::string file =
            line.location.file == report->request.source.path ? "" : Path(line.location.file).filename().string() + ":";
        auto* row = new QTreeWidgetItem(
            m_table, {qt(file + std::to_string(line.location.line)), QString("%1%").arg(100 * line.share, 0, 'f', 0),
                      qt(groupedDigits(line.warpInstructions)), QString::number(line.lanesPerInstruction(), 'f', 1),
                      qt(line.sectorsText()), qt(line.wavefrontsText())});
        for (int column = 0; column < CostColumns; ++column)
            row->setTextAlignment(column, Qt::AlignRight | Qt::AlignVCenter);
        row->setBackground(ShareColumn, Theme::heat(float(line.share / hottest.share)));
        row->setData(0, Qt::UserRole, index);
        hottestRow = &line == &hottest ? row : hottestRow;
        for (const std::string& note : line.notes) {
            auto* below = new QTreeWidgetItem(row, {qt(note)});
            below->setData(0, Qt::UserRole, index);
            below->setToolTip(0, plainTip(note));
            below->setForeground(0, Theme::instance().of(Severity::Warning));
            below->setFirstColumnSpanned(true);
        }
    }
    m_table->expandAll();
    m_table->scrollToItem(hottestRow, QAbstractItemView::PositionAtCenter);
}
} // namespace wb
