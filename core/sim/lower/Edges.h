#pragma once
#include "core/sim/lower/Code.h"
#include "core/sim/ops/Control.h"

#include <set>

namespace wb::sim {
/// Tells what each edge between a function's blocks means. Threads may stay away from a barrier only to return, so an
/// edge around one matters if there is still work behind it.
class Edges {
public:
    explicit Edges(const FunctionCode& function);

    bool isMeetingPoint(int block) const { return m_predecessors[block] > 1; }
    Edge between(int from, int to) const;
    /// The header of the outermost loop with a barrier that an edge leaves, or -1.
    int loopLeftBy(int from, int to) const;

private:
    bool hasBarrier(int block) const;
    /// For each block, whether memory may be used from there on, without entering one of `closed`.
    std::vector<bool> findWork(const std::set<int>& closed) const;

    const FunctionCode& m_function;
    std::vector<int> m_predecessors;
    std::vector<int> m_latestBarrier; ///< The last block with a barrier from which there is a forward path here.
    std::map<int, std::set<int>> m_loopsWithBarriers; ///< Their blocks, by header.
    std::vector<bool> m_leadsToWork;
    std::vector<bool> m_leadsToWorkAfterLoops; ///< An unrolled loop is several, and to go on to the next is no work.
};
} // namespace wb::sim
