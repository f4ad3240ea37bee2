#include "core/insight/Profile.h"

#include "core/support/Text.h"

#include <cmath>

namespace wb {
namespace {
constexpr double leastWasteNoted = 1.5;

bool isMatrix(const Signature& signature, const std::string& name) {
    return std::ranges::any_of(signature.sharedVariables, [&](const Argument& shared) {
        return shared.name == name && shared.innerShape.size() > 1;
    });
}

std::string noteOn(const MemoryCost& cost, const Signature& signature) {
    if (cost.isShared && cost.isContended)
        return fmt::format("up to {} lanes take turns to update {}: combine within the warp first", cost.worstConflict,
                           cost.name);
    if (cost.isShared)
        return fmt::format("{}-way bank conflict on {}: {}", cost.worstConflict, cost.name,
                           isMatrix(signature, cost.name) ? "pad the row" : "let adjacent lanes use adjacent words");
    const auto buffer = std::ranges::find(signature.arguments, cost.name, &Argument::name);
    const bool hasFields = buffer != signature.arguments.end() && buffer->element.fields.size() > 1;
    return fmt::format("{} moves {:.3g}× the sectors needed: {}", cost.name, double(cost.spent) / double(cost.needed),
                       cost.isContended ? "combine within the block first"
                       : hasFields      ? "give each field its own array"
                                        : "let adjacent lanes use adjacent elements");
}

LineProfile lineProfileOf(const LineCost& cost, const Signature& signature, double scale) {
    const auto scaled = [scale](uint64_t count) {
        return scale == 1 ? count : uint64_t(std::llround(double(count) * scale));
    };
    LineProfile line{cost.location, scaled(cost.warpInstructions), scaled(cost.activeLanes)};
    for (const MemoryCost& memory : cost.memories) {
        (memory.isShared ? line.wavefronts : line.sectors) += scaled(memory.spent);
        (memory.isShared ? line.neededWavefronts : line.neededSectors) += scaled(memory.needed);
        if (double(memory.spent) >= leastWasteNoted * double(memory.needed))
            line.notes.push_back(noteOn(memory, signature));
    }
    return line;
}

// A lone `if (threadIdx.x == 0)` is no trouble, so only lines that take a good part of the time get this note.
void noteIdleLanes(std::vector<LineProfile>& lines) {
    uint64_t total = 0;
    for (const LineProfile& line : lines)
        total += line.warpInstructions;
    for (LineProfile& line : lines)
        if (line.warpInstructions * 10 >= total && line.lanesPerInstruction() * leastWasteNoted <= warpSize)
            line.notes.push_back(
                fmt::format("only {:.3g} of 32 lanes work: let the threads of a warp take the same path",
                            line.lanesPerInstruction()));
}
void shareOut(std::vector<LineProfile>& lines) {
    double total = 0;
    for (LineProfile& line : lines)
        total += line.share = double(line.warpInstructions + line.sectors + line.wavefronts);
    for (LineProfile& line : lines)
        line.share /= total;
}

std::string against(uint64_t spent, uint64_t needed) {
    return spent == 0 ? "" : groupedDigits(spent) + " / " + groupedDigits(needed);
}
} // namespace

std::string LineProfile::sectorsText() const {
    return against(sectors, neededSectors);
}

std::string LineProfile::wavefrontsText() const {
    return against(wavefronts, neededWavefronts);
}

std::string Profile::account() const {
    if (isEstimate)
        return fmt::format("Estimated from {} of {}.", groupedDigits(countedBlocks), counted(blocks, "block"));
    return countedBlocks == blocks ? "Totals over the launch."
                                   : fmt::format("Counted until the replay stopped, with {} of {} finished.",
                                                 groupedDigits(countedBlocks), counted(blocks, "block"));
}

Result<Profile> profileOf(Replayer& replayer, const Report& run, double budgetSeconds, const Supervision& supervision) {
    WB_TRY(outcome, replayer.ask(run, {Inquiry::Kind::Costs}, budgetSeconds, supervision));
    Profile profile{{}, outcome.finishedBlocks, run.launch.geometry.grid.count()};
    // Blocks that were cut short have been counted in part, which is negligible only among many.
    profile.isEstimate = budgetSeconds > 0 && profile.countedBlocks < profile.blocks && profile.countedBlocks >= 100;
    for (const LineCost& cost : outcome.answer.lines)
        profile.lines.push_back(
            lineProfileOf(cost, run.compilation.kernel->signature,
                          profile.isEstimate ? double(profile.blocks) / double(profile.countedBlocks) : 1));
    noteIdleLanes(profile.lines);
    shareOut(profile.lines);
    return profile;
}
} // namespace wb
