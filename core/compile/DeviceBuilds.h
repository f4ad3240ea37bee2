#pragma once
#include "core/compile/Compilation.h"
#include "core/compile/Nvrtc.h"
#include "core/source/DeviceHalf.h"

#include <future>

namespace wb {
/// Calls NVRTC as seldom and as early as it can.
class DeviceBuilds {
public:
    /// Most edits change the device half just as they change the source. So NVRTC can begin before libclang has read
    /// it.
    void startAhead(const CompileRequest& request);
    /// An edit that touches only host code or the launch gets the output from before.
    const NvrtcOutput& compile(const Nvrtc& nvrtc, const DeviceHalf& half, const std::vector<std::string>& names,
                               const CompileOptions& options, const CompileRequest& request);

private:
    struct Job {
        const Nvrtc* nvrtc = nullptr;
        std::vector<Source> files;
        std::optional<std::string> preamble;
        std::vector<std::string> names;
        CompileOptions options;
        NvrtcOutput run() const { return nvrtc->compile(files, names, options, preamble); }
        bool operator==(const Job&) const = default;
    };
    Job m_job;
    Source m_source;            ///< That the job's first file was made from.
    CompileOptions m_requested; ///< The job may have more.
    NvrtcOutput m_output;
    std::future<NvrtcOutput> m_ahead;
};
} // namespace wb
