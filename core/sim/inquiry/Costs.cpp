// Counts what each line would cost a GPU.
#include "core/sim/inquiry/AccessCosts.h"
#include "core/sim/inquiry/Observer.h"

#include <oneapi/tbb/task_arena.h>

namespace wb::sim {
namespace {
void add(LineCost& line, const MemoryCost& cost) {
    auto known = std::ranges::find_if(line.memories, [&](const MemoryCost& other) {
        return other.name == cost.name && other.isShared == cost.isShared;
    });
    if (known == line.memories.end())
        return line.memories.push_back(cost);
    known->isContended |= cost.isContended;
    known->spent += cost.spent;
    known->needed += cost.needed;
    known->worstConflict = std::max(known->worstConflict, cost.worstConflict);
}

class CostObserver final : public Observer {
public:
    explicit CostObserver(const Subject& subject)
        : m_subject(subject), m_ops(subject.program.ops),
          m_tallies(size_t(tbb::this_task_arena::max_concurrency()), std::vector<Tally>(m_ops.size())) {}

    bool followsStepsOf(const Warp& /*warp*/) const override { return true; }
    bool watches(const Allocation& allocation) const override {
        return allocation.label->space == ptx::Space::Global || allocation.label->space == ptx::Space::Shared;
    }

    void onStep(const Op& op, const Warp& warp) override {
        Tally& tally = tallyOf(op);
        ++tally.runs;
        tally.lanes += uint64_t(std::popcount(warp.active));
    }

    void onAccess(const Access& access, const Warp& /*warp*/) override {
        if (!watches(access.allocation))
            return;
        const MemoryLabel* label = access.allocation.label;
        const bool isShared = label->space == ptx::Space::Shared;
        const auto [entry, isNew] = tallyOf(access.op).memories.try_emplace(label);
        if (isNew)
            entry->second = {label->name, isShared};
        addCostOf(access, entry->second);
    }

    Answer answer() override {
        std::map<Location, LineCost> lines;
        for (size_t index = 0; index < m_ops.size(); ++index) {
            const Step& step = *m_ops[index].step;
            // One instruction may have become several operations.
            const bool isInstruction =
                step.ptxLine != 0 && (index == 0 || m_ops[index - 1].step->ptxLine != step.ptxLine);
            LineCost& line = lines[m_subject.lineOf(step.position)];
            for (const std::vector<Tally>& core : m_tallies) {
                line.warpInstructions += isInstruction ? core[index].runs : 0;
                line.activeLanes += isInstruction ? core[index].lanes : 0;
                for (const auto& [label, cost] : core[index].memories)
                    add(line, cost);
            }
        }
        Answer answer;
        for (auto& [location, line] : lines) {
            line.location = location;
            std::ranges::sort(line.memories, {}, &MemoryCost::name);
            if (location.line > 0 && (line.warpInstructions > 0 || !line.memories.empty()))
                answer.lines.push_back(std::move(line));
        }
        return answer;
    }

private:
    struct Tally {
        uint64_t runs = 0;
        uint64_t lanes = 0;
        std::map<const MemoryLabel*, MemoryCost> memories;
    };

    Tally& tallyOf(const Op& op) {
        return m_tallies[size_t(tbb::this_task_arena::current_thread_index())][size_t(&op - m_ops.data())];
    }

    const Subject m_subject;
    const std::vector<Op>& m_ops;
    std::vector<std::vector<Tally>> m_tallies; ///< By core, then by operation.
};
} // namespace

std::unique_ptr<Observer> observeCosts(const Subject& subject) {
    return std::make_unique<CostObserver>(subject);
}
} // namespace wb::sim
