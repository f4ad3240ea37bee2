#include "core/program/Synchronization.h"

#include "core/program/Runtime.h"

#include <sys/mman.h>

namespace wb::program {
namespace {
constexpr uint64_t pageBytes = 4096;
constexpr uint64_t furthestOverrun = 1 << 26;

void protect(DeviceAddress begin, DeviceAddress end, int rights) {
    const DeviceAddress first = begin / pageBytes * pageBytes;
    mprotect(reinterpret_cast<void*>(first), end - first, rights);
}

void protectPending(const Block& block, std::span<const Streams::Pending> pending) {
    protect(block.address, block.address + block.bytes, PROT_READ | PROT_WRITE);
    for (const bool writes : {false, true})
        for (const Streams::Pending& work : pending)
            if (!work.signalsHost && writes == (work.touch.uses != Touch::Read))
                protect(block.address + work.touch.begin, block.address + work.touch.end,
                        writes ? PROT_NONE : PROT_READ);
}

const char* verbOf(uint8_t uses) {
    return uses == Touch::Read ? "reads" : "writes";
}

std::string elementAt(const Memory& memory, const Block& block, uint64_t offset) {
    const Timeline::Allocation& allocation = memory.timeline.allocations[block.index];
    return block.hasType ? fmt::format("{}[{}]", allocation.name, offset / allocation.type.bytes)
                         : fmt::format("byte {} of {}", offset, allocation.name);
}

void reportConflict(Runtime& runtime, const Streams::Pending& earlier, const Streams::Pending& later, uint64_t offset) {
    const Block* block = runtime.memory.find(later.touch.allocation);
    if (!block)
        return;
    runtime.report({.id = FindingId::MissingSynchronization,
                    .location = later.location,
                    .message = fmt::format(
                        "Here {} {} {}. In another stream, {} on line {} {} it, with nothing to order the two.",
                        later.subject, verbOf(later.touch.usesAt(offset)), elementAt(runtime.memory, *block, offset),
                        earlier.subject, earlier.location.line, verbOf(earlier.touch.usesAt(offset))),
                    .topic = "race-streams",
                    .facts = {{"name", runtime.memory.nameOf(*block)}},
                    .related = {{earlier.location, "the other access"}}});
}

bool handleOverrun(Runtime& runtime, const Block& block, DeviceAddress address, bool isWrite) {
    const std::string& name = runtime.memory.nameOf(block);
    runtime.report(
        {.id = FindingId::OutOfBounds,
         .location = runtime.sites.ofFault(),
         .message = fmt::format("The host {} {}, but {} has only {} bytes.", isWrite ? "wrote" : "used",
                                elementAt(runtime.memory, block, address - block.address), name, block.bytes),
         .topic = "host-overrun",
         .facts = {{"name", name}}});
    return mmap(reinterpret_cast<void*>(address / pageBytes * pageBytes), pageBytes, PROT_READ | PROT_WRITE,
                MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) != MAP_FAILED;
}
} // namespace

Streams::Handlers synchronizationChecks(Runtime& runtime) {
    return {.onConflict = [&](const auto& earlier, const auto& later,
                              uint64_t offset) { reportConflict(runtime, earlier, later, offset); },
            .onPendingChanged =
                [&](uint64_t allocation, std::span<const Streams::Pending> pending) {
                    if (const Block* block = runtime.memory.find(allocation);
                        block && !block->freedAt && block->residence != Residence::Device)
                        protectPending(*block, pending);
                },
            .signalsHost =
                [&](const Touch& touch) {
                    const Block* block =
                        (touch.uses & Touch::Atomic) != 0 ? runtime.memory.find(touch.allocation) : nullptr;
                    return block && block->residence == Residence::Pinned;
                }};
}

bool handleHostTouch(Runtime& runtime, const void* pointer, bool isWrite) {
    const Block* block = runtime.simulator ? runtime.memory.find(pointer, furthestOverrun) : nullptr;
    if (!block || block->freedAt || block->residence == Residence::Device)
        return false;
    const auto address = reinterpret_cast<DeviceAddress>(pointer);
    if (address / pageBytes > (block->address + block->bytes - 1) / pageBytes)
        return handleOverrun(runtime, *block, address, isWrite);
    const uint64_t offset = address - block->address;
    for (const Streams::Pending& work : runtime.streams.pendingOn(block->address)) {
        if (work.signalsHost || !Touch::conflict(work.touch.usesAt(offset), isWrite ? Touch::Write : Touch::Read))
            continue;
        if (isWrite && work.touch.usesAt(offset) == Touch::Atomic) { // the host may be using atomics too
            protectPending(*block, {});
            break;
        }
        runtime.report({.id = FindingId::MissingSynchronization,
                        .location = runtime.sites.ofFault(),
                        .message = fmt::format("The host {} {} without waiting for {} on line {}, which {} it.",
                                               isWrite ? "writes" : "reads", elementAt(runtime.memory, *block, offset),
                                               work.subject, work.location.line, verbOf(work.touch.usesAt(offset))),
                        .topic = "host-too-early",
                        .facts = {{"name", runtime.memory.nameOf(*block)}},
                        .related = {{work.location, "this may still be running"}}});
        protectPending(*block, {});
        break;
    }
    protect(address, address + 1, PROT_READ | PROT_WRITE);
    return true;
}
} // namespace wb::program
