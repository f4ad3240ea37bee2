// Who wrote a buffer: each write to one element, or one number for every element.
#include "core/sim/exec/Block.h"
#include "core/sim/inquiry/Observer.h"

namespace wb::sim {
namespace {
class BufferObserver : public Observer {
public:
    explicit BufferObserver(const Subject& subject) : subject(subject), elementBytes(subject.elementBytes) {}
    bool watches(const Allocation& allocation) const final { return &allocation == subject.buffer; }

    void onAccess(const Access& access, const Warp& warp) final {
        for (const uint32_t lane : Lanes{watches(access.allocation) && writes(access.kind) ? access.lanes : 0})
            for (uint64_t element = access.offsets[lane] / elementBytes;
                 element * elementBytes < uint64_t(access.offsets[lane]) + access.bytes; ++element)
                onWrite(element, access, warp, lane);
    }

protected:
    virtual void onWrite(uint64_t element, const Access& access, const Warp& warp, uint32_t lane) = 0;
    const Subject subject;
    const uint32_t elementBytes;
};

class ElementObserver final : public BufferObserver {
public:
    using BufferObserver::BufferObserver;
    Answer answer() override { return std::move(m_answer); }

private:
    void onWrite(uint64_t element, const Access& access, const Warp& warp, uint32_t lane) override {
        if (element != subject.inquiry.element)
            return;
        Event event = subject.eventOf(access, warp, lane);
        const uint64_t begin = std::max(event.offset, element * elementBytes);
        event.bytes = event.bytes.substr(begin - event.offset, (element + 1) * elementBytes - begin);
        event.offset = begin;
        const std::scoped_lock lock(m_mutex);
        if (m_answer.events.size() == limits::listedWrites) { // the last one matters most
            m_answer.events.pop_back();
            ++m_answer.omittedEvents;
        }
        m_answer.events.push_back(std::move(event));
    }

    std::mutex m_mutex;
    Answer m_answer;
};

class MapObserver final : public BufferObserver {
public:
    MapObserver(const Subject& subject, Buffer map) : BufferObserver(subject), m_map(std::move(map)) {}
    Answer answer() override { return {.map = m_map}; }

private:
    void onWrite(uint64_t element, const Access& /*access*/, const Warp& warp, uint32_t /*lane*/) override {
        const std::atomic_ref number(reinterpret_cast<uint32_t*>(m_map.bytes.data())[element]);
        if (subject.inquiry.kind == Inquiry::Kind::WriteCounts) {
            number.fetch_add(1, std::memory_order_relaxed);
            return;
        }
        number.store(subject.inquiry.kind == Inquiry::Kind::LastWarp ? warp.index : uint32_t(warp.block->index),
                     std::memory_order_relaxed);
        std::atomic_ref(m_map.written.data()[element]).store(std::byte(1), std::memory_order_relaxed);
    }

    const Buffer m_map;
};
} // namespace

std::unique_ptr<Observer> observeWrites(const Subject& subject) {
    return std::make_unique<ElementObserver>(subject);
}

Result<std::unique_ptr<Observer>> observeWriters(const Subject& subject) {
    WB_TRY(map, Buffer::create(subject.inquiry.buffer, ElementType::of(Scalar::U32),
                               {subject.buffer->bytes / subject.elementBytes}));
    if (subject.inquiry.kind != Inquiry::Kind::WriteCounts) {
        WB_TRY(written, SharedBytes::create(map.count()));
        map.written = written;
    }
    return std::make_unique<MapObserver>(subject, map);
}
} // namespace wb::sim
