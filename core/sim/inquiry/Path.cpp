// Follows one thread. Only the core that runs its block gets past the first test of each hook.
#include "core/sim/exec/Block.h"
#include "core/sim/inquiry/Observer.h"

#include <set>

namespace wb::sim {
namespace {
class PathObserver final : public Observer {
public:
    explicit PathObserver(const Subject& subject)
        : m_subject(subject), m_thread(subject.inquiry.thread), m_lane(m_thread.thread % warpSize) {}

    bool followsStepsOf(const Warp& warp) const override {
        return warp.block->index == m_thread.block && warp.index == m_thread.thread / warpSize;
    }
    bool watches(const Allocation& allocation) const override {
        return allocation.label->space != ptx::Space::Local && allocation.label->space != ptx::Space::Parameter;
    }

    void onStep(const Op& op, const Warp& warp) override {
        const Step& step = *op.step;
        if ((warp.active & laneBit(m_lane)) == 0)
            return;
        // The compiler interleaves neighbouring lines. So a line is listed once, until the code jumps back.
        if (std::exchange(m_op, &op) >= &op)
            m_listed.clear();
        if (step.ptxLine == 0 || !step.hasOwnLine || m_answer.omittedEvents > 0)
            return;
        m_line = m_subject.lineOf(step.position);
        if (m_line.line > 0 && !m_listed.contains(m_line))
            add({.location = m_line, .thread = m_thread});
    }

    void onAccess(const Access& access, const Warp& warp) override {
        if (warp.block->index != m_thread.block || !watches(access.allocation))
            return;
        m_scalars[&access.allocation] = access.op.step->scalar;
        if (followsStepsOf(warp) && (access.lanes & laneBit(m_lane)) != 0)
            add(m_subject.eventOf(access, warp, m_lane));
    }

    void onBarrier(const Block& block, uint32_t warps) override {
        const uint32_t warp = m_thread.thread / warpSize;
        if (block.index != m_thread.block || (warps & laneBit(warp)) == 0 ||
            (block.warps[warp].live & laneBit(m_lane)) == 0)
            return;
        Event barrier{.kind = Event::Kind::Barrier, .location = m_line, .thread = m_thread};
        for (const Allocation& array : block.shared) {
            m_snapshotBytes += array.bytes;
            if (array.bytes > 0 && m_snapshotBytes <= limits::barrierSnapshotBytes)
                barrier.sharedArrays.push_back(snapshotOf(array));
        }
        add(std::move(barrier));
    }

    Answer answer() override { return std::move(m_answer); }

private:
    SharedSnapshot snapshotOf(const Allocation& array) {
        SharedSnapshot snapshot{array.label->name,
                                m_scalars.try_emplace(&array, Scalar::U8).first->second,
                                {reinterpret_cast<const char*>(array.data), array.bytes},
                                std::string(array.bytes, 1)};
        for (uint64_t byte = 0; array.written && byte < array.bytes; ++byte)
            snapshot.written[byte] = char(array.written->anyIn(byte, 1));
        return snapshot;
    }

    // An event tells its line too, so it takes the place of one that only did that.
    void add(Event event) {
        std::vector<Event>& events = m_answer.events;
        m_listed.insert(event.location);
        if (m_answer.omittedEvents == 0 && !events.empty() && events.back().kind == Event::Kind::Line &&
            events.back().location == event.location)
            events.pop_back();
        if (events.size() < limits::pathSteps)
            events.push_back(std::move(event));
        else
            ++m_answer.omittedEvents;
    }

    const Subject m_subject;
    const ThreadId m_thread;
    const uint32_t m_lane;
    const Op* m_op = nullptr;
    std::set<Location> m_listed;
    Location m_line;
    std::map<const Allocation*, Scalar> m_scalars;
    uint64_t m_snapshotBytes = 0;
    Answer m_answer;
};
} // namespace

std::unique_ptr<Observer> observePath(const Subject& subject) {
    return std::make_unique<PathObserver>(subject);
}
} // namespace wb::sim
