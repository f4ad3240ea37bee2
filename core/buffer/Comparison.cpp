#include "core/buffer/Comparison.h"

#include "core/support/Text.h"

#include <oneapi/tbb/blocked_range.h>
#include <oneapi/tbb/parallel_reduce.h>

#include <cmath>

namespace wb {
namespace {
// 0 if they agree. Exact, so that 64-bit integers that differ in their last bit do differ.
double excess(Exact actual, Exact expected, const Tolerance& tolerance) {
    if (actual == expected || (std::isnan(actual) && std::isnan(expected)))
        return 0;
    const Exact difference = std::fabs(actual - expected);
    if (!std::isfinite(difference))
        return HUGE_VAL;
    return difference <= tolerance.absolute + tolerance.relative * std::fabs(expected) ? 0 : double(difference);
}

Comparison merged(Comparison first, const Comparison& second) {
    const uint64_t differing = first.differing + second.differing;
    if (second.worstDifference > first.worstDifference)
        first = second;
    first.differing = differing;
    return first;
}
} // namespace

Result<> checkComparable(const Buffer& actual, const Buffer& expected) {
    if (actual.count() != expected.count() || actual.type.fields.size() != expected.type.fields.size())
        return badInput("{} has {} elements of {}, but what it is compared with has {} of {}.", actual.name,
                        formatShape(actual.shape), actual.type.name, formatShape(expected.shape), expected.type.name);
    return {};
}

Result<Comparison> compare(const Buffer& actual, const Buffer& expected, const Tolerance& tolerance) {
    WB_CHECK(checkComparable(actual, expected));
    const auto compareSome = [&](const tbb::blocked_range<uint64_t>& some, Comparison total) {
        for (uint64_t element = some.begin(); element != some.end(); ++element) {
            Comparison own{.worstElement = element,
                           .worstDifference = actual.isWritten(element) != expected.isWritten(element) ? HUGE_VAL : 0};
            for (size_t field = 0; field < actual.type.fields.size(); ++field)
                own = merged(own, {0, element, field,
                                   excess(actual.value(element, field), expected.value(element, field), tolerance)});
            own.differing = own.worstDifference > 0;
            total = merged(total, own);
        }
        return total;
    };
    return tbb::parallel_deterministic_reduce(tbb::blocked_range<uint64_t>(0, actual.count(), 1 << 16), Comparison(),
                                              compareSome, merged);
}

std::string describe(const Comparison& comparison, const Buffer& actual, const Buffer& expected) {
    if (comparison.differing == 0)
        return fmt::format("All {} agree.", counted(actual.count(), "element"));
    return fmt::format("{} of {} differ{}. The worst is {}{}: {} instead of {}.", groupedDigits(comparison.differing),
                       counted(actual.count(), "element"), comparison.differing == 1 ? "s" : "", actual.name,
                       formatIndex(actual.shape, comparison.worstElement), actual.text(comparison.worstElement),
                       expected.text(comparison.worstElement));
}
} // namespace wb
