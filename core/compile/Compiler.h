#pragma once
#include "core/compile/Compilation.h"
#include "core/compile/DeviceBuilds.h"
#include "core/compile/HostCompiler.h"

#include <future>

namespace wb {
/// From a text to a kernel that can be launched. It lives in the compile worker.
class Compiler {
public:
    /// Fails only for a wrong call. Whatever is wrong with the code or the set-up is a finding.
    Result<Compilation> compile(const CompileRequest& request);

    /// The host half is the same for every GPU, so it can build before the driver has said which there is.
    void startHostEarly(const Source& source, const CompileOptions& options);

private:
    /// Does nothing if the latest build, finished or not, will serve.
    void startHost(const HostHalf& half, CompileOptions options, const Nvrtc& nvrtc);
    Result<Compilation> compileWith(const Nvrtc& nvrtc, CompileRequest request);
    Result<> compileProgram(CompileRequest request, const ParsedSource& source, const Nvrtc& nvrtc,
                            Compilation& compilation);
    void compileQuickly(const CompileRequest& request, const ParsedSource& source, const HostHalf& half,
                        const Nvrtc& nvrtc, Compilation& compilation);

    DeviceBuilds m_builds;
    struct {
        HostHalf half;
        CompileOptions options;
        const Nvrtc* nvrtc = nullptr;
        std::future<HostBuild> pending;
        HostBuild build; ///< The one before, while another is pending.
    } m_latestHost;
};

std::vector<ToolkitReport> reportToolkits(const CompileOptions& options);
Result<Assistance> assist(const AssistRequest& request);
} // namespace wb
