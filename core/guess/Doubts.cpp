#include "core/guess/Doubts.h"

#include "core/support/Text.h"

namespace wb::guess {
namespace {
using Names = std::vector<std::string>;
/// Up to three sizes are the sides of a volume or of a product. More have relations that we do not know.
constexpr size_t mostPlainSizes = 3;

void add(Names& names, const Names& more) {
    std::ranges::copy(more, std::back_inserter(names));
}

bool mentions(const Draft& draft, const char* key, const std::string& name) {
    return std::ranges::count(wordsIn(draft.fields.at(key).text), name) > 0;
}

Names doubtfulConstants(const Problem& problem) {
    Names invented;
    for (const Constant& constant : problem.signature.constants)
        if (constant.isInvented)
            invented.push_back(constant.name);
    return invented.size() > 1 ? invented : Names(); // a lone one is a block or tile size, which any value suits
}

// The kernel says what such a size is: it checks an index against it, or spans it with its threads or blocks.
bool isExplained(const Problem& problem, const Draft& draft, const std::string& size) {
    const KernelHints& hints = problem.hints();
    if (!problem.argument(size))
        return draft.fields.at(field::grid).text != size || hints.bounds.empty();
    return isListed(hints.limits, size) || !isListed(hints.offsets, size) || mentions(draft, field::grid, size) ||
           mentions(draft, field::block, size);
}

Names doubtfulIntegers(const Problem& problem, const Attempt& attempt) {
    const Draft& draft = attempt.draft;
    Names integers = draft.freeSizes;
    add(integers, draft.settings);
    add(integers, draft.pitches);
    // The program's own sizes presumably pass its assertions.
    const bool failsAssertion =
        attempt.fault && isAnyOf(attempt.fault->id, FindingId::Assert, FindingId::Trap) && draft.isFromSite;
    // Without a guard, a row that is no whole number of tiles or vectors runs into the next.
    const bool needsWholeTiles = attempt.fault && draft.freeSizes.size() > 1 &&
                                 (attempt.fault->id == FindingId::Misaligned ||
                                  (attempt.fault->topic.starts_with("race") && !problem.hints().guardsEveryAxis() &&
                                   problem.hints().rank() > 1));
    const bool areExplained = draft.settings.empty() && draft.pitches.empty() &&
                              std::ranges::all_of(draft.freeSizes, [&](const std::string& size) {
                                  return isExplained(problem, draft, size);
                              });
    return integers.size() > mostPlainSizes || !areExplained || failsAssertion || needsWholeTiles ? integers : Names();
}

Names doubtfulData(const Problem& problem, bool followsPointer) {
    Names buffers;
    for (const Argument& argument : problem.signature.arguments) {
        const bool holdsIntegers =
            std::ranges::any_of(argument.element.fields, [](const Field& field) { return !isFloat(field.scalar); });
        const bool isUnknown =
            (argument.kind == Argument::Kind::Variable && !argument.hasInitializer && argument.isConst) ||
            (argument.kind == Argument::Kind::Buffer && (followsPointer || !argument.element.isUniform()));
        if (argument.texture && argument.texture->isSurface && !problem.isGiven(argument.name))
            buffers.push_back(argument.name); // nothing states its size
        else if (!problem.isGiven(argument.name) && holdsIntegers &&
                 (isListed(problem.hints().steeringBuffers, argument.name) || isUnknown))
            buffers.push_back(argument.name);
    }
    return buffers;
}
} // namespace

std::vector<std::string> doubtsAbout(const Problem& problem, const Attempt& attempt) {
    const KernelHints& hints = problem.hints();
    const Draft& draft = attempt.draft;
    const std::optional<Finding>& fault = attempt.fault;
    const bool isRace = fault && fault->id == FindingId::Race;
    const bool isOnBuffer = fault && problem.isAboutBuffer(*fault);
    // No size and no data excuses a missing barrier.
    const bool lacksBarrier = isRace && !isOnBuffer && draft.freeSizes.size() + draft.settings.size() <= mostPlainSizes;
    Names doubts = doubtfulConstants(problem);
    // Sizes that overlap make a store meet itself. Two lines meet, in the host code's own launch, for want of order.
    const bool lacksOrder = isRace && draft.isFromSite && draft.isBlockStated && draft.settings.empty() &&
                            draft.pitches.empty() && !fault->related.empty() &&
                            fault->related[0].location.line != fault->location.line;
    if (!lacksBarrier && !lacksOrder)
        add(doubts, doubtfulIntegers(problem, attempt));
    const bool splitsBlock = std::ranges::any_of(hints.axes, &KernelHints::Axis::splitsThread);
    const bool leavesTileUnfilled = fault && fault->id == FindingId::UninitializedRead;
    if (!problem.isGiven(field::block) && !draft.isBlockStated &&
        (!doubts.empty() || ((splitsBlock || leavesTileUnfilled) && hints.rank() > 1)))
        doubts.emplace_back(field::block);
    if (!problem.isGiven(field::grid) && !draft.isFromSite && !hints.guardsEveryAxis() && !doubts.empty())
        doubts.emplace_back(field::grid);
    if (!isRace || !hints.offsetBuffers.empty())
        add(doubts, doubtfulData(problem, fault && (fault->id == FindingId::HostPointer ||
                                                    isOneOf(fault->topic, "wild-pointer bad-free bad-texture"))));
    std::ranges::stable_sort(
        doubts, {}, [&](const std::string& key) { return std::pair(key.starts_with('<'), problem.argument(key)); });
    return doubts;
}
} // namespace wb::guess
