#include "core/sim/exec/Block.h"

namespace wb::sim {
void Warp::makeReady(Group group) {
    auto place = ready.end();
    while (place != ready.begin() && (place - 1)->at < group.at)
        --place;
    if (place != ready.begin() && (place - 1)->at == group.at)
        (place - 1)->lanes |= group.lanes;
    else
        ready.insert(place, group);
    nextReady = ready.back().at;
}

const Op* Warp::takeReady() {
    if (ready.empty())
        return nullptr;
    const Group group = ready.back();
    ready.pop_back();
    nextReady = ready.empty() ? endOfCode : ready.back().at;
    active = group.lanes;
    return group.at;
}

const Op* Warp::switchGroup(const Op* target) {
    if (target == nextReady)
        ready.back().lanes |= active;
    else
        makeReady({target, active});
    return takeReady();
}

const Op* Warp::exit() {
    live &= ~active;
    return nullptr;
}

Allocation& Warp::local(size_t variable, size_t depth) {
    auto& frames = locals[variable];
    while (frames.size() <= depth) {
        const MemoryLabel& label = block->grid.program.locals[variable];
        auto frame = std::make_unique<Allocation>();
        frame->label = &label;
        frame->address = address::ofLocal(variable, frames.size());
        frame->bytes = label.bytes;
        frame->laneStride = uint32_t(label.bytes / 16 + 1) * 16;
        frame->storage = ZeroedArray<std::byte>(size_t(frame->laneStride) * warpSize);
        frame->data = frame->storage.data();
        frame->isWatched =
            label.space == ptx::Space::Local && block->grid.options.checks && !block->grid.options.isTrial();
        if (frame->isWatched)
            frame->written =
                std::make_unique<WrittenMap>(frame->storage.size(), block->grid.usageOf(*frame).narrowestBytes);
        frames.push_back(std::move(frame));
    }
    return *frames[depth];
}

Allocation* Warp::find(uint64_t address) {
    if (address >> 32 == 0) {
        const uint64_t array = (address >> address::sharedShift) - 1;
        return array < block->shared.size() ? &block->shared[array] : nullptr;
    }
    if (!address::isLocal(address))
        return block->grid.memory.find(address);
    const uint64_t variable = (address >> address::regionShift) - address::firstLocalRegion;
    return variable < locals.size() ? &local(variable, (address >> address::frameShift) % limits::callDepth) : nullptr;
}

void Warp::report(const Fault& fault, LaneMask culprits) const {
    if (block->faults.empty())
        block->grid.onFault();
    block->faults.add(fault, block->index, index, culprits);
}
} // namespace wb::sim
