#pragma once
#include "core/support/Descriptor.h"
#include "core/support/Files.h"
#include "core/support/Process.h"

/// nvcc runs its tools one after another, through a shell. We ask it what they are and run them ourselves, so that they
/// overlap, an unchanged one is skipped, and no text of the user's meets a shell.
namespace wb {
using Command = std::vector<std::string>;

struct NvccPhases {
    Command hostPreprocessor;
    Command hostFrontEnd;
    Command devicePreprocessor;
    Command deviceCompiler;
    Command assembler;
    Command packer;
    Command hostCompiler;

    /// `command` is a call of nvcc that compiles one file for one architecture.
    static Result<NvccPhases> of(Command command);
};

/// The word after `option`, or what follows "option=".
std::string valueOf(const Command& command, std::string_view option);

/// A folder in the user's cache that one build at a time uses. Its files stay for the next build of the same thing.
class BuildFolder {
public:
    static Result<BuildFolder> open(const std::string& identity);

    const Path& path() const { return m_path; }
    /// Runs the command, unless it has succeeded before on the same inputs. Then its earlier messages are returned.
    Result<ProcessResult> runCached(const std::string& phase, const Command& command,
                                    const std::vector<Path>& inputs) const;
    /// At most as many run at once as there are cores.
    static Result<ProcessResult> run(const Command& command);

private:
    Path m_path;
    Descriptor m_lock;
};
} // namespace wb
