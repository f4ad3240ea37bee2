#pragma once
#include "core/compile/LibraryHeaders.h"
#include "core/compile/Toolkits.h"
#include "core/device/KernelImage.h"
#include "core/source/Outline.h"

namespace wb {
struct NvrtcOutput {
    bool succeeded = false;
    std::string log;
    ModuleImage image;                ///< The PTX is there even if only ptxas failed.
    std::vector<std::string> symbols; ///< One for each name expression.
};

/// The text, after a #line that gives it its own name and numbers.
std::string withLineMark(const Source& file);

/// One loaded NVRTC. Only the compile worker may make one.
class Nvrtc {
public:
    /// Each library is loaded once, and stays.
    static Result<const Nvrtc*> load(const Toolkit& toolkit);
    /// The first toolkit that supports the architecture and whose code the driver can load.
    static Result<const Nvrtc*> choose(const CompileOptions& options, bool needsNvcc = false);

    const Toolkit& toolkit() const { return m_toolkit; }
    int version() const { return m_version; } ///< 13000 for 13.0.
    const std::vector<int>& architectures() const { return m_architectures; }
    /// Why it cannot serve, or "".
    std::string objectionTo(const CompileOptions& options) const;

    /// The first file is the main one. The others can be included by their paths. With a `preamble` of its first
    /// directives, even an empty one, all up to there is precompiled, or taken from the time before.
    NvrtcOutput compile(const std::vector<Source>& files, const std::vector<std::string>& nameExpressions,
                        const CompileOptions& options, const std::optional<std::string>& preamble = {}) const;

private:
    struct Functions;
    std::vector<std::string> flagsFor(const CompileOptions& options) const;
    NvrtcOutput compileWithHeader(const std::string& head, const std::vector<Source>& files,
                                  const std::vector<std::string>& nameExpressions,
                                  const std::vector<std::string>& flags) const;
    NvrtcOutput compileAfter(const std::string& head, const std::vector<Source>& files,
                             const std::vector<std::string>& nameExpressions,
                             const std::vector<std::string>& flags) const;

    Toolkit m_toolkit;
    int m_version = 0;
    std::vector<int> m_architectures;
    std::shared_ptr<Functions> m_functions;
    mutable LibraryHeaders m_headers;
};
} // namespace wb
