#include "core/guess/SiteSizes.h"

#include "core/support/Names.h"

#include <cmath>

namespace wb::guess {
namespace {
using Size = LaunchSite::Size;
constexpr double mostThreadsInAll = 1 << 17;
constexpr double mostElements = 1 << 19;
constexpr double mostSteps = 1 << 24;
constexpr int broken = 100; ///< What a launch that cannot start costs, beside 1 for one that is merely odd.

class Solver {
public:
    Solver(const Problem& problem, const LaunchSite& site, const Numbers& known)
        : m_problem(problem), m_site(site), m_numbers(known) {
        for (const Size& size : site.sizes)
            if (!known.contains(size.name))
                m_open.push_back(&size);
    }

    Numbers solve(int shrinking) {
        start();
        repair();
        for (double budget = 1; shrinking >= 0; --shrinking) {
            shrink(budget);
            budget = load() / 4;
        }
        return m_numbers;
    }

private:
    bool isInBlock(const Size& size) const { return productOf(m_site.block).names().contains(size.name); }

    // A size that only counts blocks, such as a batch, can be very small.
    bool countsBlocks(const Size& size) const {
        const bool isMultiplier = isListed(m_problem.hints().multipliers, size.name);
        return (names::isBatch(size.name) && m_site.sizes.size() > 2) ||
               std::ranges::any_of(m_site.grid, [&](const Formula& axis) {
                   return (!isMultiplier || axis.head == "*") &&
                          std::ranges::count(axis.factors(), Formula::named(size.name)) > 0 &&
                          (axis.factors().size() == 1 || size.name.size() > 1 || !isMultiplier);
               });
    }

    void start() {
        std::vector<const Size*> counts;
        std::vector<const Size*> lengths;
        for (const Size* size : m_open) {
            const std::optional<double> setting =
                m_problem.argument(size->name) ? names::usualSetting(size->name) : std::nullopt;
            if (size->stated || setting)
                m_numbers[size->name] = size->stated ? *size->stated : setting.value_or(1);
            else if (isInBlock(*size))
                m_numbers[size->name] = m_site.block[1].is(1) ? 256 : 16;
            else
                (countsBlocks(*size) ? counts : lengths).push_back(size);
        }
        constexpr std::array fewCounts{2, 3, 1};
        for (size_t place = 0; place < counts.size(); ++place)
            m_numbers[counts[place]->name] =
                counts.size() == 1 && lengths.size() < 3 ? 48 : fewCounts[place % fewCounts.size()];
        constexpr std::array many{64, 32, 16, 8};
        constexpr std::array few{256, 128, 64};
        const size_t total = lengths.size() + counts.size();
        const bool isOnlySize = total == 1 && m_problem.hints().rank() == 1 && m_problem.hints().multipliers.empty();
        for (size_t place = 0; place < lengths.size(); ++place)
            m_numbers[lengths[place]->name] = isOnlySize  ? 4096
                                              : total > 3 ? many[std::min(place, many.size() - 1)]
                                                          : few[place % few.size()];
    }

    double valueOf(const Formula& formula, double otherwise) const {
        Numbers numbers = m_numbers;
        for (size_t axis = 0; axis < m_site.block.size(); ++axis)
            numbers.try_emplace(fmt::format("block.{}", "xyz"[axis]),
                                m_site.block[axis].valueFor(m_numbers).value_or(1));
        return formula.valueFor(numbers).value_or(otherwise);
    }

    int remaindersIn(const Formula& formula) const {
        int count = 0;
        for (const Formula& part : formula.parts)
            count += remaindersIn(part);
        const bool isRounded = (formula.head == "floor" || formula.head == "ceil") && formula.parts.size() == 1;
        return count + int(isRounded && valueOf(formula, 0) != valueOf(formula.parts[0], 0));
    }

    int cost() const {
        const double threads = valueOf(productOf(m_site.block), 1);
        int total = broken * int(threads < 1 || threads > double(m_problem.mostThreads()));
        for (const Formula& axis : m_site.grid)
            total += broken * int(valueOf(axis, 1) < 1) + remaindersIn(axis);
        for (const Formula& axis : m_site.block)
            total += remaindersIn(axis);
        if (m_site.sharedBytes)
            total += 10 * int(valueOf(*m_site.sharedBytes, 0) + m_problem.resources.sharedBytes >
                              hardware::defaultSharedBytes);
        for (const Formula& condition : m_site.conditions)
            total += 10 * int(valueOf(condition, 1) == 0);
        for (const auto& [name, formula] : m_site.scalars)
            if (const Argument* scalar = m_problem.argument(name); scalar && !isFloat(scalar->element.fields[0].scalar))
                total += 10 * int(!formula.isNumber() && valueOf(formula, 1) < 1) +
                         int(formula.head == "floor" && formula.parts[0].head == "/" &&
                             formula.parts[0].parts[0].isName() && remaindersIn(formula) > 0);
        return total;
    }

    // Moves one invented size at a time to the nearest usual value that does better.
    void repair() {
        constexpr int mostRounds = 4;
        for (int round = 0; round < mostRounds && cost() > 0; ++round)
            for (const Size* size : m_open) {
                if (size->stated)
                    continue;
                double& number = m_numbers[size->name];
                const double first = std::max(number, 1.0);
                std::vector<double> usual{1,   2,   4,   8,   16,   32,   64,   96,   128,  192,
                                          256, 384, 512, 768, 1024, 2048, 4096, 8192, 16384};
                std::ranges::stable_sort(usual, {}, [&](double value) { return std::fabs(std::log(value / first)); });
                int least = cost();
                for (const double value : usual) {
                    const double before = std::exchange(number, value);
                    if (const int now = cost(); now < least)
                        least = now;
                    else
                        number = before;
                }
            }
    }

    // 1 is as much as we want to run. Each measure of it has a share.
    double load() const {
        double elements = 0;
        for (const auto& [name, array] : m_site.arrays) {
            const Argument* buffer = m_problem.argument(name);
            const double elementBytes = buffer ? buffer->element.bytes : sizeof(float);
            elements +=
                valueOf(productOf(array.extents), 0) + valueOf(array.bytes.value_or(Formula()), 0) / elementBytes;
        }
        for (const auto& [name, formula] : m_site.scalars)
            if (isListed(m_problem.hints().limits, name) && !formula.isNumber())
                elements += valueOf(formula, 0);
        double product = 1;
        for (const Size* size : m_open) {
            product *= size->isFixed && size->stated ? 1 : std::max(m_numbers.at(size->name), 1.0);
            elements += isListed(m_problem.hints().limits, size->name) ? m_numbers.at(size->name) : 0;
        }
        const double threads = valueOf(productOf(m_site.grid), 1) * valueOf(productOf(m_site.block), 1);
        return threads / mostThreadsInAll + elements / mostElements + product / mostSteps;
    }

    // Halving keeps a size a multiple of all that it can be. A batch gives way first, and a long axis stays long
    // enough for a warp or a tile as long as it can.
    void shrink(double budget) {
        for (const double shortest : {256.0, 64.0, 16.0, 2.0}) {
            std::vector<const Size*> candidates = m_open;
            std::erase_if(candidates, [&](const Size* size) {
                return isInBlock(*size) || (size->isFixed && m_numbers.at(size->name) <= 1024);
            });
            const auto isBatch = [&](const Size* size) {
                return size->stated.value_or(m_numbers.at(size->name)) <= 16 || countsBlocks(*size);
            };
            while (load() > budget && !candidates.empty()) {
                const Size* largest = *std::ranges::max_element(candidates, {}, [&](const Size* size) {
                    return m_numbers.at(size->name) * (isBatch(size) ? 64 : 1);
                });
                if (!halve(*largest, isBatch(largest)
                                         ? std::min(shortest, largest->stated.value_or(0) > 16 ? 32.0 : 2.0)
                                         : shortest))
                    std::erase(candidates, largest);
            }
        }
    }

    bool halve(const Size& size, double shortest) {
        double& number = m_numbers[size.name];
        const int before = cost();
        const double loadBefore = load();
        const double whole = std::exchange(number, std::ceil(number / 2));
        // An odd half of a multiple of 16 would break what vector accesses count on.
        const double unit = std::fmod(whole, 16) == 0 && number > 16 ? 16 : 1;
        number = std::ceil(number / unit) * unit;
        const bool isWorse = cost() >= before + 10 || (cost() > before && std::fmod(whole, 2) == 0 && whole <= 1024);
        if (number < shortest || number >= whole || isWorse || load() > 0.95 * loadBefore)
            number = whole;
        for (const Size* other : m_open) // sizes that the host makes equal may have to be
            if (size.stated && other->stated == size.stated && m_numbers[other->name] == whole && !other->isFixed &&
                !isInBlock(*other))
                m_numbers[other->name] = number;
        return number < whole;
    }

    const Problem& m_problem;
    const LaunchSite& m_site;
    Numbers m_numbers;
    std::vector<const Size*> m_open;
};
} // namespace

Numbers sizesFor(const Problem& problem, const LaunchSite& site, const Numbers& known, int shrinking) {
    return Solver(problem, site, known).solve(shrinking);
}

bool isAllowed(const LaunchSite& site, const Numbers& numbers) {
    return std::ranges::none_of(site.conditions,
                                [&](const Formula& condition) { return condition.valueFor(numbers) == 0.0; });
}
} // namespace wb::guess
