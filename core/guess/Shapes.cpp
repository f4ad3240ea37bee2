#include "core/guess/Shapes.h"

#include "core/guess/Fillings.h"
#include "core/support/Text.h"

#include <bit>
#include <cmath>

namespace wb::guess {
namespace {
using Fit = FittedShape::Fit;
constexpr size_t mostSizes = 6;
constexpr int mostFactors = 4;
constexpr double slack = 1.15; ///< A kernel may leave a border, or end its last row early.
constexpr double widestHalo = 32;

std::string bracketed(const std::string& expression) {
    return expression.find_first_of("+-?") != std::string::npos ? "(" + expression + ")" : expression;
}

// A buffer has three axes at most, so the outer ones merge.
std::vector<std::string> inThreeAxes(std::vector<std::string> extents) {
    while (extents.size() > 3) {
        extents[1] = bracketed(extents[0]) + "*" + bracketed(extents[1]);
        extents.erase(extents.begin());
    }
    return extents;
}
} // namespace

double ShapeFitter::valueOf(const std::string& expression) {
    const auto [known, isNew] = m_values.try_emplace(expression);
    if (isNew)
        known->second = double(m_evaluation.value(expression).value_or(0));
    return known->second == std::floor(known->second) ? known->second : 0;
}

double ShapeFitter::countOf(const Extents& extents) {
    double count = 1;
    for (const std::string& extent : extents)
        count *= std::max(valueOf(extent), 0.0);
    return count;
}

// The sizes, and the constants that bound an axis.
std::vector<std::string> ShapeFitter::factors() const {
    std::vector<std::string> sizes = m_draft.sizes;
    for (size_t axis = 0; axis < 3; ++axis)
        if (const KernelHints::Bound* bound = m_problem.hints().boundOf(axis); bound && bound->limit.isNumber()) {
            const Numbers& constants = m_problem.hints().constants;
            const auto named = std::ranges::find(constants, bound->limit.number, &Numbers::value_type::second);
            sizes.push_back(named != constants.end() ? named->first : bound->limit.text());
        }
    sizes.resize(std::min(sizes.size(), mostSizes));
    return sizes;
}

std::vector<ShapeFitter::Extents> ShapeFitter::products(const Argument& buffer) const {
    const KernelHints& hints = m_problem.hints();
    std::vector<std::string> sizes = factors();
    if (const auto row = hints.rowLengths.find(buffer.name); row != hints.rowLengths.end())
        std::ranges::stable_partition(sizes, [&](const std::string& size) { return size == row->second.head; });
    std::vector<Extents> all;
    for (int count = 1; count <= mostFactors; ++count)
        for (unsigned chosen = 1; chosen < 1U << sizes.size(); ++chosen) {
            if (std::popcount(chosen) != count)
                continue;
            Extents& extents = all.emplace_back();
            for (size_t index = 0; index < sizes.size(); ++index)
                if ((chosen >> index & 1) != 0)
                    extents.insert(extents.begin(), sizes[index]);
        }
    if (hints.multipliers.empty())
        return all;
    for (const Extents& extents : std::vector(all))
        if (extents.size() < mostFactors) { // attention scores are [batch, n, n]
            all.push_back(extents);
            all.back().push_back(extents.back());
        }
    for (const std::string& size : sizes)
        all.push_back({size, size, size});
    return all;
}

// Paddings that the kernel's own arguments explain.
std::vector<ShapeFitter::Extents> ShapeFitter::paddedSizes(const Argument& buffer) const {
    std::vector<Extents> all;
    for (const std::string& size : factors()) {
        if (holdsOffsets(m_problem, buffer))
            all.push_back({size + "+1"});
        for (const std::string& other : m_problem.hints().usedScalars)
            if (other != size &&
                (isListed(m_problem.hints().offsets, other) || isListed(m_problem.hints().limits, other)))
                for (const char* form : {"{}+{}", "{}+{}-1", "{}+2*{}"})
                    all.push_back({fmt::format(fmt::runtime(form), size, other)});
    }
    return all;
}

std::vector<ShapeFitter::Extents> ShapeFitter::geometries() const {
    std::vector<Extents> all;
    for (const std::string& multiplier : m_problem.hints().multipliers) {
        all.push_back({"grid.x", multiplier});
        all.push_back({"grid.y", multiplier});
        all.push_back({"grid.x*block.x", multiplier});
    }
    if (m_draft.sizes.size() > 1)
        all.push_back({"grid.z", m_draft.sizes[1], m_draft.sizes[0]});
    all.insert(all.end(), {{"grid.x"}, {"grid.x*block.x"}, {"grid.y", "grid.x"}, {"grid.y*block.y", "grid.x*block.x"}});
    return all;
}

std::optional<ShapeFitter::Extents> ShapeFitter::nearest(const std::vector<Extents>& candidates, double lowest,
                                                         double highest, double reached) {
    std::optional<Extents> best;
    double distance = INFINITY;
    for (const Extents& candidate : candidates)
        if (const double count = countOf(candidate);
            count >= std::max(lowest, 1.0) && count <= highest && std::fabs(count - reached) < distance) {
            best = candidate;
            distance = std::fabs(count - reached);
        }
    return best;
}

// Such as the three channels of a picture.
std::optional<ShapeFitter::Extents> ShapeFitter::withComponents(const std::vector<Extents>& bases, double reached) {
    constexpr double mostComponents = 16;
    std::optional<Extents> best;
    double fewest = mostComponents + 1;
    for (const Extents& base : bases) {
        const double count = countOf(base);
        const double times = std::ceil(reached / std::max(count, 1.0));
        if (count > 1 && times >= 2 && times < fewest && times * count - reached < times) {
            best = base;
            best->push_back(fmt::to_string(times));
            fewest = times;
        }
    }
    return best;
}

ShapeFitter::Extents ShapeFitter::inRows(const Argument& buffer, double reached) {
    const auto known = m_problem.hints().rowLengths.find(buffer.name);
    const std::string row = known != m_problem.hints().rowLengths.end() ? known->second.text() : "0";
    const double rows = std::ceil(reached / std::max(valueOf(row), 1.0));
    if (valueOf(row) < 2 || rows < 2)
        return {fmt::to_string(uint64_t(reached))};
    std::string nearestSize = fmt::to_string(uint64_t(rows));
    double least = widestHalo;
    for (const std::string& size : factors())
        if (const double more = rows - valueOf(size); more >= 0 && more < least && more < rows / 2) {
            nearestSize = more > 0 ? fmt::format("{}+{}", size, more) : size;
            least = more;
        }
    return {nearestSize, row};
}

std::optional<FittedShape> ShapeFitter::overrun(const Argument& buffer, const Footprint& use,
                                                const std::vector<Extents>& candidates, double reached) {
    const KernelHints& hints = m_problem.hints();
    const auto row = hints.rowLengths.find(buffer.name);
    const bool hasPaddedRows = row != hints.rowLengths.end() && row->second.head == "+";
    // One element for each block, or for each value of the data, is no overrun just for being a little more.
    if (hasPaddedRows || reached == valueOf("grid.x") || (use.updatedAtomically && !hints.lookups.empty()))
        return std::nullopt;
    const double threads = valueOf("block.x*block.y*block.z");
    const std::vector<std::string_view> gridWords = wordsIn(m_draft.fields.at(field::grid).text);
    const bool gridFollowsSizes = m_problem.isGiven(field::grid) || !hints.axes[0].usesBlock || hints.boundOf(0) ||
                                  std::ranges::any_of(m_draft.sizes, [&](const std::string& size) {
                                      return std::ranges::count(gridWords, size) > 0;
                                  });
    std::vector<Extents> near;
    for (const Extents& candidate : candidates) {
        // Spare threads overrun by up to a block. If the grid has nothing to do with the sizes, only a loop can, by
        // one.
        const double margin = !gridFollowsSizes      ? 1
                              : candidate.size() > 1 ? valueOf(candidate.back()) * widestHalo
                                                     : threads;
        const double count = countOf(candidate);
        const bool isOfSpareThreads = reached == valueOf("grid.x*block.x") || m_problem.isGiven(candidate.back()) ||
                                      m_problem.isGiven(field::grid);
        if (reached <= count + std::min(margin, isOfSpareThreads ? std::max(count / 2, threads) : count / 4))
            near.push_back(candidate);
    }
    const std::optional<Extents> implied = nearest(near, 2, reached, reached);
    if (!implied)
        return std::nullopt;
    const double more = reached - countOf(*implied);
    const Extents padded =
        implied->size() == 1 ? Extents{fmt::format("{}+{}", implied->front(), more)} : inRows(buffer, reached);
    if (!use.written && hints.mentionsPadding)
        return FittedShape{.fit = Fit::Sizes, .extents = padded};
    const bool isHalo = !use.written && implied->size() == 1 && more <= widestHalo &&
                        !m_problem.isGiven(implied->front()) && reached != valueOf("grid.x*block.x");
    return FittedShape{.fit = isHalo ? Fit::Halo : Fit::Overrun, .extents = padded, .implied = *implied};
}

FittedShape ShapeFitter::fitCount(const Argument& buffer, const Footprint& use, double reached, bool isSample) {
    if (const auto stated = m_draft.shapes.find(buffer.name); stated != m_draft.shapes.end()) {
        constexpr double mostUnused = 4;
        const double count = countOf(stated->second);
        if (buffer.rank > 0 || (count >= reached && count <= reached * (use.written && !isSample ? slack : mostUnused)))
            return {.fit = Fit::Stated, .extents = stated->second};
        if (count < reached && count > 0 && reached <= count * slack)
            return {.fit = Fit::Overrun, .extents = inRows(buffer, reached), .implied = stated->second};
    }
    const std::vector<Extents> sizes = products(buffer);
    std::vector<Extents> othersShapes;
    othersShapes.reserve(m_draft.shapes.size());
    for (const auto& [name, extents] : m_draft.shapes)
        othersShapes.push_back(extents);
    std::optional<Extents> shape = nearest(othersShapes, reached, reached, reached);
    if (!shape)
        shape = nearest(sizes, reached, reached, reached);
    if (!shape)
        shape = nearest(paddedSizes(buffer), reached, reached, reached);
    if (!shape)
        shape = nearest(sizes, reached, reached * slack, reached);
    if (!shape)
        if (std::optional<FittedShape> beyond = overrun(buffer, use, sizes, reached))
            return *beyond;
    if (!shape && !use.updatedAtomically)
        shape = withComponents(sizes, reached);
    if (!shape && reached > 1)
        shape = nearest(geometries(), reached, reached, reached);
    if (!shape && !use.updatedAtomically)
        shape = withComponents(geometries(), reached);
    if (!shape && isSample)
        shape = nearest(sizes, reached, 2 * reached, reached);
    return shape ? FittedShape{.fit = Fit::Sizes, .extents = *shape} : FittedShape{.extents = inRows(buffer, reached)};
}

FittedShape ShapeFitter::fit(const Argument& buffer, const Footprint& use, bool isSample) {
    const auto rowBytes = double(buffer.element.bytes * wb::countOf(buffer.innerShape));
    FittedShape shape = fitCount(buffer, use, std::ceil(double(use.endBytes) / rowBytes), isSample);
    for (Extents* extents : {&shape.extents, &shape.implied}) {
        if (extents->empty() || buffer.rank > 0)
            continue;
        for (const uint64_t inner : buffer.innerShape)
            extents->push_back(std::to_string(inner));
        *extents = inThreeAxes(*extents);
    }
    return shape;
}

ShapeFitter::Extents ShapeFitter::shapeOfTexture(TextureGeometry geometry) {
    using enum TextureGeometry;
    constexpr double widest = 4096;
    const auto extentOn = [&](size_t axis, const std::string& otherwise) {
        const KernelHints::Bound* bound = m_problem.hints().boundOf(axis);
        const std::string wanted = axis < m_draft.sizes.size()        ? m_draft.sizes[axis]
                                   : bound && bound->limit.isNumber() ? bound->limit.text()
                                   : axis < m_problem.hints().rank()  ? fmt::format("grid.{0}*block.{0}", "xyz"[axis])
                                                                      : otherwise;
        return valueOf(wanted) > 1 && (valueOf(wanted) <= widest || geometry == Memory) ? wanted : otherwise;
    };
    const std::string width = extentOn(0, "256");
    const std::string height = extentOn(1, valueOf(width) <= 512 ? width : "64");
    switch (geometry) {
    case Memory:
        return m_draft.sizes.size() > 1 || m_problem.hints().rank() > 1 ? Extents{height, width} : Extents{width};
    case Line: return {width};
    case Plane: return {height, width};
    case Lines: return {"4", width};
    case Planes: return {"4", height, width};
    case Cube:
    case Cubes: return {geometry == Cube ? "6" : "12", width, width};
    case Volume: break;
    }
    return m_draft.sizes.size() > 2 || m_problem.hints().rank() > 2 ? Extents{extentOn(2, "16"), height, width}
                                                                    : Extents{"32", "32", "32"};
}

std::vector<std::string> ShapeFitter::likelyShape(const Argument& buffer) {
    const std::vector<std::string>& sizes = m_draft.sizes;
    const bool isPlanar = m_problem.hints().rank() > 1;
    if (buffer.texture)
        return shapeOfTexture(buffer.texture->geometry);
    if (m_draft.shapes.contains(buffer.name) && countOf(m_draft.shapes.at(buffer.name)) > 0)
        return buffer.rank > 0 ? m_draft.shapes.at(buffer.name) : inThreeAxes(m_draft.shapes.at(buffer.name));
    if (sizes.size() > 1 || (!sizes.empty() && isPlanar))
        return {sizes[std::min<size_t>(1, sizes.size() - 1)], sizes[0]};
    if (!sizes.empty())
        return {holdsOffsets(m_problem, buffer) ? sizes[0] + "+1" : sizes[0]};
    return isPlanar ? Extents{"grid.y*block.y", "grid.x*block.x"} : Extents{"grid.x*block.x"};
}
} // namespace wb::guess
