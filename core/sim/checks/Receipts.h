#pragma once
#include "core/sim/exec/Lanes.h"

#include <algorithm>
#include <memory>

namespace wb::sim {
/// A channel stands for the words of memory through which threads signal to each other. This has a bit for each.
using Channels = uint64_t;
constexpr uint32_t channelCount = 64;
constexpr uint32_t firstSharedChannel = 48; ///< From here on they lie in shared memory, so each block has its own.
constexpr Channels sharedChannels = ~Channels(0) << firstSharedChannel;

/// For each channel, the time up to which its signals have arrived. Copies are cheap, as most threads hold the same.
class Receipts {
public:
    bool empty() const { return !m_times; }
    uint64_t operator[](uint32_t channel) const { return m_times ? (*m_times)[channel] : 0; }
    bool operator==(const Receipts&) const = default;

    void add(const Receipts& other) {
        if (other.empty() || other == *this)
            return;
        if (empty())
            return void(*this = other);
        Times joined;
        std::ranges::transform(*m_times, *other.m_times, joined.begin(), std::ranges::max);
        if (joined != *m_times)
            m_times = joined == *other.m_times ? other.m_times : std::make_shared<const Times>(joined);
    }

    void set(Channels channels, uint64_t time) {
        Times times = m_times ? *m_times : Times();
        for (; channels != 0; channels &= channels - 1)
            times[size_t(std::countr_zero(channels))] = time;
        m_times = std::make_shared<const Times>(times);
    }

    bool hasAny(Channels channels, uint64_t since = 1) const {
        for (; channels != 0; channels &= channels - 1)
            if ((*this)[uint32_t(std::countr_zero(channels))] >= since)
                return true;
        return false;
    }

private:
    using Times = std::array<uint64_t, channelCount>;
    std::shared_ptr<const Times> m_times;
};
} // namespace wb::sim
