#pragma once
#include "core/program/Memory.h"
#include "core/program/ProgramJob.h"

namespace wb::program {
/// Copies the inputs of a few launches on a GPU: the first from each place in the source, while there is room.
class Recorder {
public:
    /// A block that a launch is given, through a pointer among its parameters or as the variable `symbol`.
    struct Use {
        const Block* block = nullptr;
        uint32_t parameter = 0;
        uint32_t offset = 0;
        std::string symbol;
    };
    /// Call just before the launch.
    void offer(Device& device, const Memory& memory, const KernelCall& call, std::span<const Use> uses,
               const Location& location);
    const std::vector<RecordedLaunch>& launches() const { return m_launches; }

private:
    std::vector<RecordedLaunch> m_launches;
    uint64_t m_bytes = 0;
    uint64_t m_buffers = 0;
};
} // namespace wb::program
