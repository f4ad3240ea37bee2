#pragma once
#include "core/compile/Compilation.h"
#include "core/device/Device.h"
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
};

struct Binding {
    Buffer buffer;
    uint32_t parameter = 0; ///< Where its address goes,
    uint32_t offset = 0;
    std::string symbol; ///< unless it is this variable.
    bool overwrites = true;
};

/// The worker leaves the results in the bindings' shared bytes.
struct RunRequest {
    DeviceInfo device;
    ModuleImage image;
    KernelCall call;
    std::vector<Binding> bindings;
};
struct RunReply {
    LaunchOutcome outcome;
    bool hasResults = false;
    bool isDeviceLost = false;
};

struct Progress {
    double fraction = 0;
};

using Message = std::variant<Error, CompileRequest, Compilation, AssistRequest, Assistance, ToolkitsRequest,
                             ToolkitsReply, SurveyRequest, GpuSurvey, PrepareRequest, RunRequest, RunReply, Progress,
                             ProgramRequest, ProgramReply, HeadStartRequest>;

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
