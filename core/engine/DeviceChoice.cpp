#include "core/engine/DeviceChoice.h"

#include "core/device/GpuTable.h"
#include "core/support/Text.h"

#include <algorithm>

namespace wb {
namespace {
DeviceChoice simulator(const std::string& architecture, const std::string& why) {
    const std::string name = architecture.empty() ? fmt::format("sm_{}", defaultSimulatorArchitecture) : architecture;
    return {simulatorInfo(architectureNumber(name)), name,
            fmt::format("The simulator is used because {}. {} is {}.", why, name,
                        architecture.empty() ? "its default" : "as asked")};
}

// A CUBIN runs on its own architecture, and on later ones of the same major version.
bool runs(const DeviceInfo& gpu, const std::string& architecture) {
    const int number = architectureNumber(architecture);
    return architecture.empty() || (number / 10 == gpu.architecture / 10 && number <= gpu.architecture);
}

DeviceChoice gpuChoice(const DeviceInfo& gpu, const std::string& architecture, const GpuSurvey& survey,
                       std::string_view why) {
    const std::string name = architecture.empty() ? fmt::format("sm_{}", gpu.architecture) : architecture;
    return {gpu, name,
            fmt::format("GPU {} is used because {}. {} is {}.", gpu.ordinal, why, name,
                        architecture.empty() ? "what it reports" : "as asked"),
            survey.driverVersion};
}
} // namespace

Result<DeviceChoice> chooseDevice(std::string_view wanted, const std::string& architecture, const GpuSurvey& survey) {
    if (!architecture.empty() && architectureNumber(architecture) == 0)
        return badInput("'{}' is no architecture. Write it as sm_80.", architecture);
    if (wanted == "sim")
        return simulator(architecture, "it was asked for");
    const auto fitting =
        std::ranges::find_if(survey.gpus, [&](const DeviceInfo& gpu) { return runs(gpu, architecture); });
    if (wanted == "auto") {
        if (fitting != survey.gpus.end())
            return gpuChoice(*fitting, architecture, survey, "it is the first usable one");
        return simulator(architecture, survey.gpus.empty() ? survey.problem : "no GPU here runs " + architecture);
    }
    const auto ordinal = wanted.starts_with("gpu:") ? parseNumber<int>(wanted.substr(4)) : std::nullopt;
    if (wanted != "gpu" && !ordinal)
        return badInput("'{}' is no device. Write auto, sim, gpu or gpu:N.", wanted);
    if (survey.gpus.empty())
        return fail(ErrorCode::Unavailable, "A GPU was asked for, but {}.", survey.problem);
    const auto gpu = ordinal                        ? std::ranges::find(survey.gpus, *ordinal, &DeviceInfo::ordinal)
                     : fitting != survey.gpus.end() ? fitting
                                                    : survey.gpus.begin();
    if (gpu == survey.gpus.end())
        return fail(ErrorCode::Unavailable, "There is no {}: this machine has {}, counted from 0.", wanted,
                    counted(survey.gpus.size(), "GPU"));
    if (!runs(*gpu, architecture))
        return badInput("Code for {} does not run on the {}, which is sm_{}.", architecture, gpu->name,
                        gpu->architecture);
    return gpuChoice(*gpu, architecture, survey, "it was asked for");
}
} // namespace wb
