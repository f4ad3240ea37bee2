#include "core/engine/Doctor.h"

#include "core/explain/Catalogue.h"
#include "core/support/Text.h"

namespace wb {
namespace {
constexpr int oldestDriver = 12000;
constexpr int oldestArchitectureOf13 = 75;

bool needsSeries12(const GpuSurvey& survey) {
    const auto isOld = [](const DeviceInfo& gpu) { return gpu.architecture < oldestArchitectureOf13; };
    return !survey.gpus.empty() && (survey.driverVersion < 13000 || std::ranges::all_of(survey.gpus, isOld));
}

void chooseToolkit(Diagnosis& diagnosis, Engine& engine) {
    diagnosis.toolkits =
        engine
            .toolkits({.architecture = diagnosis.device.architecture, .driverVersion = diagnosis.device.driverVersion})
            .value_or(std::vector<ToolkitReport>());
    const auto usable = std::ranges::find(diagnosis.toolkits, "", &ToolkitReport::objection);
    if (usable != diagnosis.toolkits.end())
        diagnosis.usedToolkit = size_t(usable - diagnosis.toolkits.begin());
}

Finding mismatchWith(const DeviceInfo& gpu, int driverVersion, const std::vector<ToolkitReport>& toolkits) {
    const bool blamesDriver =
        driverVersion < oldestDriver || std::ranges::all_of(toolkits, [&](const ToolkitReport& found) {
            return found.version / 1000 > driverVersion / 1000;
        });
    std::vector<std::string> objections(toolkits.size());
    std::ranges::transform(toolkits, objections.begin(), &ToolkitReport::objection);
    return {.id = blamesDriver ? FindingId::DriverTooOld : FindingId::GpuNotSupported,
            .message = fmt::format("The {} cannot be used. {}.", gpu.name, joined(objections, ". "))};
}

void checkHeaders(Diagnosis& diagnosis) {
    const ToolkitReport& used = diagnosis.toolkits[diagnosis.usedToolkit.value_or(0)];
    const int headers = used.toolkit.headerVersion;
    if (headers / 1000 == used.toolkit.major)
        return;
    diagnosis.seriesToFetch = used.toolkit.major;
    const std::string found = headers == 0 ? "no CUDA headers" : "the headers of CUDA " + formatCudaVersion(headers);
    diagnosis.findings.push_back(
        {.id = FindingId::MixedToolkits,
         .severity = Severity::Warning,
         .message =
             fmt::format("NVRTC {} has {} beside it, so cuda_fp16.h, cooperative groups and CUB cannot be included.",
                         formatCudaVersion(used.version), found)});
}

const ToolkitReport* toolkitWithNvcc(const Diagnosis& diagnosis) {
    const auto found = std::ranges::find_if(diagnosis.toolkits, [](const ToolkitReport& report) {
        return report.objection.empty() && !report.toolkit.nvcc.empty();
    });
    return found != diagnosis.toolkits.end() ? &*found : nullptr;
}

void checkNvcc(Diagnosis& diagnosis) {
    if (toolkitWithNvcc(diagnosis))
        return;
    diagnosis.findings.push_back({.id = FindingId::NoNvcc,
                                  .severity = Severity::Note,
                                  .message = "No nvcc was found. Kernels and plain programs run without it."});
    if (diagnosis.seriesToFetch == 0 && !needsSeries12(diagnosis.survey)) // NVIDIA's wheels of series 12 have no nvcc
        diagnosis.seriesToFetch = 13;
}
} // namespace

Diagnosis diagnose(Engine& engine) {
    Diagnosis diagnosis{engine.survey(true)};
    const GpuSurvey& survey = diagnosis.survey;
    diagnosis.device = chooseDevice("auto", "", survey).value();
    diagnosis.hostCompiler = findHostCompiler();
    chooseToolkit(diagnosis, engine);
    for (GpuSurvey rest = survey; !diagnosis.usedToolkit && rest.gpus.size() > 1;) {
        rest.gpus.erase(rest.gpus.begin());
        diagnosis.device = chooseDevice("auto", "", rest).value();
        chooseToolkit(diagnosis, engine);
    }
    if (survey.gpus.empty())
        diagnosis.findings.push_back(
            {.id = survey.cause,
             .severity = survey.cause == FindingId::NoDriver ? Severity::Note : Severity::Warning,
             .message = fmt::format("Kernels run on the simulator, because {}.", survey.problem)});

    if (!diagnosis.usedToolkit) {
        diagnosis.seriesToFetch =
            !survey.gpus.empty() && survey.driverVersion < oldestDriver && !diagnosis.toolkits.empty() ? 0
            : needsSeries12(survey)                                                                    ? 12
                                                                                                       : 13;
        if (!survey.gpus.empty() && !diagnosis.toolkits.empty()) {
            diagnosis.findings.push_back(mismatchWith(survey.gpus[0], survey.driverVersion, diagnosis.toolkits));
            diagnosis.device =
                chooseDevice("auto", "", {.problem = "no NVRTC here suits the GPU and its driver"}).value();
            chooseToolkit(diagnosis, engine);
        }
    }
    if (diagnosis.usedToolkit) {
        checkHeaders(diagnosis);
        checkNvcc(diagnosis);
    } else {
        diagnosis.findings.push_back({.id = FindingId::NoCompiler, .message = "No usable NVRTC was found."});
    }
    if (diagnosis.hostCompiler.empty())
        diagnosis.findings.push_back(
            {.id = FindingId::NoHostCompiler, .severity = Severity::Note, .message = "No C++ compiler was found."});
    explain(diagnosis.findings);
    return diagnosis;
}

std::vector<std::pair<std::string, std::string>> Diagnosis::facts() const {
    std::vector<std::pair<std::string, std::string>> lines;
    lines.emplace_back("Driver",
                       survey.driverVersion != 0 ? "supports CUDA " + formatCudaVersion(survey.driverVersion) : "none");
    for (const DeviceInfo& gpu : survey.gpus)
        lines.emplace_back(fmt::format("GPU {}", gpu.ordinal),
                           fmt::format("{}, sm_{}, {} SMs, {} of {} free", gpu.name, gpu.architecture, gpu.smCount,
                                       readableBytes(gpu.freeBytes), readableBytes(gpu.memoryBytes)));
    for (size_t index = 0; index < toolkits.size(); ++index) {
        const ToolkitReport& found = toolkits[index];
        const std::string verdict = index == usedToolkit ? "Used: it is the first that suits " + device.architecture
                                    : found.objection.empty() ? "Not needed"
                                                              : found.objection;
        lines.emplace_back("NVRTC " + formatCudaVersion(found.version),
                           fmt::format("{} ({}). {}.", found.toolkit.library, found.toolkit.origin, verdict));
    }
    const ToolkitReport* withNvcc = toolkitWithNvcc(*this);
    lines.emplace_back("nvcc", withNvcc ? withNvcc->toolkit.nvcc : "none");
    lines.emplace_back("C++ compiler", hostCompiler.empty() ? "none" : hostCompiler);
    lines.emplace_back("Runs on", device.title() + ". " + device.reason);
    return lines;
}

Path nvrtcFetcher() {
    return resourceFolder() / "tools/fetch-nvrtc";
}
} // namespace wb
