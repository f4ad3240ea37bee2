#pragma once
#include "core/compile/Compilation.h"
#include "core/compile/Nvrtc.h"

namespace wb {
/// From a text to a kernel that can be launched. It lives in the compile worker.
class Compiler {
public:
    /// Fails only for a wrong call. Whatever is wrong with the code or the set-up is a finding.
    Result<Compilation> compile(const CompileRequest& request);

private:
    const NvrtcOutput& compileOnce(const Nvrtc& nvrtc, const std::vector<Source>& files,
                                   const std::vector<std::string>& names, const CompileOptions& options);

    /// The latest job. An edit that touches only host code or the launch gives the same one again.
    std::tuple<std::vector<Source>, std::vector<std::string>, CompileOptions> m_latestInput;
    NvrtcOutput m_latestOutput;
};

std::vector<ToolkitReport> reportToolkits(const CompileOptions& options);
Result<Assistance> assist(const AssistRequest& request);
} // namespace wb
