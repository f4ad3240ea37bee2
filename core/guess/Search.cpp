#include "core/guess/Search.h"

#include "core/guess/Doubts.h"
#include "core/guess/SiteSizes.h"
#include "core/support/Text.h"

#include <fmt/ranges.h>

namespace wb::guess {
namespace {
constexpr double mostWork = 1 << 24;
constexpr int mostShrinking = 4;
constexpr int mostTrials = 60;
constexpr int mostTrialsWithoutFault = 14;
constexpr int mostTimeouts = 3;
constexpr int faulty = 100;

struct Variation {
    Guesses fields;
    std::optional<Integers> integers;
    bool makesSizesEqual = false;
};
using Variations = std::vector<Variation>;

class Searcher {
public:
    explicit Searcher(const Problem& problem) : m_problem(problem) {}

    SearchResult run() {
        m_result.first = m_result.best = smallEnough();
        const Attempt& first = m_result.first;
        if (first.badness() == 0 || (first.fault && first.fault->id == FindingId::NeedsGpu))
            return m_result;
        const bool isDoubtful = !doubtsAbout(m_problem, first).empty();
        // Fewer turns of a loop, or fewer warps, would only hide a missing barrier.
        const bool isAboutBarriers =
            first.fault && first.fault->id != FindingId::Misaligned && first.fault->id != FindingId::Assert &&
            first.fault->id != FindingId::OutOfBounds && !first.isCutShort && !m_problem.isAboutBuffer(*first.fault);
        const bool variesBlock = first.badness() >= faulty || (first.hasHoles && !first.draft.isFromSite);
        const Variations blocks = variesBlock && (isDoubtful || !isAboutBarriers || !first.draft.isBlockStated)
                                      ? otherBlocks()
                                      : Variations();
        const Variations sizes = isDoubtful || !isAboutBarriers ? otherSizes() : Variations();
        const bool isAboutBlock = first.fault && !m_problem.isAboutBuffer(*first.fault);
        for (const Variations& variations :
             {isAboutBlock ? blocks : sizes, isAboutBlock ? sizes : blocks, otherIntegers(), otherSettings()})
            tryEach(variations, Draft(m_result.best.draft));
        for (const Variation& block : blocks)
            if (m_result.best.badness() >= faulty)
                tryEach(sizes, varied(first.draft, block));
        return m_result;
    }

private:
    Attempt smallEnough() {
        Attempt tried = attempt(m_problem, draftFor(m_problem, 0));
        for (int shrinking = 1; shrinking <= mostShrinking && (tried.isCutShort || tried.work > mostWork);
             ++shrinking) {
            shrinking += int(tried.isCutShort || tried.work > 16 * mostWork);
            Draft smaller = draftFor(m_problem, shrinking);
            if (smaller.spec(m_problem).arguments == tried.draft.spec(m_problem).arguments)
                break;
            Attempt next = attempt(m_problem, std::move(smaller));
            // If much less work never ends either, the size is not why.
            if (next.isCutShort ? shrinking > 2 : !tried.isCutShort && next.badness() > tried.badness())
                break;
            tried = std::move(next);
        }
        return tried;
    }

    static Draft varied(Draft draft, const Variation& variation) {
        for (const auto& [key, guess] : variation.fields)
            draft.fields[key] = guess;
        draft.integers = variation.integers.value_or(draft.integers);
        return draft;
    }

    bool isAllowedByHost(const LaunchSpec& spec) const {
        const std::optional<LaunchSite>& site = m_problem.signature.site;
        Numbers numbers = m_problem.hints().constants;
        for (const auto& [name, text] : spec.arguments)
            if (const std::optional<Exact> number = parseLiteral(text))
                numbers[name] = double(*number);
        return !site || isAllowed(*site, numbers);
    }

    void tryEach(const Variations& variations, const Draft& base) {
        for (const Variation& variation : variations) {
            const int badness = m_result.best.badness();
            if (badness == 0 || m_timeouts >= mostTimeouts ||
                m_tried.size() >= size_t(badness >= faulty ? mostTrials : mostTrialsWithoutFault))
                return;
            Draft draft = varied(base, variation);
            const LaunchSpec spec = draft.spec(m_problem);
            const std::string key = fmt::format("{} {} {}", spec.block, int(draft.integers), spec.arguments);
            if (!isAllowedByHost(spec) || !m_tried.insert(key).second)
                continue;
            Attempt next = attempt(m_problem, std::move(draft));
            m_timeouts += int(next.isCutShort || next.work > 8 * mostWork);
            if (next.badness() < badness && next.work <= std::max(8 * mostWork, m_result.first.work)) {
                m_result.best = std::move(next);
                m_result.needsEqualSizes = variation.makesSizesEqual;
            }
        }
    }

    Variations otherBlocks() const {
        const KernelHints& hints = m_problem.hints();
        Variations variations;
        if (m_problem.isGiven(field::block) || m_result.first.draft.isFromSite || !hints.axes[0].usesThread)
            return variations;
        const std::string_view blocks = hints.axes[2].usesThread ? "8,8,8 4,4,4 32,4,2"
                                        : hints.axes[1].usesThread
                                            ? "16,16 32,8 32,32 8,8 32,4 16,8 32,16 128,4 32,2 32,1"
                                            : "256 128 64 32 512 1024";
        for (const std::string_view block : split(blocks, ' '))
            variations.push_back(
                {{{field::block,
                   {replaced(block, ",", ", "), "The kernel fits this block, and not the first that was tried."}}}});
        return variations;
    }

    Variations otherSizes() const {
        const std::vector<std::string>& sizes = m_result.first.draft.freeSizes;
        const std::string reason = "The kernel fits these sizes, and not the first that were tried.";
        Variations variations;
        const auto addAll = [&](std::vector<int> values, bool isEqual) {
            Variation& variation = variations.emplace_back(Variation{.makesSizesEqual = isEqual && sizes.size() > 1});
            for (size_t place = 0; place < sizes.size(); ++place)
                variation.fields[sizes[place]] = {std::to_string(values[std::min(place, values.size() - 1)]), reason};
        };
        if (sizes.empty())
            return variations;
        if (sizes.size() < 3 || (sizes.size() == 3 && (m_problem.hints().hasBarrier || m_problem.hints().usesWarps)))
            addAll({512, 256, 128}, false);
        if (const std::optional<LaunchSite>& site = m_problem.signature.site)
            for (const LaunchSite::Size& size : site->sizes)
                if (size.stated && *size.stated <= 4096 && isListed(sizes, size.name))
                    variations.push_back({{{size.name,
                                            {Formula::of(*size.stated).text(),
                                             "As the host code states. The kernel does not fit less."}}}});
        for (const std::string& size : sizes)
            if ((isListed(m_problem.hints().multipliers, size) || isListed(m_problem.hints().limits, size)) &&
                sizes.size() <= 3 &&
                std::ranges::count(wordsIn(m_result.first.draft.fields.at(field::block).text), size) == 0)
                variations.push_back({{{size, {"block.x", "The kernel fits only if a block has a thread for each."}}}});
        if (sizes.size() > 1)
            addAll(sizes.size() <= 3 ? std::vector{64, 128, 256} : std::vector{4, 8, 32, 128}, false);
        for (const int value : sizes.size() <= 3 ? std::vector{256, 128, 64, 32} : std::vector{32, 16})
            addAll({value}, true);
        for (const std::string& size : sizes)
            for (const char* value : {"128", "64", "1024", "4"})
                variations.push_back({{{size, {value, reason}}}});
        return variations;
    }

    Variations otherIntegers() const {
        const bool guessesIntegers = std::ranges::any_of(m_problem.signature.arguments, [&](const Argument& argument) {
            return argument.kind == Argument::Kind::Buffer && !isFloat(argument.element.fields[0].scalar) &&
                   !m_problem.isGiven(argument.name);
        });
        if (!guessesIntegers || m_result.best.badness() < faulty)
            return {};
        return {{.integers = Integers::Small}, {.integers = Integers::MinusOne}, {.integers = Integers::Zeros}};
    }

    Variations otherSettings() const {
        Variations variations;
        for (const std::string& setting : m_result.first.draft.settings)
            for (const char* value : {"1", "0", "32"})
                variations.push_back(
                    {{{setting, {value, "The kernel fits this value, and not the first that was tried."}}}});
        return variations;
    }

    const Problem& m_problem;
    SearchResult m_result;
    std::set<std::string> m_tried;
    int m_timeouts = 0;
};
} // namespace

SearchResult search(const Problem& problem) {
    SearchResult result = Searcher(problem).run();
    // The buffers must fit even so, or the run would show their overrun in the place of the fault. And a reach that no
    // size explains may be only that of the blocks that ran.
    Attempt& best = result.best;
    if (best.isCutShort || !(best.fault || (best.isSample && best.has(FittedShape::Fit::Loose))))
        return result;
    Attempt whole = attempt(problem, best.draft, LaunchOptions::Trial::Thorough);
    if (whole.hasStarted && (best.fault || !whole.isCutShort)) {
        whole.isCutShort = false;
        whole.fault = best.fault ? best.fault : whole.fault;
        best = std::move(whole);
    }
    return result;
}

} // namespace wb::guess
