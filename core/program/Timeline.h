#pragma once
#include "core/buffer/Buffer.h"
#include "core/device/LaunchRules.h"

namespace wb {
/// What a program did, step by step. The contents of its buffers lie in one block of shared bytes, the arena.
struct Timeline {
    static constexpr uint64_t arenaBytes = 256 << 20;
    static constexpr size_t mostSteps = 25'000;
    static constexpr uint64_t notKept = UINT64_MAX;

    struct Allocation {
        std::string name;
        ElementType type;
        uint64_t bytes = 0;
        uint64_t pitch = 0;
        uint64_t address = 0;
        std::string symbol; ///< Of a device variable.
    };
    /// An allocation's contents from some step on.
    struct Change {
        uint32_t allocation = 0;
        uint64_t offset = notKept; ///< In the arena.
    };
    /// What a launch was given for one argument: a number, or a place in an allocation.
    struct Input {
        std::string name;
        std::string value;
        std::optional<Change> contents;
        uint64_t skippedBytes = 0;
    };
    struct Step {
        enum class Kind { Allocate, Free, Copy, Launch, End };
        Kind kind = Kind::End;
        Location location;
        std::string text;
        std::vector<Change> changes; ///< For Allocate and Free, the first names the allocation.
        std::string kernel;
        Geometry geometry;
        std::vector<Input> inputs;
        std::string symbol;
        std::vector<std::vector<std::byte>> parameters;
    };

    std::vector<Allocation> allocations;
    std::vector<Step> steps;
    uint64_t launches = 0; ///< Also those past the last step that is listed.

    /// The buffers that exist after a step. At the end, all that ever did, as they were last. A buffer whose contents
    /// were not kept for that step is left out.
    std::vector<Buffer> buffersAfter(size_t step, const SharedBytes& arena) const;
    /// Absent if they were not kept.
    std::optional<Buffer> bufferOf(const Change& change, const SharedBytes& arena, uint64_t skippedBytes = 0) const;
};
} // namespace wb
