#pragma once
#include "core/buffer/Series.h"

#include <cmath>

namespace wb {
/// Least, greatest and mean are those of the finite values.
struct Statistics {
    double min = HUGE_VAL;
    double max = -HUGE_VAL;
    double sum = 0;
    uint64_t finite = 0;
    uint64_t nans = 0;
    uint64_t infinities = 0;
    uint64_t unwritten = 0;

    double mean() const { return sum / double(finite); }
    void add(std::span<const double> values);
    void add(const Statistics& other);
};

/// Of all fields together. Unwritten counts elements.
Statistics statisticsOf(const Buffer& buffer);

/// What the views need of a series, found in two passes so that no frame has to read it all.
struct Summary {
    static constexpr uint64_t runLength = 512;
    struct Run {
        double min = 0;
        double max = 0;
        bool hasNan = false;
        bool hasInfinity = false;
        bool hasUnwritten = false;

        static Run of(const Statistics& statistics) {
            return {statistics.min, statistics.max, statistics.nans > 0, statistics.infinities > 0,
                    statistics.unwritten > 0};
        }
        void add(const Run& other);
    };

    Statistics statistics;
    std::vector<Run> runs;
    std::vector<uint64_t> histogram; ///< Equal bins from the least value on.
    double binWidth = 0;

    static Summary of(const Series& series);
    /// Of the elements from `begin` to `end`. One spike among millions shows in it.
    Run extremes(const Series& series, uint64_t begin, uint64_t end) const;
    size_t binOf(double value) const;
};

enum class Special { Nan, Infinity, Unwritten };
bool is(Special kind, double value);
/// The next such element from `start` on, going round at the end.
std::optional<uint64_t> findNext(const Series& series, const Summary& summary, Special kind, uint64_t start);
} // namespace wb
