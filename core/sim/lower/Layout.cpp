#include "core/sim/lower/Code.h"

#include <set>

namespace wb::sim {
namespace {
struct Search {
    std::vector<std::vector<int>> predecessors;
    std::set<std::pair<int, int>> backEdges;
};

Search searchFromEntry(const std::vector<BasicBlock>& blocks) {
    enum State : uint8_t { Unseen, Open, Closed };
    Search search{std::vector<std::vector<int>>(blocks.size()), {}};
    std::vector<State> states(blocks.size());
    std::vector<std::pair<int, size_t>> path{{0, 0}};
    states[0] = Open;
    while (!path.empty()) {
        const int block = path.back().first;
        if (path.back().second == blocks[block].successors.size()) {
            states[block] = Closed;
            path.pop_back();
            continue;
        }
        const int next = blocks[block].successors[path.back().second++];
        search.predecessors[next].push_back(block);
        if (states[next] == Open) {
            search.backEdges.emplace(block, next);
        } else if (states[next] == Unseen) {
            states[next] = Open;
            path.emplace_back(next, 0);
        }
    }
    return search;
}

std::vector<Loop> findLoops(const Search& search) {
    std::map<int, std::set<int>> bodies;
    for (const auto& [latch, header] : search.backEdges) {
        std::set<int>& body = bodies[header];
        body.insert(header);
        for (std::vector<int> pending{latch}; !pending.empty();) {
            const int block = pending.back();
            pending.pop_back();
            if (body.insert(block).second)
                pending.insert(pending.end(), search.predecessors[block].begin(), search.predecessors[block].end());
        }
    }
    std::vector<Loop> loops;
    loops.reserve(bodies.size());
    for (const auto& [header, body] : bodies)
        loops.push_back({header, {body.begin(), body.end()}});
    return loops;
}

// Deeper blocks go first, so a loop is complete before anything that it exits to.
std::vector<int> forwardOrder(const FunctionCode& function, const Search& search) {
    std::vector<int> depths(function.blocks.size());
    for (const Loop& loop : function.loops)
        for (const int block : loop.blocks)
            ++depths[block];
    std::vector<size_t> unplaced;
    unplaced.reserve(search.predecessors.size());
    for (int block = 0; block < int(function.blocks.size()); ++block)
        unplaced.push_back(size_t(std::ranges::count_if(search.predecessors[block], [&](int from) {
            return !search.backEdges.contains({from, block});
        })));
    std::vector<int> order;
    for (std::set<std::pair<int, int>> ready{{0, 0}}; !ready.empty();) {
        const int block = ready.extract(ready.begin()).value().second;
        order.push_back(block);
        for (const int next : function.blocks[block].successors)
            if (!search.backEdges.contains({block, next}) && --unplaced[next] == 0)
                ready.emplace(-depths[next], next);
    }
    return order;
}

bool isBareJump(const BasicBlock& block) {
    return block.steps.size() == 1 && block.successors.size() == 1;
}

void threadJumps(std::vector<BasicBlock>& blocks) {
    constexpr int mostHops = 8; // an empty endless loop must stay one
    for (BasicBlock& block : blocks)
        for (int& next : block.successors)
            for (int hop = 0; hop < mostHops && isBareJump(blocks[next]); ++hop)
                next = blocks[next].successors[0];
}

void joinStraightRuns(std::vector<BasicBlock>& blocks) {
    const Search search = searchFromEntry(blocks);
    for (int index = 0; index < int(blocks.size()); ++index) {
        BasicBlock& block = blocks[index];
        const bool isReachable = index == 0 || !search.predecessors[index].empty();
        while (isReachable && block.successors.size() == 1 && block.successors[0] != index &&
               search.predecessors[block.successors[0]].size() == 1) {
            BasicBlock next = std::exchange(blocks[block.successors[0]], {});
            block.steps.pop_back();
            std::ranges::move(next.steps, std::back_inserter(block.steps));
            block.successors = next.successors;
        }
    }
}
} // namespace

void layOut(FunctionCode& function) {
    threadJumps(function.blocks);
    joinStraightRuns(function.blocks);
    const Search search = searchFromEntry(function.blocks);
    function.loops = findLoops(search);
    const std::vector<int> order = forwardOrder(function, search);

    std::vector<int> places(function.blocks.size());
    std::vector<BasicBlock> sorted;
    for (const int block : order) {
        places[block] = int(sorted.size());
        sorted.push_back(std::move(function.blocks[block]));
    }
    const auto renumber = [&](std::vector<int>& blocks) {
        std::ranges::transform(blocks, blocks.begin(), [&](int block) { return places[block]; });
    };
    for (BasicBlock& block : sorted)
        renumber(block.successors);
    for (Loop& loop : function.loops) {
        loop.header = places[loop.header];
        renumber(loop.blocks);
    }
    function.blocks = std::move(sorted);
}
} // namespace wb::sim
