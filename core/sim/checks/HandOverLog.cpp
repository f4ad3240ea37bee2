#include "core/sim/checks/HandOverLog.h"

#include "core/sim/memory/Allocation.h"

#include <mutex>
#include <shared_mutex>

namespace wb::sim {
namespace {
uint64_t wordAt(uint64_t address) {
    return address / 4;
}

/// The earliest fences that follow one access.
class Fenced {
public:
    void add(const HandOverLog::Event& fence) {
        m_lanes[fence.warp] |= fence.lanes;
        m_warpClocks[fence.warp] = m_warpClocks[fence.warp] != 0 ? m_warpClocks[fence.warp] : fence.laneClock;
        m_blockClock = m_blockClock != 0 ? m_blockClock : fence.laneClock;
    }

    bool precede(const HandOverLog::Event& signal) const {
        return (m_lanes[signal.warp] & signal.lanes) != 0 ||
               (m_warpClocks[signal.warp] != 0 && m_warpClocks[signal.warp] < signal.warpClock) ||
               (m_blockClock != 0 && m_blockClock < signal.blockClock);
    }

private:
    LaneArray<LaneMask> m_lanes{};
    LaneArray<uint64_t> m_warpClocks{};
    uint64_t m_blockClock = 0;
};
} // namespace

uint32_t HandOverLog::add(uint64_t block, Event event) {
    const std::unique_lock lock(m_mutex);
    event.time = ++m_now;
    return m_events[block].emplace_back(event).time;
}

bool HandOverLog::covers(ThreadId thread, uint64_t clock, const Receipts& receipts, uint64_t readerBlock) const {
    const std::shared_lock lock(m_mutex);
    const auto events = m_events.find(thread.block);
    if (events == m_events.end())
        return false;
    const bool isSameBlock = thread.block == readerBlock;
    Fenced fences;
    for (auto event = std::ranges::upper_bound(events->second, clock, {}, &Event::laneClock);
         event != events->second.end(); ++event) {
        if (event->channels != 0) {
            if (fences.precede(*event) &&
                receipts.hasAny(isSameBlock ? event->channels : event->channels & ~sharedChannels, event->time))
                return true;
            continue;
        }
        const bool byWarp = event->warp == thread.thread / warpSize &&
                            (clock < event->warpClock || (event->lanes & laneBit(thread.thread % warpSize)) != 0);
        if ((byWarp || clock < event->blockClock) && (isSameBlock || !event->withinBlock))
            fences.add(*event);
    }
    return false;
}

Channels HandOverLog::find(uint64_t address) const {
    const uint64_t word = wordAt(address);
    if (address::isShared(address))
        return Channels(1) << (firstSharedChannel +
                               (word + (address >> address::sharedShift) * 5) % (channelCount - firstSharedChannel));
    const uint32_t opened = m_opened;
    for (uint32_t channel = 0; channel < std::min(opened, ownChannels); ++channel)
        if (m_words[channel] == word)
            return Channels(1) << channel;
    return opened > ownChannels ? Channels(1) << ownChannels : 0;
}

Channels HandOverLog::open(uint64_t address) {
    if (const Channels known = find(address))
        return known;
    const std::unique_lock lock(m_mutex);
    if (find(address) == 0) {
        if (m_opened < ownChannels)
            m_words[m_opened] = wordAt(address);
        ++m_opened;
    }
    return find(address);
}

void HandOverLog::send(Channels channels, Receipts receipts) {
    if (receipts.hasAny(sharedChannels))
        receipts.set(sharedChannels, 0);
    const std::unique_lock lock(m_mutex);
    for (const uint32_t channel : Lanes{channels})
        m_sent[channel].add(receipts);
}

Receipts HandOverLog::receive(Channels channels) const {
    if ((m_lookedAt & channels) != channels)
        m_lookedAt |= channels;
    Receipts receipts;
    const std::shared_lock lock(m_mutex);
    for (const uint32_t channel : Lanes{channels})
        receipts.add(m_sent[channel]);
    return receipts;
}
} // namespace wb::sim
