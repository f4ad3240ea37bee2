#pragma once
#include "core/engine/Engine.h"

namespace wb {
/// The state of this machine's CUDA set-up.
struct Diagnosis {
    GpuSurvey survey;
    std::vector<ToolkitReport> toolkits;
    std::optional<size_t> usedToolkit;
    DeviceChoice device; ///< What "auto" takes.
    std::string hostCompiler;
    int seriesToFetch = 0; ///< The NVRTC that would help, or 0.
    Findings findings;

    /// Lines of a heading and a text, for either face to show.
    std::vector<std::pair<std::string, std::string>> facts() const;
};

Diagnosis diagnose(Engine& engine);
/// The script that fetches an NVRTC. It takes the series, 12 or 13.
Path nvrtcFetcher();
} // namespace wb
