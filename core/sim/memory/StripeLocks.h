#pragma once
#include "core/sim/memory/Access.h"

#include <atomic>
#include <thread>

namespace wb::sim {
/// Makes a warp's access to global memory, together with its race check, one step for the other cores.
class StripeLocks {
public:
    static constexpr uint32_t stripeBytes = 1 << 14;

    class alignas(64) Stripe {
    public:
        // NOLINTNEXTLINE(readability-identifier-naming): the name that std::unique_lock calls
        bool try_lock() { return !m_taken.exchange(true, std::memory_order_acquire); }
        void unlock() { m_taken.store(false, std::memory_order_release); }
        void lock() {
            while (!try_lock())
                for (int spins = 0; m_taken.load(std::memory_order_relaxed); ++spins)
                    if (spins > 4096)
                        std::this_thread::yield();
        }

    private:
        std::atomic<bool> m_taken = false;
    };

    class Guard {
    public:
        Guard(StripeLocks& locks, const Access& access) : m_locks(locks) {
            const Allocation& allocation = access.allocation;
            if (!allocation.spansBlocks || (!allocation.shadow && !isStrong(access.kind)))
                return;
            const auto bitAt = [&](uint32_t offset) { return uint64_t(1) << indexOf(allocation, offset); };
            if (access.isDense)
                m_held = bitAt(access.denseOffset()) | bitAt(access.denseOffset() + access.denseBytes() - 1);
            else
                for (const uint32_t lane : Lanes{access.lanes})
                    m_held |= bitAt(access.offsets[lane]);
            for (uint64_t rest = m_held; rest != 0; rest &= rest - 1) // in ascending order, so there is no deadlock
                m_locks.m_stripes[size_t(std::countr_zero(rest))].lock();
        }
        Guard(const Guard&) = delete;
        Guard& operator=(const Guard&) = delete;
        ~Guard() {
            for (uint64_t rest = m_held; rest != 0; rest &= rest - 1)
                m_locks.m_stripes[size_t(std::countr_zero(rest))].unlock();
        }

    private:
        StripeLocks& m_locks;
        uint64_t m_held = 0;
    };

    Stripe& at(const Allocation& allocation, uint32_t offset) { return m_stripes[indexOf(allocation, offset)]; }

private:
    static constexpr uint32_t stripeCount = 64;

    // Buffers are often used at the same offsets, so each starts at another stripe.
    static size_t indexOf(const Allocation& allocation, uint32_t offset) {
        return (offset / stripeBytes + (allocation.address >> address::regionShift) * 23) % stripeCount;
    }

    std::array<Stripe, stripeCount> m_stripes;
};
} // namespace wb::sim
