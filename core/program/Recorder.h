#pragma once
#include "core/program/Memory.h"
#include "core/program/ProgramJob.h"

namespace wb::program {
/// Copies the inputs of a few launches on a GPU, while there is room: the first from each place in the source, and some
/// later ones that differ from it.
class Recorder {
public:
    /// Call just before the launch. `variables` has the blocks of device variables, by symbol.
    void offer(Device& device, Memory& memory, const KernelCall& call,
               const std::map<std::string, const Block*>& variables, const Location& location);
    /// Whether `offer` would try to record this launch.
    bool wants(const KernelCall& call, const Location& location) const;
    const std::vector<RecordedLaunch>& launches() const { return m_launches; }

private:
    struct Room {
        uint64_t bytes = 0;
        uint64_t buffers = 0;

        bool take(const Block& block);
    };

    std::vector<RecordedLaunch> m_launches;
    std::map<std::pair<Location, std::string>, std::vector<KernelCall>> m_offered; ///< By place and kernel.
    Room m_room{limits::recordedLaunchBytes, limits::buffersPerLaunch};
    Room m_roomForRepeats{limits::recordedLaunchBytes / 4, limits::buffersPerLaunch / 2}; ///< A part of `m_room`.
};
} // namespace wb::program
