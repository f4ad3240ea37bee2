#include "core/sim/checks/HandOvers.h"

namespace wb::sim {
namespace {
template <typename ChannelAt>
Channels channelsOf(const Access& access, uint32_t lane, ChannelAt channelAt) {
    Channels channels = 0;
    for (uint32_t byte = 0; byte < access.bytes; byte += 4)
        channels |= channelAt(access.allocation.address + access.offsets[lane] + byte);
    return channels;
}
} // namespace

void HandOvers::beginBlock(uint64_t block) {
    m_block = block;
    if (!canSend())
        return;
    m_ofThread.clear();
    m_ofAny = m_ofAll = {};
    m_inSharedMemory = {};
    m_sent = {};
    m_fencedSinceBarrier = m_fencedSinceMeeting = 0;
    m_hadFence = m_hadBlockFence = m_hadSharedSignal = false;
}

void HandOvers::onBlockBarrier() {
    if (std::exchange(m_fencedSinceBarrier, 0) != 0)
        m_sent = {};
    m_ofAll = m_ofAny;
    m_ofThread.clear();
}

void HandOvers::onPartialBarrier(uint32_t waitingWarps) {
    for (const uint32_t warp : Lanes{waitingWarps}) {
        give(warp, allLanes, m_ofAny);
        if (m_fencedSinceBarrier != 0)
            m_sent[warp] = {};
    }
}

void HandOvers::onWarpMeeting(uint32_t warp, LaneMask lanes) {
    if ((m_fencedSinceMeeting & laneBit(warp)) != 0)
        m_sent[warp] = {};
    if (lanes == allLanes)
        m_fencedSinceMeeting &= ~laneBit(warp);
    if (!m_ofThread.empty())
        give(warp, lanes, receiptsOf(warp, lanes));
}

void HandOvers::onFence(Event fence) {
    // Fences are cumulative: what was handed over within the block, this one passes on to the grid.
    if (!fence.withinBlock && m_hadBlockFence && !m_ofAny.empty())
        fence.blockClock = fence.laneClock;
    m_log.add(m_block, fence);
    m_hadFence = true;
    m_hadBlockFence |= fence.withinBlock;
    m_fencedSinceBarrier |= laneBit(fence.warp);
    m_fencedSinceMeeting |= laneBit(fence.warp);
    m_sent[fence.warp] = {};
}

void HandOvers::onSignal(const Access& access, Event signal) {
    for (const uint32_t lane : Lanes{access.lanes})
        signal.channels |= channelsOf(access, lane, [&](uint64_t address) { return m_log.open(address); });
    const Channels channels = signal.channels;
    Receipts receipts = receiptsOf(signal.warp, signal.lanes);
    // Other blocks cannot see the signals in shared memory, so this one vouches for the fences behind them.
    const bool relays = m_hadSharedSignal && access.allocation.spansBlocks && receipts.hasAny(sharedChannels);
    if (relays)
        signal.blockClock = signal.laneClock + 1;
    if (Sent& sent = m_sent[signal.warp];
        m_hadFence && (relays || (signal.lanes & ~sent.lanes) != 0 || (channels & ~sent.channels) != 0)) {
        signal.lanes = sent.lanes |= signal.lanes;
        signal.channels = sent.channels |= channels;
        receipts.set(signal.channels, m_log.add(m_block, signal));
    }
    if (const Channels global = signal.channels & ~sharedChannels; global != 0 && !receipts.empty())
        m_log.send(global, receipts);
    for (const uint32_t channel : Lanes{signal.channels >> firstSharedChannel})
        m_inSharedMemory[channel].add(receipts);
    m_hadSharedSignal |= !access.allocation.spansBlocks;
}

void HandOvers::onLook(const Access& access, uint32_t warp) {
    if (access.allocation.spansBlocks ? !m_log.hasChannels() : !m_hadSharedSignal)
        return;
    LaneArray<Channels> channels;
    for (const uint32_t lane : Lanes{access.lanes})
        channels[lane] = channelsOf(access, lane, [&](uint64_t address) { return m_log.find(address); });
    for (LaneMask rest = access.lanes; rest != 0;) {
        const Channels wanted = channels[firstLane(rest)];
        const LaneMask lanes = lanesWhere(rest, [&](uint32_t lane) { return channels[lane] == wanted; });
        rest &= ~lanes;
        Receipts receipts = wanted != 0 && access.allocation.spansBlocks ? m_log.receive(wanted) : Receipts();
        for (const uint32_t channel : Lanes{wanted >> firstSharedChannel})
            receipts.add(m_inSharedMemory[channel]);
        m_ofAny.add(receipts);
        give(warp, lanes, receipts);
    }
}

bool HandOvers::covers(uint32_t thread, ThreadId other, uint64_t clock) const {
    const auto coveredBy = [&](const Receipts& receipts) {
        return !receipts.empty() && m_log.covers(other, clock, receipts, m_block);
    };
    return (thread < m_ofThread.size() && coveredBy(m_ofThread[thread])) || coveredBy(m_ofAll);
}

bool HandOvers::hasReceivedAt(uint32_t thread, uint64_t address) const {
    if (m_ofAny.empty())
        return false;
    // A volatile store that nobody looks at is data, not a signal.
    const Channels channel = m_log.find(address);
    return ((channel & sharedChannels) != 0 || m_log.wasLookedAt(channel)) &&
           receiptsOf(thread / warpSize, laneBit(thread % warpSize)).hasAny(channel);
}

Receipts HandOvers::receiptsOf(uint32_t warp, LaneMask lanes) const {
    Receipts receipts = m_ofAll;
    const Receipts* previous = &m_ofAll;
    for (const uint32_t lane : Lanes{size_t(warp) * warpSize < m_ofThread.size() ? lanes : 0})
        if (const Receipts& own = m_ofThread[warp * warpSize + lane]; own != *std::exchange(previous, &own))
            receipts.add(own);
    return receipts;
}

void HandOvers::give(uint32_t warp, LaneMask lanes, const Receipts& receipts) {
    if (receipts.empty() || receipts == m_ofAll)
        return;
    m_ofThread.resize(std::max<size_t>(m_ofThread.size(), size_t(warp + 1) * warpSize));
    Receipts before;
    Receipts after = receipts;
    for (const uint32_t lane : Lanes{lanes}) {
        Receipts& own = m_ofThread[warp * warpSize + lane];
        if (own != before) { // neighbours mostly hold the same, so the last result serves again
            after = before = own;
            after.add(receipts);
        }
        own = after;
    }
}
} // namespace wb::sim
