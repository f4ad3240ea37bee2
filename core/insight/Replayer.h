#pragma once
#include "core/engine/Request.h"
#include "core/engine/Worker.h"

namespace wb {
/// Runs a launch again on the simulator, from the same inputs, in a process of its own that gives way to other work.
class Replayer {
public:
    Replayer();
    Result<LaunchOutcome> replay(const Report& run, const BoundCall& launch, const Supervision& supervision);
    /// A kernel's run, with its buffers left as they are.
    Result<LaunchOutcome> replay(const Report& run, const LaunchOptions& options, const Supervision& supervision);
    /// Fails with the reason if the simulator cannot run the kernel.
    Result<LaunchOutcome> ask(const Report& run, const Inquiry& inquiry, double budgetSeconds,
                              const Supervision& supervision);
    /// The buffers that the simulator gives for a kernel's run.
    Result<std::vector<Buffer>> results(const Report& run, const Supervision& supervision);

private:
    Result<LaunchOutcome> call(const Report& run, BoundCall launch, RunRequest::Purpose purpose,
                               const Supervision& supervision);
    Worker m_worker;
};

/// "it lacks textures and surfaces", or "" if nothing that the simulator lacks was reached.
std::string obstacleIn(const LaunchOutcome& outcome);
/// Of a program's launch. Only pointers to what was copied for the replay mean anything in it.
bool followsStoredPointers(const LaunchOutcome& outcome);
} // namespace wb
