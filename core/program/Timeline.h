#pragma once
#include "core/device/Device.h"

namespace wb {
/// An allocation's contents from some step on.
struct Snapshot {
    static constexpr uint64_t notKept = UINT64_MAX;

    uint32_t allocation = 0;
    uint64_t offset = notKept; ///< In the arena.
    bool isUnwritten = false;  ///< Nothing can have written the allocation yet.
};

/// A launch of a program with all that it was given. It is the only input of any replay.
struct CapturedLaunch {
    /// A number, or a place in an allocation. It has no name if the kernel reaches it through another pointer.
    struct Input {
        std::string name;
        std::string value;
        std::optional<Snapshot> contents;
        uint64_t skippedBytes = 0;
    };

    std::string kernel;
    KernelCall call;
    std::vector<Input> inputs;
    bool isForChecking = false; ///< It ran on a GPU, and was kept so that the simulator can check it.

    bool isReplayable() const {
        return std::ranges::none_of(
            inputs, [](const Input& input) { return input.contents && input.contents->offset == Snapshot::notKept; });
    }
};

/// What a program did, step by step. The contents of its buffers lie in one block of shared bytes, the arena.
struct Timeline {
    static constexpr uint64_t arenaBytes = 2 * limits::snapshotBytes;
    static constexpr size_t mostSteps = 25'000;
    static constexpr uint64_t mostTimedOnGpu = 256; ///< Events around every launch would slow a long loop down.

    struct Allocation {
        std::string name;
        ElementType type;
        uint64_t bytes = 0;
        uint64_t pitch = 0;
        uint64_t address = 0;
        std::string symbol; ///< Of a device variable.
    };
    struct Step {
        enum class Kind { Allocate, Free, Copy, Launch, End };
        Kind kind = Kind::End;
        Location location;
        std::string text;
        std::vector<Snapshot> changes; ///< For Allocate and Free, the first names the allocation.
        CapturedLaunch launch;
    };

    std::vector<Allocation> allocations;
    std::vector<Step> steps;
    uint64_t launches = 0; ///< Also those past the last step that is listed.

    /// The buffers that exist after a step. At the end, all that ever did, as they were last. A buffer whose contents
    /// were not kept for that step is left out.
    std::vector<Buffer> buffersAfter(size_t step, const SharedBytes& arena) const;
    /// Absent if they were not kept.
    std::optional<Buffer> bufferOf(const Snapshot& snapshot, const SharedBytes& arena, uint64_t skippedBytes = 0) const;
};
} // namespace wb
