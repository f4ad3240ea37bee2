#pragma once
#include "core/sim/memory/Access.h"

#include <atomic>
#include <thread>

namespace wb::sim {
/// Makes a warp's access to global memory, together with its race check, one step for the other cores.
class StripeLocks {
public:
    class Guard {
    public:
        Guard(StripeLocks& locks, const Access& access) : m_locks(locks) {
            const Allocation& allocation = access.allocation;
            if (!allocation.spansBlocks || (!allocation.shadow && !isStrong(access.kind)))
                return;
            const auto stripeOf = [](uint32_t offset) {
                return uint64_t(1) << ((offset >> stripeShift) % stripeCount);
            };
            if (access.isDense)
                m_held = stripeOf(access.denseOffset()) | stripeOf(access.denseOffset() + access.denseBytes() - 1);
            else
                for (const uint32_t lane : Lanes{access.lanes})
                    m_held |= stripeOf(access.offsets[lane]);
            m_held = std::rotl(m_held, int((allocation.address >> address::regionShift) * 23 % stripeCount));
            for (uint64_t rest = m_held; rest != 0; rest &= rest - 1) // in ascending order, so there is no deadlock
                m_locks.m_stripes[size_t(std::countr_zero(rest))].lock();
        }
        Guard(const Guard&) = delete;
        Guard& operator=(const Guard&) = delete;
        ~Guard() {
            for (uint64_t rest = m_held; rest != 0; rest &= rest - 1)
                m_locks.m_stripes[size_t(std::countr_zero(rest))].taken.store(false, std::memory_order_release);
        }

    private:
        StripeLocks& m_locks;
        uint64_t m_held = 0;
    };

private:
    static constexpr uint32_t stripeShift = 14;
    static constexpr uint32_t stripeCount = 64;

    struct alignas(64) Stripe {
        std::atomic<bool> taken = false;

        void lock() {
            while (taken.exchange(true, std::memory_order_acquire))
                for (int spins = 0; taken.load(std::memory_order_relaxed); ++spins)
                    if (spins > 4096)
                        std::this_thread::yield();
        }
    };
    std::array<Stripe, stripeCount> m_stripes;
};
} // namespace wb::sim
