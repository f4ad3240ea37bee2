#pragma once
#include "core/compile/Compilation.h"
#include "core/device/Device.h"
#include "core/engine/DeviceChoice.h"
#include "core/engine/Inputs.h"
#include "core/engine/ProgramStreams.h"
#include "core/engine/Worker.h"
#include "core/guess/Inference.h"
#include "core/launch/Coverage.h"
#include "core/program/ProgramJob.h"
#include "core/support/Text.h"

#include <stop_token>

namespace wb {
struct Request {
    enum class Goal {
        Check, ///< Compile all of the file.
        Plan,  ///< Compile one kernel and work out its launch.
        Run,
    };
    Goal goal = Goal::Run;
    Source source;
    LaunchSpec launch;
    Path dataFolder; ///< Where the launch's relative paths start.
    std::string device = "auto";
    std::string architecture;
    LaunchOptions options;
    bool repairs = false;
    bool kernelIsOptional = false;          ///< If the file no longer has launch.kernel, take its first.
    std::vector<std::string> requiredNames; ///< Arguments that the kernel must have.
    bool expectsMore = false;               ///< Keep workers, headers and inputs ready for the next request.

    /// The rest is for whole programs. Host code is the user's own native code, so it runs only when they say so.
    bool mayRunHostCode = false;
    std::vector<Source> openFiles; ///< Those whose text is not that on the disk.
    Path executable;               ///< A binary to run in place of the source.
    std::vector<std::string> programArguments;
    bool keepsAllOutput = false; ///< A terminal or a file can take any amount, and a window cannot.
    Path workingFolder;          ///< By default `dataFolder`.
    Snapshots snapshots = Snapshots::None;
};

/// How a caller follows and ends a request. The handlers may be called from any thread.
struct Supervision {
    std::stop_token stop;
    ProgressHandler onProgress;
    std::function<void()> onProgramStart;
    OutputHandler onOutput;
    std::shared_ptr<ProgramInput> input;

    /// Passes a worker's progress on.
    Worker::Listener listener() const {
        return [this](const Message& message) {
            if (const auto* progress = std::get_if<Progress>(&message); progress && onProgress)
                onProgress(progress->fraction);
        };
    }
};

struct Report;
using ReportPointer = std::shared_ptr<const Report>;

struct LaunchInProgram {
    ReportPointer program;
    size_t step = 0; ///< Of its timeline.
};

/// All that is known after a request. Each part is there only if the request got that far.
struct Report {
    Request request;
    Findings findings;
    DeviceChoice device;
    Compilation compilation; ///< Its findings have moved to `findings`.

    InferredLaunch inferred;
    Launch launch;
    Coverage coverage;
    KeptInputs inputs;
    std::vector<Buffer> buffers;
    std::string output;
    std::string errorOutput;
    int exitStatus = 0;
    Timeline timeline;
    SharedBytes arena;                        ///< The contents that the timeline refers to.
    std::optional<LaunchInProgram> inProgram; ///< If this stands for one launch of a program.
    bool hasRun = false;
    bool isDeviceLost = false; ///< A kernel was cut short on a GPU, which leaves neither buffers nor a time.
    bool hasNonFiniteOutput = false;
    bool hasOverflowedHalf = false;
    double kernelMs = 0; ///< Simulator time is wall time, with the checks.
    double compileMs = 0;

    bool isOk() const { return !hasErrors(findings) && launch.errors.empty(); }
    /// "12 µs on the GPU" or "3 ms of simulator time", so that one is never taken for the other.
    std::string timeText(double milliseconds) const {
        if (!isDeviceLost && device.device.isGpu() && timeline.launches > Timeline::mostTimedOnGpu)
            return fmt::format("{} on the GPU for the first {}", readableTime(milliseconds), Timeline::mostTimedOnGpu);
        return isDeviceLost
                   ? "cut short on the GPU"
                   : readableTime(milliseconds) + (device.device.isGpu() ? " on the GPU" : " of simulator time");
    }
};
} // namespace wb
