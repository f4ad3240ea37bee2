#include "core/buffer/Summary.h"

#include <oneapi/tbb/blocked_range.h>
#include <oneapi/tbb/parallel_reduce.h>

#include <array>
#include <numeric>

namespace wb {
namespace {
constexpr uint64_t runsPerTask = 256;
constexpr size_t mostBins = 128;

using RunValues = std::array<double, Summary::runLength>;

std::span<double> readRun(const Series& series, uint64_t begin, uint64_t end, RunValues& storage) {
    const std::span<double> values(storage.data(), std::min({end, series.count(), begin + storage.size()}) - begin);
    series.read(begin, 1, values);
    return values;
}

/// Folds every run into a Total, on all cores and always in the same order.
template <typename Total, typename Visit, typename Join>
Total foldRuns(const Series& series, const Total& empty, Visit visit, Join join) {
    const tbb::blocked_range<uint64_t> runs(0, (series.count() + Summary::runLength - 1) / Summary::runLength,
                                            runsPerTask);
    const auto foldSome = [&](const tbb::blocked_range<uint64_t>& some, Total total) {
        RunValues storage;
        for (uint64_t run = some.begin(); run != some.end(); ++run)
            visit(total, run, readRun(series, run * Summary::runLength, UINT64_MAX, storage));
        return total;
    };
    return runs.size() <= runsPerTask ? foldSome(runs, empty)
                                      : tbb::parallel_deterministic_reduce(runs, empty, foldSome, join);
}

Statistics scan(const Series& series, std::span<Summary::Run> runs) {
    const auto visit = [&](Statistics& total, uint64_t run, std::span<const double> values) {
        Statistics own;
        own.add(values);
        total.add(own);
        if (!runs.empty())
            runs[run] = Summary::Run::of(own);
    };
    return foldRuns(series, Statistics(), visit, [](Statistics a, const Statistics& b) {
        a.add(b);
        return a;
    });
}
} // namespace

void Statistics::add(std::span<const double> values) {
    // Several accumulators, so that the loop is not one chain of dependent additions.
    constexpr size_t ways = 8;
    std::array<double, ways> sums{};
    std::array<double, ways> lows{};
    std::array<double, ways> highs{};
    lows.fill(min);
    highs.fill(max);
    const size_t whole = values.size() / ways * ways;
    for (size_t index = 0; index < whole; index += ways)
        for (size_t way = 0; way < ways; ++way) {
            const double value = values[index + way];
            sums[way] += value;
            lows[way] = value < lows[way] ? value : lows[way];
            highs[way] = value > highs[way] ? value : highs[way];
        }
    const double total = std::accumulate(sums.begin(), sums.end(), 0.0);
    if (std::isfinite(total)) {
        add({std::ranges::min(lows), std::ranges::max(highs), total, whole});
        values = values.subspan(whole);
    }
    for (const double value : values) {
        if (std::isfinite(value))
            add({value, value, value, 1});
        else
            ++(isUnwritten(value) ? unwritten : std::isnan(value) ? nans : infinities);
    }
}

void Statistics::add(const Statistics& other) {
    min = std::min(min, other.min);
    max = std::max(max, other.max);
    sum += other.sum;
    finite += other.finite;
    nans += other.nans;
    infinities += other.infinities;
    unwritten += other.unwritten;
}

Statistics statisticsOf(const Buffer& buffer) {
    Statistics total;
    for (size_t field = 0; field < buffer.type.fields.size(); ++field)
        total.add(scan({buffer, field}, {}));
    total.unwritten /= buffer.type.fields.size();
    return total;
}

void Summary::Run::add(const Run& other) {
    *this = {std::min(min, other.min), std::max(max, other.max), hasNan || other.hasNan,
             hasInfinity || other.hasInfinity, hasUnwritten || other.hasUnwritten};
}

Summary Summary::of(const Series& series) {
    Summary summary;
    summary.runs.resize((series.count() + runLength - 1) / runLength);
    summary.statistics = scan(series, summary.runs);
    if (summary.statistics.finite == 0)
        return summary;
    // Integers get a whole number of values in each bin, or the bins would differ in height for no reason.
    const double halfRange = summary.statistics.max / 2 - summary.statistics.min / 2;
    const bool isWhole = !isFloat(series.buffer.type.fields[series.field].scalar);
    summary.binWidth = isWhole         ? std::ceil((2 * halfRange + 1) / mostBins)
                       : halfRange > 0 ? halfRange / mostBins * 2
                                       : 1;
    summary.histogram.resize(isWhole ? size_t(2 * halfRange / summary.binWidth) + 1 : halfRange > 0 ? mostBins : 1);
    const auto count = [&](std::vector<uint64_t>& bins, uint64_t, std::span<const double> values) {
        for (const double value : values)
            if (std::isfinite(value))
                ++bins[summary.binOf(value)];
    };
    summary.histogram =
        foldRuns(series, summary.histogram, count, [](std::vector<uint64_t> a, const std::vector<uint64_t>& b) {
            std::ranges::transform(a, b, a.begin(), std::plus());
            return a;
        });
    return summary;
}

size_t Summary::binOf(double value) const {
    const double bin = (value - statistics.min) / binWidth;
    return size_t(int(bin > 0 ? std::min(bin, double(histogram.size() - 1)) : 0));
}

Summary::Run Summary::extremes(const Series& series, uint64_t begin, uint64_t end) const {
    Run all = Run::of({});
    RunValues storage;
    for (uint64_t next = 0; begin < end; begin = next) {
        next = std::min((begin / runLength + 1) * runLength, end);
        Statistics part;
        if (next - begin < runLength)
            part.add(readRun(series, begin, next, storage));
        all.add(next - begin < runLength ? Run::of(part) : runs[begin / runLength]);
    }
    return all;
}

bool is(Special kind, double value) {
    return kind == Special::Unwritten ? isUnwritten(value)
           : kind == Special::Nan     ? std::isnan(value) && !isUnwritten(value)
                                      : std::isinf(value);
}

std::optional<uint64_t> findNext(const Series& series, const Summary& summary, Special kind, uint64_t start) {
    RunValues storage;
    for (uint64_t step = 0; step <= summary.runs.size() && !summary.runs.empty(); ++step) {
        const uint64_t index = (start % series.count() / Summary::runLength + step) % summary.runs.size();
        const Summary::Run& run = summary.runs[index];
        if (!(kind == Special::Nan ? run.hasNan : kind == Special::Infinity ? run.hasInfinity : run.hasUnwritten))
            continue;
        const uint64_t begin = step == 0 ? start % series.count() : index * Summary::runLength;
        const std::span<double> values = readRun(series, begin, (index + 1) * Summary::runLength, storage);
        if (const auto found = std::ranges::find_if(values, [&](double value) { return is(kind, value); });
            found != values.end())
            return begin + uint64_t(found - values.begin());
    }
    return std::nullopt;
}
} // namespace wb
