#include "core/sim/inquiry/Observer.h"

#include "core/ptx/SourceMap.h"
#include "core/sim/exec/Block.h"

namespace wb::sim {
namespace {
// The lanes of an atomic take turns, so what one left behind is what the next on that address was given.
const std::byte* bytesAfter(const Access& access, const Warp& warp, uint32_t lane) {
    if (access.payload)
        return access.stored(lane);
    for (const uint32_t next : Lanes{access.op.step->combine ? access.lanes & (allLanes << lane << 1) : 0})
        if (access.offsets[next] == access.offsets[lane])
            return warp.registers + access.op.slots[0] + size_t(next) * std::max(access.bytes, 4U);
    return access.memory(lane);
}
} // namespace

Location Subject::lineOf(int position) const {
    const std::vector<Location> places = ptx::userLocations(module, position, userFiles);
    return places.empty() ? Location() : Location{places[0].file, places[0].line, 0};
}

Event Subject::eventOf(const Access& access, const Warp& warp, uint32_t lane) const {
    return {access.kind == AccessKind::Atomic ? Event::Kind::Atomic
            : writes(access.kind)             ? Event::Kind::Write
                                              : Event::Kind::Read,
            lineOf(access.op.step->position),
            {warp.block->index, warp.index * warpSize + lane},
            access.allocation.label->name,
            access.allocation.label->space == ptx::Space::Shared,
            access.offsets[lane],
            access.op.step->scalar,
            {reinterpret_cast<const char*>(bytesAfter(access, warp, lane)), access.bytes}};
}

Result<std::unique_ptr<Observer>> observerFor(const Subject& subject) {
    switch (subject.inquiry.kind) {
    case Inquiry::Kind::None: return nullptr;
    case Inquiry::Kind::Costs: return observeCosts(subject);
    case Inquiry::Kind::Traffic: return observeTraffic(subject);
    case Inquiry::Kind::NonFinite: return observeNonFinite(subject);
    case Inquiry::Kind::Path: return observePath(subject);
    default: break;
    }
    if (!subject.buffer)
        return badInput("The launch has no buffer {}.", subject.inquiry.buffer);
    return subject.inquiry.kind == Inquiry::Kind::Writes ? observeWrites(subject) : observeWriters(subject);
}
} // namespace wb::sim
