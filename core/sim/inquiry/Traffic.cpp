// Which sectors of its buffers a launch reads and writes. That much must move, however good the caches are.
#include "core/sim/inquiry/AccessCosts.h"
#include "core/sim/inquiry/Observer.h"

#include <oneapi/tbb/task_arena.h>

namespace wb::sim {
namespace {
/// One direction of one buffer.
class TouchedSectors {
public:
    explicit TouchedSectors(uint64_t bytes)
        : m_bytes(bytes), m_flags(bytes / sectorBytes + 1), m_tallies(size_t(tbb::this_task_arena::max_concurrency())) {
        m_flags.useSmallPages();
    }

    void add(const Access& access) {
        Tally& tally = m_tallies[size_t(tbb::this_task_arena::current_thread_index())];
        for (const uint32_t lane : Lanes{access.lanes}) {
            const uint64_t sector = access.offsets[lane] / sectorBytes;
            const std::atomic_ref flag(m_flags[sector]);
            if (flag.load(std::memory_order_relaxed) == 0 && flag.exchange(1, std::memory_order_relaxed) == 0)
                tally.add({1, sector, sector + 1});
        }
    }

    Traffic total() const {
        Tally all;
        for (const Tally& tally : m_tallies)
            all.add(tally);
        return {all.sectors * sectorBytes,
                all.sectors > 0 ? std::min(all.end * sectorBytes, m_bytes) - all.begin * sectorBytes : 0};
    }

private:
    struct alignas(64) Tally {
        uint64_t sectors = 0;
        uint64_t begin = UINT64_MAX;
        uint64_t end = 0;

        void add(const Tally& other) {
            *this = {sectors + other.sectors, std::min(begin, other.begin), std::max(end, other.end)};
        }
    };

    uint64_t m_bytes;
    ZeroedArray<uint8_t> m_flags;
    std::vector<Tally> m_tallies; ///< By core.
};

class TrafficObserver final : public Observer {
public:
    explicit TrafficObserver(const Subject& subject) {
        for (const Allocation* buffer : subject.buffers)
            if (buffer->label->space == ptx::Space::Global)
                m_uses.emplace(buffer, Use{TouchedSectors(buffer->bytes), TouchedSectors(buffer->bytes)});
    }

    bool watches(const Allocation& allocation) const override { return m_uses.contains(&allocation); }

    void onAccess(const Access& access, const Warp& /*warp*/) override {
        const auto use = m_uses.find(&access.allocation);
        if (use == m_uses.end())
            return;
        if (writes(access.kind))
            use->second.written.add(access);
        if (!writes(access.kind) || access.kind == AccessKind::Atomic)
            use->second.read.add(access);
    }

    Answer answer() override {
        Answer answer;
        for (const auto& [buffer, use] : m_uses)
            answer.traffic.insert(answer.traffic.end(), {use.read.total(), use.written.total()});
        return answer;
    }

private:
    struct Use {
        TouchedSectors read;
        TouchedSectors written;
    };
    std::map<const Allocation*, Use> m_uses;
};
} // namespace

std::unique_ptr<Observer> observeTraffic(const Subject& subject) {
    return std::make_unique<TrafficObserver>(subject);
}
} // namespace wb::sim
