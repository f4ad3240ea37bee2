#pragma once
#include "core/compile/Compilation.h"
#include "core/device/Binding.h"
#include "core/program/Timeline.h"
#include "core/support/Descriptor.h"

namespace wb {
/// Asks a run worker to run a program. The worker's process ends with it.
struct ProgramRequest {
    DeviceInfo device;
    ModuleImage image;
    CompiledProgram program;
    int cudaVersion = 0;
    int driverVersion = 0;
    std::vector<std::string> arguments; ///< From argv[0] on.
    std::string folder;                 ///< The working directory.
    LaunchOptions options;
    std::array<Descriptor, 3> streams; ///< Standard input, output and error.
    SharedBytes arena;                 ///< Absent if no contents are to be kept.
    bool keepsEveryStep = false;       ///< Or only each buffer's last contents.
};

/// A launch on a GPU with copies of its inputs, so that the simulator can check it once the program has ended.
struct RecordedLaunch {
    BoundCall launch;
    Location location;
};

struct ProgramReply {
    Findings findings;
    Timeline timeline;
    int exitStatus = 0;
    double kernelMs = 0;
    std::vector<RecordedLaunch> recorded;
};
} // namespace wb
