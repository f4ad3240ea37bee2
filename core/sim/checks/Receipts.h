#pragma once
#include "core/sim/exec/Lanes.h"

#include <algorithm>
#include <memory>

namespace wb::sim {
/// A channel stands for the words of memory through which threads signal to each other. This has a bit for each.
using Channels = uint32_t;
constexpr uint32_t channelCount = 32;
constexpr uint32_t firstSharedChannel = 24; ///< From here on they lie in shared memory, so each block has its own.
constexpr Channels sharedChannels = ~Channels(0) << firstSharedChannel;

/// For each channel, the time up to which its signals have arrived. Copies are cheap, as most threads hold the same.
class Receipts {
public:
    bool empty() const { return !m_times; }
    bool operator==(const Receipts&) const = default;

    void add(const Receipts& other) {
        if (other.empty() || other == *this)
            return;
        if (empty())
            return void(*this = other);
        Times joined;
        for (uint32_t channel = 0; channel < channelCount; ++channel)
            joined[channel] = std::max((*m_times)[channel], (*other.m_times)[channel]);
        if (joined != *m_times)
            m_times = joined == *other.m_times ? other.m_times : std::make_shared<const Times>(joined);
    }

    void set(Channels channels, uint32_t time) {
        Times times = m_times ? *m_times : Times();
        for (const uint32_t channel : Lanes{channels})
            times[channel] = time;
        m_times = std::make_shared<const Times>(times);
    }

    bool hasAny(Channels channels, uint32_t since = 1) const {
        for (const uint32_t channel : Lanes{m_times ? channels : 0})
            if ((*m_times)[channel] >= since)
                return true;
        return false;
    }

private:
    using Times = std::array<uint32_t, channelCount>;
    std::shared_ptr<const Times> m_times;
};
} // namespace wb::sim
