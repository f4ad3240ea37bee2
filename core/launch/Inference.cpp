#include "core/launch/Inference.h"

#include "core/device/Occupancy.h"
#include "core/launch/Names.h"
#include "core/launch/Shapes.h"
#include "core/support/Text.h"

#include <bit>
#include <ranges>

namespace wb {
namespace {
using Kind = Contents::Kind;
constexpr uint64_t mostTrialElements = 1 << 16; // what a trial reads beyond them counts as zero
constexpr uint64_t mostGuessedElements = 1 << 26;

std::string listOf(std::vector<std::string> axes) {
    while (axes.size() > 1 && axes.back() == "1")
        axes.pop_back();
    return joined(axes, ", ");
}

std::string listOf(const Shape& extents) {
    std::vector<std::string> axes(extents.size());
    std::ranges::transform(extents, axes.begin(), [](uint64_t extent) { return std::to_string(extent); });
    return listOf(axes);
}

bool isListed(const std::vector<std::string>& list, const std::string& name) {
    return std::ranges::find(list, name) != list.end();
}

/// What to do differently when the first guess made the kernel fault.
struct Variation {
    enum class Integers { Usual, Small, MinusOne };
    const char* block = "";
    Integers integers = Integers::Usual;
};

class Inference {
public:
    Inference(const Signature& signature, const KernelResources& resources, const LaunchSpec& given, const Path& folder,
              Variation variation)
        : m_signature(signature), m_hints(signature.hints), m_resources(resources), m_given(given), m_folder(folder),
          m_variation(variation), m_spec(given) {
        m_spec.kernel = signature.name;
        std::erase_if(m_spec.arguments, [&](const auto& entry) {
            return std::ranges::count(signature.arguments, entry.first, &Argument::name) == 0;
        });
    }

    InferredLaunch run(const Trial& trial) {
        findSizes();
        guess(field::block, m_variation.block);
        guess(field::block, block());
        takeSizesFromBuffers();
        for (const Argument& argument : m_signature.arguments)
            if (argument.kind == Argument::Kind::Scalar)
                guess(argument.name, scalar(argument));
        guess(field::grid, grid());
        guess(field::shared, m_hints.hasDynamicShared ? "16*block.x*block.y" : "0");

        guessBuffers(std::nullopt);
        const bool guessesShared = m_hints.hasDynamicShared && m_given.shared.empty();
        if (guessesShared ||
            std::ranges::any_of(m_signature.arguments, [&](const Argument& argument) { return needsShape(argument); }))
            m_outcome = runTrial(trial, guessesShared);
        if (m_outcome) {
            guessBuffers(m_outcome->footprints);
            if (guessesShared)
                m_spec.shared = sharedBytes(m_outcome->footprints);
        }
        return {m_spec, m_sizes};
    }

    /// The first fault of the trial, or null.
    const Finding* fault() const {
        if (!m_outcome || !hasErrors(m_outcome->findings))
            return nullptr;
        return &m_outcome->findings.front();
    }

    bool isFlat() const { return axes() == 1; }

private:
    Evaluation evaluation() const { return {m_signature, m_spec, m_folder}; }
    bool uses(uint32_t indices) const { return (m_hints.indicesUsed & indices) != 0; }
    size_t axes() const {
        return uses(depends::thread(2) | depends::block(2)) ? 3 : uses(depends::thread(1) | depends::block(1)) ? 2 : 1;
    }

    void guess(const std::string& key, const std::string& text) {
        if (m_spec.text(key).empty())
            m_spec.set(key, text);
    }

    void findSizes() {
        std::vector<std::pair<size_t, std::string>> ranked;
        for (const Argument& argument : m_signature.arguments) {
            const std::string& name = argument.name;
            if (argument.kind != Argument::Kind::Scalar || isFloat(argument.element.fields[0].scalar) ||
                argument.element.bytes < 2 || contains(name, "["))
                continue;
            const auto limits = [&](const KernelHints::Bound& bound) {
                return isOneOf(name, replaced(bound.limit, "*", " "));
            };
            size_t rank = names::axisOf(name).value_or(3);
            bool limitsAnAxis = false;
            for (size_t axis = 3; axis-- > 0;)
                if (m_hints.boundOf(axis) && limits(*m_hints.boundOf(axis))) {
                    limitsAnAxis = true;
                    rank = names::axisOf(name).value_or(axes() > 1 ? axis : 2);
                }
            const bool isUsedAsSize =
                std::ranges::any_of(m_hints.bounds, limits) || isListed(m_hints.multipliers, name);
            // In a flat launch, a depth is more often that of a search.
            const bool isNamedAsSize = names::isSize(name) && (axes() > 1 || names::axisOf(name) != 2U);
            if (limitsAnAxis ||
                ((isUsedAsSize || isNamedAsSize) && !names::usualSetting(name) && !names::isRowLength(name)))
                ranked.emplace_back(rank, name);
        }
        std::ranges::stable_sort(ranked, {}, &std::pair<size_t, std::string>::first);
        for (const auto& [rank, name] : ranked)
            m_sizes.push_back(name);
    }

    // A file or a shape that the user gave says what the sizes are, unless they were given too.
    void takeSizesFromBuffers() {
        for (const Argument& buffer : m_signature.arguments) {
            if (buffer.kind != Argument::Kind::Buffer || m_sizes.empty() || needsShape(buffer) ||
                !evaluation().shapeOf(buffer))
                continue;
            const Shape shape = evaluation().shapeOf(buffer).value();
            const auto rowLength = m_hints.rowLengths.find(buffer.name);
            const std::string width = rowLength != m_hints.rowLengths.end() ? rowLength->second : m_sizes[0];
            if (m_sizes.size() == 1 && (shape.size() == 1 || m_hints.multipliers.empty())) {
                if (m_hints.multipliers.empty() && !names::holdsOffsets(buffer.name))
                    guess(m_sizes[0], buffer.name + ".size");
            } else if (shape.size() > 1) {
                const bool hasChannels = shape.size() == 3 && shape[2] <= 4;
                guess(width, hasChannels ? std::to_string(shape[1]) : buffer.name + ".width");
                if (const auto height = std::ranges::find_if(
                        m_sizes, [&](const std::string& size) { return size != width && isRowCountOf(buffer, size); });
                    height != m_sizes.end())
                    guess(*height, hasChannels ? std::to_string(shape[0]) : buffer.name + ".height");
            }
        }
    }

    // In a matrix product, A's rows are counted by the size that is nobody's row length, and B's by A's row length.
    bool isRowCountOf(const Argument& buffer, const std::string& size) const {
        const auto first = std::ranges::find(m_signature.arguments, Argument::Kind::Buffer, &Argument::kind);
        if (m_sizes.size() < 3 || buffer.name == first->name)
            return m_sizes.size() < 3 || !isListed(m_hints.multipliers, size);
        return m_hints.rowLengths.contains(first->name) && m_hints.rowLengths.at(first->name) == size;
    }

    std::string block() const {
        if (!m_hints.launchedBlock.empty())
            return listOf(m_hints.launchedBlock);
        if (!uses(depends::anyThread))
            return m_hints.indicesUsed == 0 && m_hints.constants.empty() && m_hints.bounds.empty() ? "32"
                   : uses(depends::anyBlock) && m_resources.maxThreads == 0                        ? "1"
                                                                                                   : flatBlock();
        if (!uses(depends::thread(1) | depends::thread(2)))
            return flatBlock();
        Shape extents = uses(depends::thread(2)) ? Shape{8, 8, 4} : Shape{16, 16};
        for (const Shape& array : m_hints.sharedArrays | std::views::reverse)
            if (array.size() == extents.size())
                std::ranges::transform(array | std::views::reverse, extents.begin(),
                                       [](uint64_t extent) { return std::bit_floor(extent); });
        for (const auto& [name, value] : m_hints.constants)
            if (names::hasPart(name, "block") && names::hasPart(name, "rows y") && value >= 1)
                extents[1] = uint64_t(value);
        while (countOf(extents) > mostThreads())
            *std::ranges::max_element(extents | std::views::reverse) /= 2;
        return listOf(extents);
    }

    uint64_t mostThreads() const {
        return uint64_t(m_resources.maxThreads > 0 ? m_resources.maxThreads : mostThreadsFor(m_resources.registers));
    }

    std::string flatBlock() const {
        if (m_resources.maxThreads > 0)
            return std::to_string(m_resources.maxThreads);
        for (const auto& [name, value] : m_hints.constants)
            if (names::hasPart(name, "block threads blocksize nthreads tpb") &&
                !names::hasPart(name, "items blocks per") && value >= 32 && value <= double(mostThreads()) &&
                axes() == 1)
                return name;
        uint64_t threads = m_hints.sharedArrays.empty() ? 256 : UINT64_MAX;
        for (const Shape& array : m_hints.sharedArrays)
            threads = std::min(threads, countOf(array) >= 64 ? std::bit_floor(countOf(array)) : threads);
        return std::to_string(std::min(threads == UINT64_MAX ? 256 : threads, mostThreads()));
    }

    std::string scalar(const Argument& argument) const {
        const auto launched = m_hints.launchedScalars.find(argument.name);
        const Scalar type = argument.element.fields[0].scalar;
        if (launched != m_hints.launchedScalars.end() && (isFloat(type) || launched->second <= 1 << 22))
            return formatScalar(type, launched->second);
        if (isFloat(type))
            return formatScalar(type, names::usualReal(argument.name));
        if (const auto place = size_t(std::ranges::find(m_sizes, argument.name) - m_sizes.begin());
            place < m_sizes.size())
            return size(place);
        if (names::isRowLength(argument.name) && m_sizes.size() > 1)
            return names::hasPart(argument.name, "pitch") && !isListed(m_hints.multipliers, argument.name)
                       ? "16*" + m_sizes[0]
                       : m_sizes[0];
        return fmt::to_string(
            type == Scalar::Bool
                ? 0
                : names::usualSetting(argument.name).value_or(names::isRowLength(argument.name) ? 1 : 2));
    }

    // Multiples of 32 suit kernels without a guard. They all differ, so that a trial can tell their products apart.
    std::string size(size_t place) const {
        if (m_sizes.size() == 1 && !uses(depends::anyBlock) && axes() == 1)
            return "block.x";
        if (m_sizes.size() == 1)
            return axes() == 3 ? "32" : axes() == 2 || !m_hints.multipliers.empty() ? "256" : "4096";
        constexpr std::array small{64, 32, 16, 6, 5, 7};
        constexpr std::array large{256, 192, 96};
        return std::to_string(m_sizes.size() > 3 || (m_sizes.size() == 3 && axes() == 3) ? small[place % small.size()]
                                                                                         : large[place]);
    }

    std::string gridAxis(size_t axis) const {
        const KernelHints::Bound* bound = m_hints.boundOf(axis);
        const std::string& tile = m_hints.tileSizes[axis];
        const std::string threads = fmt::format("block.{}", "xyz"[axis]);
        if (!bound) {
            if (axis < m_hints.launchedGrid.size() && m_given.arguments.empty())
                return std::to_string(m_hints.launchedGrid[axis]);
            const bool spansSize = !m_sizes.empty() && (axes() > 1 ? axis < 2 : m_hints.multipliers.empty());
            if (spansSize)
                return fmt::format("ceil({}/{})", m_sizes[std::min(axis, m_sizes.size() - 1)],
                                   tile.empty() ? threads : tile);
            const auto rows = std::ranges::find_if(
                m_sizes, [&](const std::string& size) { return !isListed(m_hints.multipliers, size); });
            return rows != m_sizes.end() && axis == 0 ? *rows : axis == 2 ? "3" : "16";
        }
        if ((bound->dependsOn & depends::perWarp) != 0)
            return fmt::format("ceil({}*32/{})", bound->limit, threads);
        if (!tile.empty())
            return fmt::format("ceil({}/{})", bound->limit, tile);
        if ((bound->dependsOn & depends::anyThread) == 0)
            return bound->limit;
        const size_t threadAxis =
            (bound->dependsOn & depends::thread(axis)) != 0 ? axis : size_t(std::countr_zero(bound->dependsOn));
        return fmt::format("ceil({}/block.{})", bound->limit, "xyz"[threadAxis]);
    }

    std::string grid() const {
        std::vector<std::string> extents(3, "1");
        for (size_t axis = 0; axis < 3; ++axis)
            if (uses(depends::block(axis)))
                extents[axis] = gridAxis(axis);
        return listOf(extents);
    }

    bool needsShape(const Argument& argument) const {
        const std::string text = m_given.text(argument.name);
        const auto contents = Contents::parse(text);
        return argument.kind == Argument::Kind::Buffer &&
               (text.empty() || (contents && contents->extents.empty() && contents->kind < Kind::Values));
    }

    Contents input(const Argument& buffer, const std::vector<std::string>& extents) {
        const Scalar type = buffer.element.fields[0].scalar;
        const bool isIndex = isListed(m_hints.indexBuffers, buffer.name) || names::holdsIndices(buffer.name);
        if (!isFloat(type) && type != Scalar::Bool && m_variation.integers != Variation::Integers::Usual) {
            const bool isSigned = type == Scalar::I32 || type == Scalar::I64 || type == Scalar::I16;
            return m_variation.integers == Variation::Integers::MinusOne && isSigned ? Contents{Kind::Formula, "-1"}
                                                                                     : Contents{Kind::Random, "1, 4"};
        }
        if (!isFloat(type) && buffer.element.bytes >= 4 && names::holdsOffsets(buffer.name))
            return {Kind::Formula, "4*i"};
        if (!isFloat(type) && buffer.element.bytes >= 4 && isIndex && !m_sizes.empty())
            return {Kind::Random, "0, " + (m_sizes.size() == 1 ? m_sizes[0] : "min(" + joined(m_sizes, ", ") + ")")};
        if (axes() > 1 && extents.size() > 1 && !isIndex && m_pictures < 2)
            return {m_pictures++ == 0 ? Kind::Rings : Kind::Checker};
        return {Kind::Random};
    }

    Contents contentsFor(const Argument& buffer, const std::vector<std::string>& extents, const Footprint* use) {
        if (const auto given = Contents::parse(m_given.text(buffer.name)))
            return *given;
        const bool isResult =
            !buffer.isConst && (names::startsAtZero(buffer.name) || isListed(m_hints.atomicTargets, buffer.name));
        if (use && use->written && !use->readFirst)
            return {Kind::Empty};
        if (use && !use->written && use->read)
            return input(buffer, extents);
        return isResult || (use && use->updatedAtomically) ? Contents{Kind::Zeros} : input(buffer, extents);
    }

    std::vector<std::string> likelyShape(const Argument& buffer) const {
        std::vector<std::string> extents{"grid.x*block.x"};
        if (m_sizes.size() > 1 || (!m_sizes.empty() && axes() > 1))
            extents = {m_sizes[std::min<size_t>(1, m_sizes.size() - 1)], m_sizes[0]};
        else if (!m_sizes.empty())
            extents = {names::holdsOffsets(buffer.name) ? m_sizes[0] + "+1" : m_sizes[0]};
        else if (axes() > 1)
            extents = {"grid.y*block.y", "grid.x*block.x"};
        return extents;
    }

    void guessBuffers(const std::optional<std::vector<Footprint>>& footprints) {
        Evaluation numbers = evaluation();
        std::vector<std::string> sizes = m_sizes;
        for (size_t axis = 0; axis < 3; ++axis)
            if (m_hints.boundOf(axis) && m_hints.constants.contains(m_hints.boundOf(axis)->limit) &&
                !isListed(sizes, m_hints.boundOf(axis)->limit))
                sizes.push_back(m_hints.boundOf(axis)->limit);
        const bool gridFollowsSizes =
            !m_given.grid.empty() || !uses(depends::anyBlock) ||
            std::ranges::any_of(sizes, [&](const std::string& size) { return contains(m_spec.grid, size); });
        m_pictures = 0;
        for (const Argument& buffer : m_signature.arguments) {
            if (buffer.kind == Argument::Kind::Variable)
                guess(buffer.name, buffer.isConst && !buffer.hasInitializer ? "random" : "keep");
            if (!needsShape(buffer))
                continue;
            const Footprint* use = nullptr;
            if (footprints)
                if (const auto found = std::ranges::find(*footprints, buffer.name, &Footprint::name);
                    found != footprints->end())
                    use = &*found;
            const uint64_t reached =
                use && m_outcome->completed ? (use->endBytes + buffer.element.bytes - 1) / buffer.element.bytes : 0;
            const std::vector<std::string> extents =
                reached > 0 && (reached <= mostGuessedElements || !m_given.arguments.empty()) &&
                        reached < uint64_t(1) << 31
                    ? shapeFitting(reached, buffer, sizes, gridFollowsSizes, m_hints, numbers)
                    : likelyShape(buffer);
            Contents contents = contentsFor(buffer, extents, use);
            contents.extents = extents;
            m_spec.set(buffer.name, contents.text());
        }
    }

    std::optional<LaunchOutcome> runTrial(const Trial& trial, bool guessesShared) const {
        Launch launch = evaluation().launch();
        if (!launch.errors.empty())
            return std::nullopt;
        if (guessesShared)
            launch.geometry.sharedBytes = hardware::defaultSharedBytes;
        for (BufferRecipe& recipe : launch.buffers) {
            const Argument& argument = *std::ranges::find(m_signature.arguments, recipe.name, &Argument::name);
            const bool steersIndices = isListed(m_hints.indexBuffers, recipe.name) || names::holdsOffsets(recipe.name);
            if (argument.kind == Argument::Kind::Buffer && recipe.contents.kind < Kind::Values && !steersIndices)
                recipe.shape = {std::min(countOf(recipe.shape), mostTrialElements)};
        }
        return trial(launch);
    }

    std::string sharedBytes(const std::vector<Footprint>& footprints) const {
        const auto shared = std::ranges::find(footprints, "", &Footprint::name);
        const uint64_t bytes = shared != footprints.end() && shared->endBytes < 1 << 20 ? shared->endBytes : 0;
        const Dim3 size = evaluation().extent(field::block).value_or(Dim3());
        if (bytes == 0 || bytes % size.count() != 0)
            return std::to_string(bytes);
        return fmt::format("{}*block.x{}{}", bytes / size.count(), size.y > 1 ? "*block.y" : "",
                           size.z > 1 ? "*block.z" : "");
    }

    const Signature& m_signature;
    const KernelHints& m_hints;
    const KernelResources& m_resources;
    const LaunchSpec& m_given;
    const Path& m_folder;
    const Variation m_variation;
    LaunchSpec m_spec;
    std::optional<LaunchOutcome> m_outcome;
    std::vector<std::string> m_sizes; ///< The fastest axis first.
    int m_pictures = 0;
};
} // namespace

InferredLaunch inferLaunch(const Signature& signature, const KernelResources& resources, const LaunchSpec& given,
                           const Path& folder, const Trial& trial) {
    Inference first(signature, resources, given, folder, {});
    InferredLaunch launch = first.run(trial);
    if (!first.fault())
        return launch;
    // Integers may be codes or links, and a shared array may be meant for another block size.
    using enum Variation::Integers;
    std::vector<Variation> variations;
    const auto isGuessedIntegers = [&](const Argument& argument) {
        return argument.kind == Argument::Kind::Buffer && !isFloat(argument.element.fields[0].scalar) &&
               given.text(argument.name).empty();
    };
    if (given.block.empty() && first.isFlat() && signature.hints.launchedBlock.empty() &&
        first.fault()->topic == "out-of-bounds-shared")
        variations = {{"128"}, {"64"}, {"32"}};
    if (std::ranges::any_of(signature.arguments, isGuessedIntegers))
        variations.insert(variations.end(), {{"", Small}, {"", MinusOne}});
    for (const Variation& variation : variations) {
        Inference other(signature, resources, given, folder, variation);
        if (InferredLaunch varied = other.run(trial); !other.fault())
            return varied;
    }
    return launch;
}
} // namespace wb
