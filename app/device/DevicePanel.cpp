#include "app/device/DevicePanel.h"

#include "app/common/Strings.h"
#include "app/common/Theme.h"
#include "app/common/Widgets.h"
#include "core/device/GpuTable.h"
#include "core/support/Text.h"

#include <QToolButton>

namespace wb {
DevicePanel::DevicePanel()
    : m_choice(named<QComboBox>("Device to describe")), m_occupancy(named<QProgressBar>("Occupancy")),
      m_facts(richLabel("Device facts")) {
    auto* setup = named<QToolButton>("Check the set-up");
    setup->setText(tr("Set-up…"));
    setup->setToolTip(tr("Check the driver, the toolkits and the compiler"));
    m_choice->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    m_choice->setToolTip(
        tr("See the limits and the occupancy of another GPU. This does not change where the kernel runs."));
    m_facts->setAlignment(Qt::AlignTop);
    QWidget* facts = scrolling(m_facts);
    fillWith(this, column({row({heading(tr("Device")), m_choice, setup}, m_choice), m_occupancy, facts}, facts, 6));
    connect(setup, &QToolButton::clicked, this, &DevicePanel::setupRequested);
    connect(m_choice, &QComboBox::currentIndexChanged, this, &DevicePanel::refresh);
    connect(&Theme::instance(), &Theme::changed, this, &DevicePanel::refresh);
    setSurvey({});
}

void DevicePanel::setSurvey(const GpuSurvey& survey) {
    m_survey = survey;
    m_others = survey.gpus;
    m_others.push_back(simulatorInfo(defaultSimulatorArchitecture));
    const size_t owned = m_others.size();
    std::ranges::copy(knownGpus(), std::back_inserter(m_others));
    m_choice->clear();
    m_choice->addItem(tr("The one in use"));
    for (size_t index = 0; index < m_others.size(); ++index)
        m_choice->addItem((index < owned ? "" : tr("What if: ")) + qt(m_others[index].name));
}

void DevicePanel::show(const ReportPointer& report) {
    m_report = report;
    refresh();
}

DeviceInfo DevicePanel::shownDevice() const {
    if (m_choice->currentIndex() > 0)
        return m_others[size_t(m_choice->currentIndex()) - 1];
    const DeviceInfo used =
        m_report && m_report->device.device.smCount > 0 ? m_report->device.device : m_others.front();
    const auto measured = std::ranges::find(m_survey.gpus, used.ordinal, &DeviceInfo::ordinal);
    return measured != m_survey.gpus.end() ? *measured : used;
}

void DevicePanel::refresh() {
    const DeviceInfo device = shownDevice();
    const DeviceLimits& limits = device.limits;
    QString rows;
    const auto add = [&](const QString& name, const std::string& value) {
        rows += "<tr><td style='padding-right:8px'>" + coloured(Theme::instance().muted(), name) + "</td><td>" +
                escaped(value) + "</td></tr>";
    };
    add(tr("Device"), fmt::format("{}, sm_{}, {} SMs{}", device.name, device.architecture, device.smCount,
                                  device.isGpu() ? "" : " modelled"));

    const bool hasLaunch = m_report && m_report->compilation.kernel && m_report->launch.errors.empty();
    m_occupancy->setVisible(hasLaunch);
    if (hasLaunch) {
        const KernelResources& kernel = m_report->compilation.kernel->resources;
        const BlockNeeds needs = needsOf(m_report->launch.geometry, kernel);
        const Occupancy occupancy = occupancyOf(needs, device);
        m_occupancy->setValue(int(std::lround(occupancy.fraction * 100)));
        m_occupancy->setFormat(tr("Occupancy %p%"));
        add(tr("Fits"), fmt::format("{} per SM, limited by {}", counted(uint64_t(occupancy.blocksPerSm), "block"),
                                    nameOf(occupancy.limitedBy)));
        add(tr("Kernel"),
            fmt::format("{} registers, {} shared, {} spilled", kernel.registers,
                        readableBytes(uint64_t(needs.sharedBytes)), readableBytes(uint64_t(kernel.spillBytes))));
    }
    if (m_report && m_report->compilation.nvrtcVersion != 0)
        add(tr("Compiled"),
            fmt::format("for {} with CUDA {}. {}", m_report->device.architecture,
                        formatCudaVersion(m_report->compilation.nvrtcVersion), m_report->device.reason));
    if (device.memoryBytes > 0)
        add(tr("Memory"),
            fmt::format("{} free of {}", readableBytes(device.freeBytes), readableBytes(device.memoryBytes)));
    add(tr("Driver"), m_survey.driverVersion != 0 ? "for CUDA " + formatCudaVersion(m_survey.driverVersion) : "none");
    add(tr("Block"), fmt::format("up to {} threads and {} shared", hardware::threadsPerBlock,
                                 readableBytes(uint64_t(limits.sharedBytesPerBlock))));
    add(tr("SM"),
        fmt::format("up to {} threads, {} blocks, {} shared and {} registers", limits.threadsPerSm, limits.blocksPerSm,
                    readableBytes(uint64_t(limits.sharedBytesPerSm)), hardware::registersPerSm));
    m_facts->setText("<table>" + rows + "</table>");
}
} // namespace wb
