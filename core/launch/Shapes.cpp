#include "core/launch/Shapes.h"

#include "core/launch/Names.h"

#include <cmath>

namespace wb {
namespace {
constexpr size_t mostSizes = 6;

struct Candidate {
    std::vector<std::string> extents;
    double count = 0;
    double lastExtent = 0;
};

class Candidates {
public:
    explicit Candidates(Evaluation& evaluation) : m_evaluation(evaluation) {}

    void add(std::vector<std::string> extents) {
        Candidate candidate{std::move(extents), 1};
        for (const std::string& extent : candidate.extents) {
            auto [known, isNew] = m_values.try_emplace(extent);
            if (isNew)
                known->second = double(m_evaluation.value(extent).value_or(0));
            candidate.count *= candidate.lastExtent = known->second;
        }
        if (candidate.count >= 1)
            m_list.push_back(std::move(candidate));
    }

    /// Of those for which `fits` holds, the first that is nearest to `reached`.
    template <typename Fits>
    std::optional<std::vector<std::string>> nearest(double reached, Fits fits) const {
        const Candidate* best = nullptr;
        for (const Candidate& candidate : m_list)
            if (fits(candidate) && (!best || std::fabs(candidate.count - reached) < std::fabs(best->count - reached)))
                best = &candidate;
        return best ? std::optional(best->extents) : std::nullopt;
    }

    const std::vector<Candidate>& list() const { return m_list; }

private:
    Evaluation& m_evaluation;
    std::map<std::string, double> m_values;
    std::vector<Candidate> m_list;
};

void addProducts(Candidates& products, std::vector<std::string> sizes, const std::string& rowLength, bool isSquare) {
    sizes.resize(std::min(sizes.size(), mostSizes));
    std::ranges::stable_partition(sizes, [&](const std::string& size) { return size == rowLength; });
    for (const std::string& size : sizes)
        products.add({size});
    for (size_t inner = 0; inner < sizes.size(); ++inner)
        for (size_t outer = inner + 1; outer < sizes.size(); ++outer) {
            products.add({sizes[outer], sizes[inner]});
            for (size_t outermost = outer + 1; outermost < sizes.size(); ++outermost)
                products.add({sizes[outermost], sizes[outer], sizes[inner]});
        }
    for (const std::string& size : isSquare ? sizes : std::vector<std::string>()) {
        products.add({size, size});
        products.add({size, size, size});
    }
}
} // namespace

std::vector<std::string> shapeFitting(uint64_t reachedElements, const Argument& buffer,
                                      const std::vector<std::string>& sizes, bool gridFollowsSizes,
                                      const KernelHints& hints, Evaluation& evaluation) {
    const auto rowLength = hints.rowLengths.find(buffer.name);
    const double reached = std::ceil(double(reachedElements) / double(countOf(buffer.innerShape)));
    Candidates products(evaluation);
    addProducts(products, sizes, rowLength != hints.rowLengths.end() ? rowLength->second : "",
                !hints.multipliers.empty());

    // Less obvious sizes count only if they fit exactly.
    Candidates others(evaluation);
    for (const std::string& size : sizes) {
        if (names::holdsOffsets(buffer.name))
            others.add({size + "+1"});
    }
    for (const std::string& multiplier : hints.multipliers) {
        others.add({"grid.x", multiplier});
        others.add({"grid.x*block.x", multiplier});
    }
    if (sizes.size() > 1)
        others.add({"grid.z", sizes[1], sizes[0]});
    const bool isAtomicTarget = std::ranges::count(hints.atomicTargets, buffer.name) > 0;
    Candidates geometry(evaluation);
    for (const std::vector<std::string>& extents : std::vector<std::vector<std::string>>{
             {"grid.x"}, {"grid.x*block.x"}, {"grid.y", "grid.x"}, {"grid.y*block.y", "grid.x*block.x"}})
        geometry.add(extents);
    for (const Candidates* source : {&products, &geometry})
        for (const Candidate& base : source->list())
            if (const double times = std::ceil(reached / base.count); times >= 2 && times <= 16 && base.count > 1 &&
                                                                      !isAtomicTarget &&
                                                                      times * base.count - reached < times) {
                std::vector<std::string> extents = base.extents;
                extents.push_back(fmt::to_string(times));
                others.add(extents);
            }

    const auto isExact = [&](const Candidate& candidate) { return candidate.count == reached; };
    const auto isJustEnough = [&](const Candidate& candidate) {
        return candidate.count >= reached && candidate.count <= reached * 1.15;
    };
    const double blockThreads = double(evaluation.extent(field::block).value_or(Dim3()).count());
    const auto isOverrun = [&](const Candidate& candidate) {
        // Spare threads overrun by up to a block. If the grid has nothing to do with the sizes, only a loop can, by
        // one.
        const double margin = !gridFollowsSizes              ? 1
                              : candidate.extents.size() > 1 ? candidate.lastExtent * 32
                                                             : blockThreads;
        return candidate.count < reached &&
               reached <= candidate.count + std::min(margin, std::max(candidate.count / 2, blockThreads));
    };
    auto shape = products.nearest(reached, isExact);
    shape = shape ? shape : others.nearest(reached, [&](const Candidate& candidate) {
        return isExact(candidate) && candidate.extents.size() == 1;
    });
    shape = shape ? shape : products.nearest(reached, isJustEnough);
    // A buffer with an element for each block, or one that data indexes, is not overrun just by being a little larger.
    if (!shape && reached != double(evaluation.value("grid.x").value_or(0)) &&
        (hints.indexBuffers.empty() || !isAtomicTarget))
        shape = products.nearest(reached, isOverrun);
    if (!shape && reached > 1)
        shape = geometry.nearest(reached, isExact);
    shape = shape ? shape : others.nearest(reached, isJustEnough);
    std::vector<std::string> extents = shape.value_or(std::vector{fmt::to_string(uint64_t(reached))});
    for (const uint64_t inner : buffer.innerShape)
        extents.push_back(std::to_string(inner));
    return extents;
}
} // namespace wb
