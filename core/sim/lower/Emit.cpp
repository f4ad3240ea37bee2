#include "core/sim/lower/Edges.h"
#include "core/sim/ops/Branches.h"

#include <set>

namespace wb::sim {
namespace {
/// A register that lives only between two points where lanes can change is a temporary. Temporaries share a few slots,
/// which keeps a warp in the cache, and they are written without a mask.
class Slots {
public:
    explicit Slots(Code& code) : m_code(code), m_lives(code.registers.size()) {
        int time = 0;
        int stretch = 0;
        code.forEachStep([&](const Step& step) {
            ++time;
            for (const Register input : step.inputs)
                touch(input, time, maySuspend(step) ? -1 : stretch, false);
            for (const Register output : step.outputs)
                touch(output, time, maySuspend(step) ? -1 : stretch, true);
            stretch += int(maySuspend(step) || step.role == Role::Control);
        });
    }

    bool isTemporary(Register which) const { return m_lives[which].stretch >= 0; }

    /// Replaces the step's registers by slots. Call for every step, in order.
    void place(Step& step, std::vector<Slot>& lasting) {
        ++m_time;
        const auto placeAll = [&](std::vector<Register>& registers) {
            for (Register& which : registers) {
                const Register original = which;
                which = slotOf(original, lasting);
                if (isTemporary(original) && m_lives[original].lastTime == m_time)
                    m_free[m_code.registers[original].laneBytes / 8].insert(which);
            }
        };
        placeAll(step.inputs);
        placeAll(step.outputs);
    }

    uint32_t slotOf(Register which, std::vector<Slot>& lasting) {
        std::optional<uint32_t>& slot = m_lives[which].slot;
        const VirtualRegister& about = m_code.registers[which];
        std::set<uint32_t>& free = m_free[about.laneBytes / 8];
        if (slot) {
            free.erase(*slot);
            return *slot;
        }
        if (isTemporary(which) && !free.empty())
            return slot.emplace(free.extract(free.begin()).value());
        const uint32_t offset = m_code.program.registerBytes;
        m_code.program.registerBytes += about.laneBytes * warpSize;
        if (about.fixed)
            m_code.program.fixedValues.emplace_back(*about.fixed, offset);
        else if (!isTemporary(which))
            lasting.push_back({offset, about.laneBytes});
        return slot.emplace(offset);
    }

private:
    struct Life {
        int stretch = -1; ///< The one that holds all its uses, or -1.
        int lastTime = 0;
        std::optional<uint32_t> slot;
    };

    void touch(Register which, int time, int stretch, bool defines) {
        Life& life = m_lives[which];
        if (life.lastTime == 0)
            life.stretch = defines ? stretch : -1;
        else if (life.stretch != stretch)
            life.stretch = -1;
        life.lastTime = time;
    }

    Code& m_code;
    std::vector<Life> m_lives;
    std::array<std::set<uint32_t>, 2> m_free; ///< For 4 and for 8 bytes a lane.
    int m_time = 0;
};

class Emitter {
public:
    explicit Emitter(Code& code) : m_program(code.program), m_slots(code) {}

    void emitFunction(FunctionCode& function) {
        DeviceFunction& device = m_program.functions[function.index];
        device.entry = int(m_program.ops.size());
        const Edges edges(function);
        std::vector<Slot> lasting;
        m_starts.clear();
        m_jumps.clear();
        for (int index = 0; index < int(function.blocks.size()); ++index) {
            m_starts.push_back(int(m_program.ops.size()));
            BasicBlock& block = function.blocks[index];
            for (Step& step : block.steps) {
                const bool writesTemporaries =
                    std::ranges::all_of(step.outputs, [&](Register output) { return m_slots.isTemporary(output); });
                m_slots.place(step, lasting);
                if (step.run)
                    append(std::move(step)).spareLanes = writesTemporaries ? allLanes : 0;
                else
                    appendBranches(step, index, block.successors, edges);
            }
            if (const Step& last = m_program.steps.back(); last.run == runJumpTable && last.list.empty()) {
                m_program.steps.back().list = block.successors;
                m_tables.push_back(&m_program.steps.back());
            }
        }
        for (const auto& [op, target] : m_jumps)
            m_program.ops[op].jump = m_starts[target] - op;
        for (Step* table : std::exchange(m_tables, {}))
            for (int& target : table->list)
                target = m_starts[target];
        if (function.frame) {
            device.frameSlot = m_slots.slotOf(*function.frame, lasting);
            device.savedSlots = lasting;
        }
    }

    uint32_t slotOf(Register which) {
        std::vector<Slot> lasting;
        return m_slots.slotOf(which, lasting);
    }

private:
    Op& append(Step source) {
        const Step& step = m_program.steps.emplace_back(std::move(source));
        Op op{.run = step.run,
              .immediate = step.immediate,
              .step = &step,
              .access = step.access,
              .accessBytes = step.accessBytes};
        for (size_t slot = 0; slot < std::min(op.slots.size(), step.outputs.size() + step.inputs.size()); ++slot)
            op.slots[slot] = slot < step.outputs.size() ? step.outputs[slot] : step.inputs[slot - step.outputs.size()];
        if (step.accessBytes != 0) {
            const auto [site, isNew] = m_sites.try_emplace(
                {step.position, step.access, step.withinBlock, step.lockFence, step.isBlindExchange},
                uint32_t(m_sites.size()));
            if (isNew)
                m_program.sites.push_back(site->first);
            op.site = site->second;
        }
        return m_program.ops.emplace_back(op);
    }

    void appendJump(Step step, Handler (*handlerOf)(Edge), int from, int target, const Edges& edges) {
        step.run = handlerOf(edges.between(from, target));
        if (const int header = edges.loopLeftBy(from, target); header >= 0 && header <= from)
            step.leftLoop = m_starts[header];
        m_jumps.emplace_back(int(m_program.ops.size()), target);
        append(std::move(step));
    }

    void appendBranches(Step step, int from, std::vector<int> targets, const Edges& edges) {
        const bool isConditional = targets.size() == 2;
        if (isConditional) {
            if (targets[0] == from + 1 || targets[1] <= from) {
                std::swap(targets[0], targets[1]);
                step.immediate = ~step.immediate;
            }
            appendJump(step, branchHandler, from, targets[0], edges);
        }
        // Even a jump to the next operation is needed where lanes meet: it lets those that wait there join.
        step.inputs.clear();
        if (targets.back() != from + 1 || (!isConditional && edges.isMeetingPoint(from + 1)) ||
            edges.between(from, from + 1) == Edge::PastBarrier)
            appendJump(step, jumpHandler, from, targets.back(), edges);
    }

    Program& m_program;
    Slots m_slots;
    std::vector<int> m_starts; ///< The first operation of each block so far.
    std::vector<std::pair<int, int>> m_jumps;
    std::vector<Step*> m_tables;
    std::map<Site, uint32_t> m_sites;
};
} // namespace

Program emit(Code code) {
    const std::vector<Register> unset = unsetAccumulators(code, code.functions.back());
    Emitter emitter(code);
    for (FunctionCode& function : code.functions)
        emitter.emitFunction(function);
    for (const Register which : unset)
        code.program.unsetSlots.push_back(emitter.slotOf(which));
    return std::move(code.program);
}
} // namespace wb::sim
