#include "core/guess/Fillings.h"

#include "core/support/Names.h"
#include "core/support/Text.h"

namespace wb::guess {
namespace {
using Kind = Contents::Kind;

Scalar scalarOf(const Argument& buffer) {
    return buffer.element.fields[0].scalar;
}

// How many values an index buffer can take, or "" if it holds none.
std::string rangeOf(const Problem& problem, const Draft& draft, const Argument& buffer) {
    const auto lookup = problem.hints().lookups.find(buffer.name);
    const bool isLookup = lookup != problem.hints().lookups.end();
    if (isFloat(scalarOf(buffer)) || (!isLookup && !names::holdsIndices(buffer.name)))
        return {};
    std::string range;
    if (const auto choices = std::ranges::find_if(draft.sizes, names::countsChoices); choices != draft.sizes.end())
        range = *choices;
    else if (isLookup && lookup->second.range)
        range = lookup->second.range->text();
    else if (draft.sizes.empty())
        range = isLookup && lookup->second.scatters ? "grid.x*block.x" : "64";
    else if (isLookup && lookup->second.scatters && problem.hints().boundOf(0))
        range = "ceil(" + problem.hints().boundOf(0)->limit.text() + ")";
    else
        range = draft.sizes.size() == 1 ? draft.sizes[0] : fmt::format("min({}, {})", draft.sizes[0], draft.sizes[1]);
    const uint32_t bits =
        8 * bytesOf(scalarOf(buffer)) - uint32_t(scalarOf(buffer) == Scalar::I8 || scalarOf(buffer) == Scalar::I16);
    if (bits > 16)
        return range;
    const bool isStated = isLookup && lookup->second.range;
    return isStated || bits > 8 ? fmt::format("min({}, {})", range, 1 << bits) : std::to_string(1 << bits);
}

// 7919 is a prime, so this visits each value in turn, from the highest.
Contents permutationOf(const std::string& range, const char* place) {
    const std::string count = std::ranges::all_of(range, isWordCharacter) ? range : "(" + range + ")";
    return {.kind = Kind::Formula, .detail = fmt::format("{0}-1-{1}*7919%{0}", count, place)};
}

std::optional<Filling> integersFor(const Problem& problem, const Draft& draft, const Argument& buffer,
                                   bool isForTrial) {
    const Scalar type = scalarOf(buffer);
    if (isFloat(type) || type == Scalar::Bool)
        return std::nullopt;
    if (holdsOffsets(problem, buffer))
        return Filling{{Kind::Formula, "4*i"}, "Its values say where each row starts, so they rise."};
    if (contains(buffer.declaration, "fp8"))
        return Filling{{Kind::Random, "0, 64"}, "As the bits of 8-bit floats, these are small and finite."};
    const std::string tried = "Other integers made the kernel fault.";
    const bool isSigned = type == Scalar::I16 || type == Scalar::I32 || type == Scalar::I64;
    if (draft.integers == Integers::Zeros)
        return Filling{{Kind::Zeros}, tried};
    if (draft.integers == Integers::MinusOne && isSigned)
        return Filling{{Kind::Formula, "-1"}, tried};
    if (draft.integers != Integers::Usual)
        return Filling{{Kind::Random, "1, 4"}, tried};
    const std::string range = rangeOf(problem, draft, buffer);
    if (range.empty())
        return std::nullopt;
    const auto lookup = problem.hints().lookups.find(buffer.name);
    if (lookup != problem.hints().lookups.end() && lookup->second.scatters)
        return Filling{permutationOf(range, "i"), "Its values say where the kernel writes, so they all differ."};
    if (isForTrial) // with repeats, as random values will have
        return Filling{permutationOf(range, "floor(i/2)"), ""};
    return Filling{{Kind::Random, "0, " + range}, "Its values are indices, so they stay in range."};
}

bool startsAtZero(const Argument& buffer) {
    return !buffer.isConst && names::startsAtZero(buffer.name);
}
} // namespace

bool holdsOffsets(const Problem& problem, const Argument& buffer) {
    return !isFloat(scalarOf(buffer)) && buffer.element.bytes >= 4 &&
           (isListed(problem.hints().offsetBuffers, buffer.name) || names::holdsOffsets(buffer.name));
}

bool steersAddresses(const Problem& problem, const Argument& buffer) {
    return isListed(problem.hints().steeringBuffers, buffer.name) || holdsOffsets(problem, buffer);
}

Contents trialFilling(const Problem& problem, const Draft& draft, const Argument& buffer) {
    if (const auto given = Contents::parse(problem.given.text(buffer.name)))
        return *given;
    const bool isInteger = !isFloat(scalarOf(buffer));
    if (isInteger && (startsAtZero(buffer) || (!buffer.isConst && draft.contents.contains(buffer.name))) &&
        !holdsOffsets(problem, buffer))
        return {Kind::Zeros};
    return integersFor(problem, draft, buffer, true).value_or(Filling{{Kind::Random}}).contents;
}

Filling fillingFor(const Problem& problem, const Draft& draft, const Argument& buffer, bool canBePicture,
                   const std::vector<Footprint>& footprints) {
    if (const auto given = Contents::parse(problem.given.text(buffer.name)))
        return {*given, ""};
    const auto found = std::ranges::find(footprints, buffer.name, &Footprint::name);
    const Footprint use = found != footprints.end() ? *found : Footprint();
    if (use.written && !use.readFirst)
        return {{Kind::Empty}, "The kernel only writes it."};
    if (const auto stated = draft.contents.find(buffer.name); stated != draft.contents.end() && use.written)
        if (const auto contents = Contents::parse(stated->second))
            return {*contents, "The host code fills it so."};
    const bool hasOtherInput = std::ranges::any_of(footprints, [&](const Footprint& other) {
        return other.of == Footprint::Of::Buffer && other.name != buffer.name && other.readFirst;
    });
    const bool isUpdatedInPlace = use.readFirst && (!hasOtherInput || names::hasPart(buffer.name, "in src"));
    const bool isState = !isFloat(scalarOf(buffer)) && use.endBytes <= sizeof(uint64_t); // a counter or a lock
    const bool isAccumulated = startsAtZero(buffer) && (use.written || !use.read) && !holdsOffsets(problem, buffer) &&
                               (isState || !isUpdatedInPlace);
    if (use.updatedAtomically || isAccumulated)
        return {{Kind::Zeros}, "The kernel adds to it."};
    if (std::optional<Filling> integers = integersFor(problem, draft, buffer, false))
        return *integers;
    if (problem.hints().rank() > 1 && canBePicture)
        return {{Kind::Clouds},
                "An input. This picture has no flat area and no symmetry that could hide a wrong index."};
    return {{Kind::Random}, "An input."};
}
} // namespace wb::guess
