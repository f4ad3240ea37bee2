#include "core/sim/ops/AsyncCopies.h"

#include "core/sim/ops/Transfer.h"

namespace wb::sim {
const Op* runFetchCopy(const Op& op, Warp& warp) {
    PendingCopy& copy = warp.copies.emplace_back();
    auto* packed = reinterpret_cast<std::byte*>(copy.bytes.data());
    Addresses sources = addressesIn(warp, op.slots[0], op.immediate);
    LaneMask whole = 0;
    for (const uint32_t lane : Lanes{warp.active}) {
        const uint32_t wanted = warp.lanes<uint32_t>(op.slots[1])[lane];
        whole |= wanted >= op.accessBytes ? laneBit(lane) : 0;
        for (uint32_t byte = 0; wanted < op.accessBytes && byte < wanted; ++byte, ++sources[lane]) {
            LaneArray<std::byte> one{};
            readLanes(op, warp, sources, laneBit(lane), 1, one.data());
            packed[lane * op.accessBytes + byte] = one[lane];
        }
    }
    readLanes(op, warp, sources, whole, op.accessBytes, packed);
    return &op + 1;
}

const Op* runQueueCopy(const Op& op, Warp& warp) {
    PendingCopy& copy = warp.copies.back();
    copy.op = &op;
    copy.lanes = warp.active;
    copy.targets = addressesIn(warp, op.slots[0], op.immediate);
    return &op + 1;
}

const Op* runCommitCopies(const Op& op, Warp& warp) {
    for (PendingCopy& copy : warp.copies)
        for (const uint32_t lane : Lanes{copy.lanes & warp.active})
            ++copy.commits[lane];
    return &op + 1;
}

const Op* runAwaitCopies(const Op& op, Warp& warp) {
    for (PendingCopy& copy : warp.copies) {
        const LaneMask due =
            lanesWhere(copy.lanes & warp.active, [&](uint32_t lane) { return copy.commits[lane] >= op.immediate; });
        writeLanes(*copy.op, warp, copy.targets, due, copy.op->accessBytes,
                   reinterpret_cast<std::byte*>(copy.bytes.data()));
        copy.lanes &= ~due;
    }
    std::erase_if(warp.copies, [](const PendingCopy& copy) { return copy.lanes == 0; });
    return &op + 1;
}

namespace mbarrier {
constexpr int expectedShift = 20;

uint64_t initialize(uint64_t /*old*/, uint64_t count, uint64_t /*unused*/) {
    return (count & countMask) << expectedShift | (count & countMask);
}

uint64_t arrive(uint64_t old, uint64_t count, uint64_t drop) {
    const uint64_t expected = (old >> expectedShift & countMask) - (drop != 0 ? count : 0);
    const uint64_t pending = ((old & countMask) - count) & countMask;
    const uint64_t phase = (old >> phaseShift) ^ uint64_t(pending == 0);
    return phase << phaseShift | (expected & countMask) << expectedShift |
           (pending == 0 ? expected & countMask : pending);
}
} // namespace mbarrier
} // namespace wb::sim
