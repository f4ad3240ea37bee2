// The block and the grid, by what the kernel's own code says.
#include "core/guess/Draft.h"
#include "core/support/Names.h"
#include "core/support/Text.h"

#include <ranges>

namespace wb::guess {
namespace {
bool isUsableCount(const Problem& problem, const std::optional<Formula>& threads) {
    const double count = threads ? threads->valueFor({}).value_or(0) : 0;
    return count >= 2 && count <= double(problem.mostThreads()) && count == std::floor(count);
}

std::optional<Guess> statedFlatBlock(const Problem& problem) {
    const KernelHints& hints = problem.hints();
    const KernelHints::Axis& axis = hints.axes[0];
    if (problem.resources.maxThreads > 0)
        return Guess{std::to_string(problem.resources.maxThreads), "From the kernel's __launch_bounds__."};
    for (const auto& [name, value] : hints.constants) {
        const bool countsThreads = names::hasPart(name, "threads nthreads tpb") ||
                                   (hints.rank() == 1 && !axis.splitsThread && names::hasPart(name, "block blocksize"));
        const bool countsOther = names::hasPart(name, "items blocks warps elements max") ||
                                 (names::hasPart(name, "per") && !names::hasPart(name, "block"));
        if (countsThreads && !countsOther && value >= 32 && value <= double(problem.mostThreads()))
            return Guess{name, "The kernel's constant for it."};
    }
    if (axis.threads && isUsableCount(problem, axis.threads))
        return Guess{axis.threads->text(), "The kernel's indices leave room for this many threads in a block."};
    return std::nullopt;
}

Guess likelyFlatBlock(const Problem& problem) {
    const KernelHints::Axis& axis = problem.hints().axes[0];
    if (axis.threadsForShared > 0)
        return {std::to_string(std::min(axis.threadsForShared, problem.mostThreads())),
                "The shared arrays have room for this many threads."};
    if (axis.threads && !axis.threads->isNumber() && axis.threads->names().size() == 1 && !problem.hints().boundOf(0))
        return {"ceil(" + axis.threads->text() + ")", "A block's threads span one row."};
    return {std::to_string(std::min<uint64_t>(256, problem.mostThreads())), "A usual size."};
}

void draftPlanarBlock(const Problem& problem, Draft& draft) {
    const KernelHints& hints = problem.hints();
    Shape extents = hints.axes[2].usesThread ? Shape{8, 8, 4} : Shape{16, 16};
    std::string reason = "A usual size.";
    for (size_t index = 0; index < extents.size(); ++index) {
        const KernelHints::Axis& axis = hints.axes[index];
        if (axis.threads && isUsableCount(problem, axis.threads)) {
            extents[index] = uint64_t(axis.threads->number);
            reason = "The kernel's indices step by this much from block to block.";
            draft.isBlockStated = true;
        } else if (axis.threadsForShared > 0) {
            extents[index] = axis.threadsForShared;
            reason = "The shared arrays have room for these threads.";
        } else if (!axis.usesThread) {
            extents[index] = 1;
        }
    }
    for (const auto& [name, value] : hints.constants)
        if (names::hasPart(name, "block") && names::hasPart(name, "rows y") && value >= 1 && value <= 1024)
            extents[1] = uint64_t(value);
    while (countOf(extents) > problem.mostThreads()) {
        *std::ranges::max_element(extents | std::views::reverse) /= 2;
        draft.isBlockStated = false;
    }
    std::vector<std::string> axes(extents.size());
    std::ranges::transform(extents, axes.begin(), [](uint64_t extent) { return std::to_string(extent); });
    draft.guess(field::block, listOf(axes), reason);
}

std::string blocksFor(const Formula& size, const Formula& perBlock) {
    const bool isWhole = perBlock.is(1) && std::ranges::all_of(size.factors(), [](const Formula& factor) {
                             return factor.parts.empty();
                         });
    return (isWhole ? size : Formula::make("ceil", {Formula::make("/", {size, perBlock})})).text();
}

// For an axis that no guard and no stride ends: a size that has no other use, if there is one.
std::optional<std::string> spareSize(const Problem& problem, const Draft& draft, size_t axis,
                                     const std::vector<std::string>& extents) {
    const KernelHints& hints = problem.hints();
    if (const std::string own = fmt::format("size_{}", "xyz"[axis]); isListed(draft.ownSizes, own))
        return own;
    std::vector<std::string> spare;
    std::ranges::copy_if(draft.sizes, std::back_inserter(spare), [&](const std::string& size) {
        return !isListed(hints.multipliers, size) && std::ranges::count(wordsIn(joined(extents, " ")), size) == 0;
    });
    std::ranges::stable_partition(spare, [&](const std::string& size) { return !isListed(hints.usedScalars, size); });
    if (!spare.empty())
        return spare[0];
    const bool isSquare = draft.sizes.size() == 1 && axis < 2 && hints.axes[0].usesBlock && hints.axes[1].usesBlock;
    return isSquare ? std::optional(draft.sizes[0]) : std::nullopt;
}
} // namespace

void draftBlock(const Problem& problem, Draft& draft) {
    const KernelHints& hints = problem.hints();
    if (draft.fields.contains(field::block))
        return;
    if (hints.axes[1].usesThread || hints.axes[2].usesThread)
        return draftPlanarBlock(problem, draft);
    if (!hints.axes[0].usesThread) {
        draft.guess(field::block, hints.usesWarps ? "32" : "1", "The kernel does not use threadIdx.");
        return;
    }
    const std::optional<Guess> stated = statedFlatBlock(problem);
    draft.isBlockStated = stated.has_value();
    draft.fields[field::block] = stated.value_or(likelyFlatBlock(problem));
}

Guess gridFromKernel(const Problem& problem, const Draft& draft) {
    const KernelHints& hints = problem.hints();
    std::vector<std::string> extents(3);
    std::string reason = "The kernel does not use blockIdx.";
    for (size_t axis = 0; axis < 3; ++axis) {
        if (!hints.axes[axis].usesBlock) {
            extents[axis] = "1";
        } else if (const KernelHints::Bound* bound = hints.boundOf(axis)) {
            extents[axis] = blocksFor(bound->limit, bound->perBlock);
            reason = "Enough blocks to reach the kernel's own bound.";
        } else if (const std::optional<Formula>& blocks = hints.axes[axis].blocks) {
            extents[axis] = blocks->text();
            reason = "As many blocks as the kernel's strides leave room for.";
        }
    }
    for (size_t axis = 0; axis < 3; ++axis) {
        if (!extents[axis].empty())
            continue;
        const Formula perBlock = hints.axes[axis].perBlock.value_or(
            hints.axes[axis].usesThread && hints.rank() > 1 ? Formula::named(fmt::format("block.{}", "xyz"[axis]))
                                                            : Formula::of(1));
        const std::optional<std::string> size = spareSize(problem, draft, axis, extents);
        const bool isFixedSquare = axis < 2 && hints.axes[1 - axis].blocks && hints.axes[1 - axis].blocks->isNumber();
        extents[axis] = size            ? blocksFor(Formula::named(*size), perBlock)
                        : isFixedSquare ? extents[1 - axis]
                        : axis == 2     ? "3"
                                        : "16";
        reason = size ? fmt::format("Enough blocks for {}, which the kernel does not check.", *size)
                      : "Nothing in the kernel bounds the grid.";
    }
    return {listOf(extents), reason};
}
} // namespace wb::guess
