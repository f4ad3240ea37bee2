#include "core/sim/lower/Edges.h"

namespace wb::sim {
Edges::Edges(const FunctionCode& function)
    : m_function(function), m_predecessors(function.blocks.size()), m_latestBarrier(function.blocks.size(), -1),
      m_leadsToWork(findWork({})) {
    std::set<int> withBarriers;
    for (int block = 0; block < int(function.blocks.size()); ++block) {
        if (hasBarrier(block))
            withBarriers.insert(block);
        for (const int next : function.blocks[block].successors) {
            ++m_predecessors[next];
            if (next > block)
                m_latestBarrier[next] =
                    std::max(m_latestBarrier[next], withBarriers.contains(block) ? block : m_latestBarrier[block]);
        }
    }
    for (const Loop& loop : function.loops)
        if (std::ranges::any_of(loop.blocks, [&](int block) { return hasBarrier(block); })) {
            m_loopsWithBarriers[loop.header] = {loop.blocks.begin(), loop.blocks.end()};
            withBarriers.insert(loop.blocks.begin(), loop.blocks.end());
        }
    m_leadsToWorkAfterLoops = findWork(withBarriers);
}

bool Edges::hasBarrier(int block) const {
    return std::ranges::count(m_function.blocks[block].steps, Role::Barrier, &Step::role) > 0;
}

std::vector<bool> Edges::findWork(const std::set<int>& closed) const {
    // A store without a line of its own may be the tails of two paths that the compiler merged.
    const auto isWork = [](const Step& step) {
        return step.hasOwnLine && step.role == Role::Memory && step.space != ptx::Space::Parameter;
    };
    std::vector<bool> leadsToWork(m_function.blocks.size());
    for (int block = int(m_function.blocks.size()); block-- > 0;)
        leadsToWork[block] = !closed.contains(block) &&
                             (std::ranges::any_of(m_function.blocks[block].steps, isWork) ||
                              std::ranges::any_of(m_function.blocks[block].successors,
                                                  [&](int next) { return next <= block || leadsToWork[next]; }));
    return leadsToWork;
}

int Edges::loopLeftBy(int from, int to) const {
    for (const auto& [header, blocks] : m_loopsWithBarriers)
        if (blocks.contains(from) && !blocks.contains(to))
            return header;
    return -1;
}

Edge Edges::between(int from, int to) const {
    if (to > from) {
        const bool skipsBarrier = (m_latestBarrier[to] > from && m_leadsToWork[to]) ||
                                  (m_leadsToWorkAfterLoops[to] && loopLeftBy(from, to) >= 0);
        return skipsBarrier ? Edge::PastBarrier : Edge::Forward;
    }
    const auto loop = std::ranges::find(m_function.loops, to, &Loop::header);
    return loop != m_function.loops.end() && loop->polls ? Edge::PollingLoop : Edge::Loop;
}
} // namespace wb::sim
