#pragma once
#include "core/compile/DeviceBuilds.h"

namespace wb {
/// A slip that no library, no other standard and no other compiler can mend is not worth a second compilation.
bool isPlainSlip(const Findings& findings);

/// Takes one source through NVRTC, again and differently where the first way was only our choice.
class DeviceCompilation {
public:
    DeviceCompilation(DeviceBuilds& builds, const Nvrtc& nvrtc, const CompileRequest& request,
                      const ParsedSource& source)
        : m_builds(builds), m_nvrtc(nvrtc), m_request(request), m_source(source) {}

    /// All device code, held to nvcc's rules. `names` are the expressions whose symbols are wanted.
    NvrtcOutput compileAll(const std::vector<std::string>& names, Findings& findings);
    /// Gets that compilation ready, in case it is asked for.
    void prepare(const std::vector<std::string>& names);
    /// Only what is within reach, without the headers that are absent, and with those that were forgotten.
    NvrtcOutput compileLeniently(const Reach& reach, const std::vector<std::string>& names, CompileOptions options,
                                 Findings& findings);
    /// Those that the latest compilation left out.
    const std::vector<DeviceHalf::AbsentHeader>& absentHeaders() const { return m_absentHeaders; }

private:
    HeaderPolicy policy(bool isLenient) const;
    NvrtcOutput compile(const Reach& reach, const std::vector<std::string>& names, const CompileOptions& options,
                        bool isLenient, Findings& findings);

    DeviceBuilds& m_builds;
    const Nvrtc& m_nvrtc;
    const CompileRequest& m_request;
    const ParsedSource& m_source;
    std::vector<DeviceHalf::AbsentHeader> m_absentHeaders;
};
} // namespace wb
