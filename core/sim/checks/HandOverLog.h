#pragma once
#include "core/device/Inquiry.h"
#include "core/sim/checks/Receipts.h"

#include <oneapi/tbb/spin_rw_mutex.h>

#include <atomic>
#include <unordered_map>

namespace wb::sim {
/// The fences and signals of a launch. An access is handed over by a fence, then a signal, which is an atomic or a
/// volatile store, and then another thread's look at the word of that signal.
class HandOverLog {
public:
    /// A fence, or a signal if it has channels.
    struct Event {
        uint32_t warp = 0;
        LaneMask lanes = 0;
        uint64_t laneClock = 0;  ///< It follows what those lanes did before this,
        uint64_t warpClock = 0;  ///< what their whole warp did,
        uint64_t blockClock = 0; ///< and their whole block.
        bool withinBlock = false;
        Channels channels = 0;
        uint32_t time = 0;
    };

    /// Returns the event's time.
    uint32_t add(uint64_t block, Event event);
    /// Whether a reader with `receipts` has been handed what `thread` did at `clock`.
    bool covers(ThreadId thread, uint64_t clock, const Receipts& receipts, uint64_t readerBlock) const;

    /// The channel of an address, or none if nothing has been sent there.
    Channels find(uint64_t address) const;
    Channels open(uint64_t address);
    /// Both are for the channels in global memory.
    void send(Channels channels, Receipts receipts);
    Receipts receive(Channels channels) const;
    bool wasLookedAt(Channels channels) const { return (m_lookedAt & channels) != 0; }
    bool hasChannels() const { return m_opened > 0; }

private:
    /// The first words get a channel each. Later ones share the last, which can hide a race but never invents one.
    static constexpr uint32_t ownChannels = firstSharedChannel - 1;

    mutable tbb::spin_rw_mutex m_mutex;
    std::unordered_map<uint64_t, std::vector<Event>> m_events;
    uint32_t m_now = 0;
    std::array<uint64_t, ownChannels> m_words{};
    std::atomic<uint32_t> m_opened = 0; ///< One more than `ownChannels` once they are shared.
    std::array<Receipts, firstSharedChannel> m_sent;
    mutable std::atomic<Channels> m_lookedAt = 0;
};
} // namespace wb::sim
