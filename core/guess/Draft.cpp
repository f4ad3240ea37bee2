#include "core/guess/Draft.h"

#include "core/device/Occupancy.h"
#include "core/support/Names.h"
#include "core/support/Text.h"

#include <ranges>

namespace wb::guess {
namespace {
bool isInteger(const Argument& argument) {
    return argument.kind == Argument::Kind::Scalar && !isFloat(argument.element.fields[0].scalar) &&
           argument.element.bytes > 1;
}

std::optional<size_t> axisLimitedBy(const KernelHints& hints, const std::string& name) {
    for (size_t axis = 0; axis < 3; ++axis)
        if (const KernelHints::Bound* bound = hints.boundOf(axis); bound && bound->limit.names().contains(name))
            return axis;
    return std::nullopt;
}

bool isRowLength(const KernelHints& hints, const std::string& name) {
    return std::ranges::any_of(hints.rowLengths, [&](const auto& entry) { return entry.second.head == name; });
}

void findSizes(const Problem& problem, Draft& draft) {
    const KernelHints& hints = problem.hints();
    const bool isFlat = hints.rank() == 1;
    std::vector<std::pair<size_t, std::string>> ranked;
    for (const Argument& argument : problem.signature.arguments | std::views::reverse) { // outer sizes come first
        const std::string& name = argument.name;
        if (!isInteger(argument) || contains(name, "["))
            continue;
        const std::optional<size_t> axis = axisLimitedBy(hints, name);
        const bool isUsedAsSize = isListed(hints.limits, name) || isListed(hints.multipliers, name);
        // In a flat launch, a depth is more often that of a search.
        const bool isNamedAsSize = names::isSize(name) && (!isFlat || names::axisOf(name) != 2U);
        const bool isLetter = name.size() == 1 && (name != lowered(name) || !isListed(hints.usedScalars, name));
        if (!axis &&
            (!(isUsedAsSize || isNamedAsSize || isLetter) || names::usualSetting(name) || names::isRowLength(name)))
            continue;
        const auto endsAxis = [&](size_t index) {
            return hints.axes[index].blocks && hints.axes[index].blocks->names().contains(name);
        };
        const size_t usual = isFlat                       ? (isRowLength(hints, name) ? 0 : 2)
                             : axis                       ? *axis
                             : endsAxis(0) || endsAxis(1) ? 0
                                                          : 2 + size_t(isListed(hints.usedScalars, name));
        ranked.emplace_back(names::axisOf(name).value_or(usual), name);
    }
    std::ranges::stable_sort(ranked, {}, &std::pair<size_t, std::string>::first);
    for (const auto& [rank, name] : ranked)
        draft.sizes.push_back(name);
}

// Accessors carry their own extents. Axes along which the same index runs get the same size.
void shapeAccessors(const Problem& problem, Draft& draft) {
    for (const Argument& accessor : problem.signature.arguments) {
        const auto known = problem.hints().accessorAxes.find(accessor.name);
        std::map<std::string, int> uses;
        for (size_t axis = 0; axis < accessor.rank; ++axis) {
            std::string extent = known != problem.hints().accessorAxes.end() ? known->second[axis] : "";
            if (!parseLiteral(extent)) {
                const int use = ++uses[extent];
                extent = fmt::format("size_{}{}", extent.empty() ? "k" : extent, use > 1 ? std::to_string(use) : "");
                if (!isListed(draft.ownSizes, extent))
                    draft.ownSizes.push_back(extent);
            }
            draft.shapes[accessor.name].push_back(extent);
        }
    }
    std::ranges::sort(draft.ownSizes, {}, [](const std::string& name) { return replaced(name, "_k", "_~"); });
    draft.sizes.insert(draft.sizes.begin(), draft.ownSizes.begin(), draft.ownSizes.end());
}

// In a matrix product, A's rows are counted by the size that is nobody's row length, and B's by A's row length.
bool isRowCountOf(const Problem& problem, const Draft& draft, const Argument& buffer, const std::string& size) {
    const KernelHints& hints = problem.hints();
    const auto first = std::ranges::find(problem.signature.arguments, Argument::Kind::Buffer, &Argument::kind);
    if (draft.sizes.size() < 3 || buffer.name == first->name)
        return draft.sizes.size() < 3 || !isListed(hints.multipliers, size);
    return hints.rowLengths.contains(first->name) && hints.rowLengths.at(first->name).head == size;
}

// Multiples of 32 suit kernels without a guard. They all differ, so that a trial can tell their products apart.
uint64_t usualSize(const KernelHints& hints, size_t place, size_t count, int shrinking) {
    const bool isFlat = hints.rank() == 1;
    if (count == 1)
        return (hints.rank() == 3 ? 32 : !isFlat || !hints.multipliers.empty() ? 256 : 4096) >> shrinking;
    constexpr std::array many{64, 32, 16, 6, 5, 7};
    constexpr std::array flatThree{128, 32, 6};
    constexpr std::array few{256, 192, 96};
    const int size = count > 3 || (count == 3 && hints.rank() == 3) ? many[place % many.size()]
                     : count == 3 && isFlat && !hints.hasBarrier    ? flatThree[place]
                                                                    : few[place];
    return uint64_t(size < 16 ? size : std::max(size >> shrinking, 2));
}

// Without a guard, a size must be a whole number of tiles.
uint64_t inWholeTiles(const KernelHints& hints, uint64_t size) {
    uint64_t tile = 1;
    for (size_t axis = 0; axis < 2; ++axis)
        if (const std::optional<Formula>& step = hints.axes[axis].perBlock;
            step && !hints.boundOf(axis) && hints.rank() > 1)
            tile = std::max(tile, uint64_t(std::clamp(step->valueFor({}).value_or(1), 1.0, 1024.0)));
    return (size + tile - 1) / tile * tile;
}

void guessSizes(const Problem& problem, int shrinking, Draft& draft) {
    const KernelHints& hints = problem.hints();
    const bool hasGrid = std::ranges::any_of(hints.axes, &KernelHints::Axis::usesBlock);
    for (size_t place = 0; place < draft.sizes.size(); ++place) {
        const std::string& name = draft.sizes[place];
        if (draft.fields.contains(name))
            continue;
        if (draft.sizes.size() == 1 && !hasGrid && hints.rank() == 1 && hints.axes[0].usesThread) {
            draft.guess(name, "block.x", "The kernel has one block, with a thread for each element.");
            continue;
        }
        const uint64_t size = names::isBatch(name) && draft.sizes.size() > 2
                                  ? 3 + place % 2
                                  : inWholeTiles(hints, usualSize(hints, place, draft.sizes.size(), shrinking));
        draft.guess(name, std::to_string(size),
                    "It says how much data there is. This much is quick to run and to look at.");
        draft.freeSizes.push_back(name);
    }
}

void guessScalar(const Problem& problem, const Argument& argument, Draft& draft) {
    const std::string& name = argument.name;
    const Scalar type = argument.element.fields[0].scalar;
    if (draft.fields.contains(name))
        return;
    if (isFloat(type) || type == Scalar::Bool) {
        const std::optional<double> usual = isFloat(type) ? names::usualReal(name) : std::nullopt;
        draft.guess(name, formatScalar(type, usual.value_or(isFloat(type) ? 1 : 0)),
                    usual ? "A usual value for this name." : "Nothing states it.");
    } else if (isPitch(problem.hints(), name) && draft.sizes.size() > 1) {
        const Numbers& units = problem.hints().unitsPerColumn;
        const bool isInBytes = names::hasPart(name, "pitch") && contains(argument.declaration, "size_t");
        const double perColumn = units.contains(name) ? units.at(name) : isInBytes ? 16 : 1;
        std::vector<Formula> factors{Formula::of(perColumn), Formula::named(draft.sizes[0])};
        if (names::hasPart(name, "slice plane"))
            factors.push_back(Formula::named(draft.sizes[1]));
        draft.guess(name, productOf(factors).text(), "It is the distance between rows.");
        draft.pitches.push_back(name);
    } else {
        const std::optional<double> usual = names::usualSetting(name);
        draft.guess(name, fmt::to_string(usual.value_or(names::isRowLength(name) ? 1 : 2)),
                    usual ? "A usual value for this name." : "Nothing states it.");
        if (isListed(problem.hints().limits, name) || isListed(problem.hints().multipliers, name) ||
            isListed(problem.hints().offsets, name))
            draft.settings.push_back(name);
    }
}
} // namespace

const Argument* Problem::argument(const std::string& name) const {
    const auto found = std::ranges::find(signature.arguments, name, &Argument::name);
    return found != signature.arguments.end() ? &*found : nullptr;
}

bool Problem::isAboutBuffer(const Finding& fault) const {
    return fault.facts.contains("name") && argument(fault.facts.at("name"));
}

bool Problem::needsShape(const Argument& buffer) const {
    const std::string text = given.text(buffer.name);
    const auto contents = Contents::parse(text);
    return buffer.kind == Argument::Kind::Buffer &&
           (text.empty() || (contents && contents->extents.empty() && contents->kind < Contents::Kind::Values));
}

uint64_t Problem::mostThreads() const {
    return uint64_t(resources.maxThreads > 0 ? resources.maxThreads : mostThreadsFor(resources.registers));
}

void Draft::guess(const std::string& key, std::string text, std::string reason) {
    fields.try_emplace(key, Guess{std::move(text), std::move(reason)});
}

LaunchSpec Draft::spec(const Problem& problem) const {
    LaunchSpec launch = problem.given;
    launch.kernel = problem.signature.name;
    std::erase_if(launch.arguments,
                  [&](const auto& entry) { return !problem.argument(entry.first) && !fields.contains(entry.first); });
    for (const auto& [key, guess] : fields)
        if (!problem.isGiven(key))
            launch.set(key, guess.text);
    return launch;
}

// A file or a shape that the user gave says what the sizes are, unless they were given too.
void takeSizesFromBuffers(const Problem& problem, Draft& draft) {
    const KernelHints& hints = problem.hints();
    for (const Argument& buffer : problem.signature.arguments) {
        if (buffer.kind != Argument::Kind::Buffer || draft.sizes.empty() || problem.needsShape(buffer))
            continue;
        const LaunchSpec spec = draft.spec(problem);
        const Shape shape = Evaluation(problem.signature, spec, problem.folder).shapeOf(buffer).value_or(Shape());
        const std::string reason = fmt::format("It follows the shape of {}.", buffer.name);
        const auto rowLength = hints.rowLengths.find(buffer.name);
        const std::string width =
            rowLength != hints.rowLengths.end() && rowLength->second.isName() ? rowLength->second.head : draft.sizes[0];
        if (draft.shapes.contains(buffer.name) && draft.shapes[buffer.name].size() == shape.size() &&
            shape.size() > 1) {
            for (size_t axis = 0; axis < shape.size(); ++axis)
                if (isListed(draft.sizes, draft.shapes[buffer.name][axis]))
                    draft.guess(draft.shapes[buffer.name][axis], fmt::format("{}.size{}", buffer.name, axis), reason);
        } else if (draft.sizes.size() == 1 && !shape.empty() && (shape.size() == 1 || hints.multipliers.empty())) {
            if (hints.multipliers.empty() && !isListed(hints.offsetBuffers, buffer.name) &&
                !names::holdsOffsets(buffer.name))
                draft.guess(draft.sizes[0], buffer.name + ".size", reason);
        } else if (shape.size() > 1) {
            const bool hasChannels = shape.size() == 3 && shape[2] <= 4;
            draft.guess(width, hasChannels ? std::to_string(shape[1]) : buffer.name + ".width", reason);
            const auto height = std::ranges::find_if(draft.sizes, [&](const std::string& size) {
                return size != width && isRowCountOf(problem, draft, buffer, size);
            });
            if (height != draft.sizes.end())
                draft.guess(*height, hasChannels ? std::to_string(shape[0]) : buffer.name + ".height", reason);
        }
    }
}

Draft draftFor(const Problem& problem, int shrinking) {
    Draft draft;
    for (const Constant& constant : problem.signature.constants)
        draft.guess(constant.name, constant.text, constant.reason);
    findSizes(problem, draft);
    shapeAccessors(problem, draft);
    takeSizesFromBuffers(problem, draft);
    if (problem.signature.site)
        draftFromSite(problem, *problem.signature.site, shrinking, draft);
    guessSizes(problem, shrinking, draft);
    for (const Argument& argument : problem.signature.arguments)
        if (argument.kind == Argument::Kind::Scalar)
            guessScalar(problem, argument, draft);
    draftBlock(problem, draft);
    draft.fields.try_emplace(field::grid, gridFromKernel(problem, draft));
    draft.isSharedStated = draft.fields.contains(field::shared);
    if (!problem.hints().hasDynamicShared)
        draft.fields[field::shared] = {"0", "The kernel has no dynamic shared memory."};
    const auto isGiven = [&](const std::string& key) { return problem.isGiven(key); };
    std::erase_if(draft.freeSizes, isGiven);
    std::erase_if(draft.settings, isGiven);
    std::erase_if(draft.pitches, isGiven);
    return draft;
}

bool isPitch(const KernelHints& hints, const std::string& name) {
    return names::isRowLength(name) && !isListed(hints.limits, name);
}

std::string listOf(std::vector<std::string> axes) {
    while (axes.size() > 1 && axes.back() == "1")
        axes.pop_back();
    return joined(axes, ", ");
}

bool isListed(const std::vector<std::string>& list, const std::string& name) {
    return std::ranges::find(list, name) != list.end();
}
} // namespace wb::guess
