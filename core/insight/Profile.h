#pragma once
#include "core/insight/Replayer.h"

namespace wb {
struct LineProfile {
    Location location;
    uint64_t warpInstructions = 0;
    uint64_t activeLanes = 0;
    uint64_t sectors = 0;
    uint64_t neededSectors = 0;
    uint64_t wavefronts = 0;
    uint64_t neededWavefronts = 0;
    double share = 0; ///< Of all lines' instructions, sectors and wavefronts together. It ranks lines, and is no time.
    std::vector<std::string> notes; ///< What is wasted, and the likely cure.

    double lanesPerInstruction() const {
        return warpInstructions > 0 ? double(activeLanes) / double(warpInstructions) : 0;
    }
    /// "4,096 / 512", or "" if there are none.
    std::string sectorsText() const;
    std::string wavefrontsText() const;
};

struct Profile {
    std::vector<LineProfile> lines;
    uint64_t countedBlocks = 0;
    uint64_t blocks = 0;
    bool isEstimate = false; ///< The counts of a sample were scaled up to the whole launch.
    /// What the counts cover, in a sentence.
    std::string account() const;
};

/// With a `budgetSeconds` of 0, every block is counted.
Result<Profile> profileOf(Replayer& replayer, const Report& run, double budgetSeconds, const Supervision& supervision);
} // namespace wb
