#pragma once
#include "core/compile/Compilation.h"
#include "core/compile/Listing.h"
#include "core/device/Binding.h"
#include "core/device/GpuSurvey.h"
#include "core/program/ProgramJob.h"

#include <variant>

namespace wb {
/// Has no reply.
struct HeadStartRequest {
    Source source;
    CompileOptions options;
};

struct ToolkitsRequest {
    CompileOptions options;
};
struct ToolkitsReply {
    std::vector<ToolkitReport> toolkits;
};

struct SurveyRequest {
    bool withFreeMemory = false;
};

/// Gets a device ready ahead of need. It has no reply.
struct PrepareRequest {
    DeviceInfo device;
    bool expectsMore = false;
    std::vector<Buffer> blanks; ///< That the next run will likely fill. Their pages are mapped now.
};

struct RunRequest {
    enum class Purpose {
        Results, ///< The worker leaves them in the bindings' shared bytes, unless those are inputs with an id.
        Replay,  ///< On the simulator, in scratch copies.
        Timing,
    };
    DeviceInfo device;
    ModuleImage image;
    BoundCall launch;
    Purpose purpose = Purpose::Results;
    double timingSeconds = 0;
};

struct RunReply {
    LaunchOutcome outcome;
    std::vector<Buffer> changedInputs;
    bool isDeviceLost = false; ///< Then there are no results.
    Timing timing;
};

struct Progress {
    double fraction = 0;
};

using Message = std::variant<Error, CompileRequest, Compilation, AssistRequest, Assistance, ToolkitsRequest,
                             ToolkitsReply, SurveyRequest, GpuSurvey, PrepareRequest, RunRequest, RunReply, Progress,
                             ProgramRequest, ProgramReply, HeadStartRequest, ListingRequest, Listing, ExecRequest>;

/// A message as CBOR. Shared bytes are not copied into it: it holds their places in `descriptors`.
struct Frame {
    std::vector<uint8_t> bytes;
    std::vector<int> descriptors;
};

/// The descriptors stay the message's own.
Frame encode(const Message& message);
/// Duplicates the descriptors that it needs.
Result<Message> decode(const Frame& frame);
} // namespace wb
