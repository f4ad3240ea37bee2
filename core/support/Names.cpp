#include "core/support/Names.h"

#include "core/support/Text.h"

#include <algorithm>
#include <numbers>

namespace wb::names {
namespace {
bool isUpper(char character) {
    return character >= 'A' && character <= 'Z';
}

std::optional<double> firstMatch(std::string_view name,
                                 std::initializer_list<std::pair<std::string_view, double>> table) {
    for (const auto& [words, value] : table)
        if (hasPart(name, words))
            return value;
    return std::nullopt;
}
} // namespace

bool hasPart(std::string_view name, std::string_view words) {
    name.remove_prefix(name.rfind('.') + 1);
    std::string spaced;
    for (size_t at = 0; at < name.size(); ++at) {
        const bool isLetter = isUpper(name[at]) || (name[at] >= 'a' && name[at] <= 'z');
        if (at > 0 && isUpper(name[at]) && !isUpper(name[at - 1]))
            spaced += ' ';
        spaced += isLetter ? name[at] : ' ';
    }
    spaced = lowered(spaced);
    return std::ranges::any_of(split(spaced, ' '), [&](std::string_view part) { return isOneOf(part, words); });
}

bool isSize(std::string_view name) {
    return hasPart(name, "n num count size len length total numel elements elems dim side nnz batch") || axisOf(name);
}

std::optional<size_t> axisOf(std::string_view name) {
    const auto axis =
        firstMatch(name, {{"width w cols ncols columns nx", 0}, {"height h rows nrows ny", 1}, {"depth nz", 2}});
    return axis ? std::optional(size_t(*axis)) : std::nullopt;
}

bool isBatch(std::string_view name) {
    return name == "B" || hasPart(name, "batch batches heads nheads nh");
}

bool isRowLength(std::string_view name) {
    return hasPart(name, "stride pitch ld lda ldb ldc");
}

std::optional<double> usualSetting(std::string_view name) {
    return firstMatch(name, {{"iter iters iterations maxiter dwell", 64},
                             {"steps repeats rounds", 8},
                             {"radius halo pad padding", 2},
                             {"channels", 3},
                             {"ksize kernel filter mask window taps", 5},
                             {"offset start begin first skip", 0},
                             {"seed shift inc incx incy", 1},
                             {"modulus mod", 97}});
}

std::optional<double> usualReal(std::string_view name) {
    return firstMatch(name, {{"eps epsilon tol tolerance", 1e-5},
                             {"dt lr softening step dx dy", 0.01},
                             {"correction", 0.5},
                             {"alpha beta threshold rate p damping decay", 0.25},
                             {"min lo low offset", 0},
                             {"x y xmin ymin", -1},
                             {"pi", std::numbers::pi},
                             {"a scale factor gain", 2}});
}

bool countsChoices(std::string_view name) {
    return hasPart(name, "v vocab vocabulary classes bins nbins buckets clusters categories labels");
}

bool startsAtZero(std::string_view name) {
    return hasPart(name, "out output result results res sum sums total totals acc dst dest count counts counter hist "
                         "histo histogram bins lock locks mutex flag flags done visited c");
}

bool holdsOffsets(std::string_view name) {
    return hasPart(name, "ptr ptrs rowptr indptr offsets offset starts start");
}

bool holdsIndices(std::string_view name) {
    return hasPart(
        name,
        "idx index indices indexes ind col cols perm permutation labels label neighbors neighbours edges ids parent");
}
} // namespace wb::names
