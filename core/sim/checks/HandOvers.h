#pragma once
#include "core/sim/checks/HandOverLog.h"
#include "core/sim/memory/Access.h"

namespace wb::sim {
/// One block's part in hand-overs: what its threads have received, and what they have yet to send.
class HandOvers {
public:
    using Event = HandOverLog::Event;

    explicit HandOvers(HandOverLog& log) : m_log(log) {}

    void beginBlock(uint64_t block);
    void onBlockBarrier();
    void onPartialBarrier(uint32_t waitingWarps);
    void onWarpMeeting(uint32_t warp, LaneMask lanes);
    void onFence(Event fence);
    /// Whether a signal from this block could carry anything.
    bool canSend() const { return m_hadFence || !m_ofAny.empty(); }
    void onSignal(const Access& access, Event signal);
    void onLook(const Access& access, uint32_t warp);

    /// Whether `thread` has been handed what `other` did at `clock`.
    bool covers(uint32_t thread, ThreadId other, uint64_t clock) const;
    bool hasReceivedAt(uint32_t thread, uint64_t address) const;

private:
    /// The signals that a warp has logged since it last had news. To repeat them would add nothing.
    struct Sent {
        LaneMask lanes = 0;
        Channels channels = 0;
    };

    Receipts receiptsOf(uint32_t warp, LaneMask lanes) const;
    void give(uint32_t warp, LaneMask lanes, const Receipts& receipts);

    HandOverLog& m_log;
    uint64_t m_block = 0;
    std::vector<Receipts> m_ofThread; ///< Beyond `m_ofAll`. It ends with the last warp that has received something.
    Receipts m_ofAny;
    Receipts m_ofAll;
    std::array<Receipts, channelCount - firstSharedChannel> m_inSharedMemory;
    LaneArray<Sent> m_sent{};
    uint32_t m_fencedSinceBarrier = 0; ///< These two have a bit for each warp.
    uint32_t m_fencedSinceMeeting = 0;
    bool m_hadFence = false;
    bool m_hadBlockFence = false;
    bool m_hadSharedSignal = false;
};
} // namespace wb::sim
