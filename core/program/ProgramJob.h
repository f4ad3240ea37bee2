#pragma once
#include "core/compile/Compilation.h"
#include "core/program/Timeline.h"
#include "core/support/Descriptor.h"

namespace wb {
enum class Snapshots { None, AtTheEnd, EveryStep };

/// Makes a run worker become another program, with the runtime preloaded. A ProgramRequest must follow.
struct ExecRequest {
    DeviceInfo device;
    CompiledProgram program;
    std::vector<std::string> arguments; ///< From argv[0] on.
};

/// Asks a run worker to run a program. The worker's process ends with it.
struct ProgramRequest {
    DeviceInfo device;
    ModuleImage image; ///< Has code only if NVRTC made it. What nvcc builds registers its own.
    CompiledProgram program;
    std::vector<std::string> arguments; ///< From argv[0] on.
    std::string folder;                 ///< The working directory.
    LaunchOptions options;
    std::array<Descriptor, 3> streams; ///< Standard input, output and error.
    SharedBytes arena;                 ///< Absent if no contents are to be kept.
    Snapshots snapshots = Snapshots::None;
};

struct ProgramReply {
    Findings findings;
    Timeline timeline;
    int exitStatus = 0;
    double kernelMs = 0;
    ModuleImage image;                   ///< The PTX of all its source files, linked.
    std::vector<CompiledKernel> kernels; ///< Those that it launched.
};
} // namespace wb
