#include "core/program/Transfers.h"

#include "core/support/Text.h"

namespace wb::program {
namespace {
struct Objection {
    cudaError_t error = cudaErrorInvalidValue;
    std::string message;
    const char* topic = "api-error";
    bool isCertain = false; ///< Even on a GPU, where there may be memory that we do not know.
};

uint64_t bytesIn(cudaExtent extent) {
    return extent.width * extent.height * extent.depth;
}

uint64_t spanOf(const Rows& rows, cudaExtent extent) {
    return rows.row(extent.height - 1, extent.depth - 1) - rows.row(0, 0) + extent.width;
}

std::optional<Objection> objectionTo(const Call& call, const Rows& rows, cudaExtent extent, bool mustBeOnDevice,
                                     const char* role) {
    const Block* block = call->memory.find(rows.start);
    if (extent.height > 1 && rows.pitch < extent.width)
        return Objection{.error = cudaErrorInvalidPitchValue,
                         .message = fmt::format("{} has rows of {} bytes, but the pitch of its {} is {}.", call.name(),
                                                extent.width, role, rows.pitch),
                         .topic = "invalid-pitch"};
    if (const Variable* variable = !block && mustBeOnDevice ? call->modules.variableAt(rows.start) : nullptr)
        return Objection{.message = fmt::format("The {} of {} is the host's address of the device variable {}.", role,
                                                call.name(), variable->name),
                         .topic = "symbol-as-pointer"};
    if (!block && (mustBeOnDevice || !rows.start))
        return Objection{.message = fmt::format("The {} of {} is {}.", role, call.name(),
                                                rows.start ? "not in device memory, though the direction says so"
                                                           : "a null pointer")};
    if (!block)
        return std::nullopt;
    const std::string& name = call->memory.nameOf(*block);
    if (block->freedAt)
        return Objection{
            .message = fmt::format("{} uses {}, which was freed on line {}.", call.name(), name, block->freedAt->line),
            .topic = "use-after-free"};
    const uint64_t skipped = rows.row(0, 0) - block->address;
    if (const uint64_t needed = spanOf(rows, extent); needed > block->bytes - skipped)
        return Objection{.message =
                             fmt::format("{} needs {} bytes of {}{}, but that has only {}.", call.name(), needed, name,
                                         skipped > 0 ? fmt::format(" from byte {} on", skipped) : "", block->bytes),
                         .isCertain = block->isGuarded};
    return std::nullopt;
}

std::optional<Objection> objectionTo(const Call& call, const Transfer& wanted) {
    const cudaMemcpyKind direction = wanted.direction;
    if (unsigned(direction) > cudaMemcpyDefault)
        return Objection{.error = cudaErrorInvalidMemcpyDirection,
                         .message = fmt::format("{} was given {} as its direction.", call.name(), int(direction))};
    const bool isToDevice =
        !wanted.from || direction == cudaMemcpyHostToDevice || direction == cudaMemcpyDeviceToDevice;
    std::optional<Objection> objection = objectionTo(call, wanted.to, wanted.extent, isToDevice, "destination");
    if (!objection && wanted.from)
        objection = objectionTo(call, *wanted.from, wanted.extent,
                                direction == cudaMemcpyDeviceToHost || direction == cudaMemcpyDeviceToDevice, "source");
    return objection;
}

// So that the simulator can tell which stream touches memory that the program has registered.
void redirectRegistered(const Runtime& runtime, Rows& rows, cudaExtent extent) {
    const auto* start = static_cast<const std::byte*>(rows.start);
    const auto after = runtime.registeredMemory.upper_bound(start);
    if (after == runtime.registeredMemory.begin())
        return;
    const auto& [first, block] = *std::prev(after);
    if (const auto offset = uint64_t(start - first); offset + spanOf(rows, extent) <= block->bytes)
        rows.start = reinterpret_cast<const void*>(block->address + offset);
}

void record(Runtime& runtime, const Transfer& done, const Site& site) {
    Memory& memory = runtime.memory;
    const auto liveBlockOf = [&](const Rows& rows) {
        Block* block = memory.find(rows.start);
        return block && !block->freedAt ? block : nullptr;
    };
    Block* target = liveBlockOf(done.to);
    if (target)
        Memory::markChanged(*target);
    if (!memory.listsMoreSteps())
        return;
    const auto nameOf = [&](const Block* block) { return block ? memory.nameOf(*block) : "the host"; };
    const std::string amount = readableBytes(bytesIn(done.extent));
    memory.record({.kind = Timeline::Step::Kind::Copy,
                   .location = site.location,
                   .text = done.from ? fmt::format("Copy {} from {} to {}", amount, nameOf(liveBlockOf(*done.from)),
                                                   nameOf(target))
                                     : fmt::format("Set {} of {} to {}", amount, nameOf(target), done.value)},
                  target ? std::vector{target} : std::vector<Block*>(), target && memory.keepsStepFrom(site));
}

void moveRow(Simulator& simulator, const Transfer& work, bool isToBlock, bool isFromBlock, size_t y, size_t z) {
    const uint64_t bytes = work.extent.width;
    const DeviceAddress to = work.to.row(y, z);
    const DeviceAddress from = work.from ? work.from->row(y, z) : 0;
    if (isToBlock && isFromBlock)
        return simulator.copy(to, from, bytes);
    std::byte* target = isToBlock ? simulator.overwrite(to, bytes).data() : reinterpret_cast<std::byte*>(to);
    if (work.from)
        std::memmove(
            target, isFromBlock ? simulator.read(from, bytes).data() : reinterpret_cast<const std::byte*>(from), bytes);
    else if (work.valueBytes == 1)
        std::memset(target, int(work.value), bytes);
    else
        for (uint64_t at = 0; at < bytes; at += work.valueBytes)
            std::memcpy(target + at, &work.value, work.valueBytes);
}

// Programs often fetch a whole buffer of which they use a part. It is a mistake if the kernel wrote none of it, or if
// each thread wrote one element and there were too few threads.
void checkFetched(Runtime& runtime, const Block& source, const Transfer& work, const Site& site) {
    if (!source.latestLaunch || !source.hasType || work.extent.height * work.extent.depth != 1 ||
        !runtime.request.options.checks || runtime.hasErrors())
        return;
    const uint64_t elementBytes = runtime.memory.timeline.allocations[source.index].type.bytes;
    const uint64_t count = work.extent.width / elementBytes;
    const uint64_t unwritten =
        runtime.simulator->unwrittenBytes(work.from.value().row(0, 0), work.extent.width) / elementBytes;
    if (unwritten > 0 && (unwritten == count || count - unwritten == source.latestThreads))
        runtime.report({.id = FindingId::UnwrittenOutput,
                        .severity = Severity::Warning,
                        .location = site.location,
                        .message = fmt::format("This copy fetches {} of {}, of which {} never written.",
                                               counted(count, "element"), runtime.memory.nameOf(source),
                                               unwritten == count ? "all were" : fmt::format("{} were", unwritten)),
                        .facts = {{"name", runtime.memory.nameOf(source)}},
                        .related = {{source.latestLaunch->location, "the latest launch that was given it"}}});
}

void simulate(Runtime& runtime, const Transfer& work, const Site& site, std::vector<Touch>& touches) {
    const Block* target = runtime.memory.find(work.to.start);
    const Block* source = work.from ? runtime.memory.find(work.from->start) : nullptr;
    for (const Block* block : {target, source})
        if (block && block->freedAt) // a graph may outlive its memory
            return runtime.report({.id = FindingId::UseAfterFree,
                                   .location = site.location,
                                   .message = fmt::format("This copy uses {}, which was freed on line {}.",
                                                          runtime.memory.nameOf(*block), block->freedAt->line)});
    if (runtime.isPoisoned())
        return;
    if (source && (!target || target->residence != Residence::Device))
        checkFetched(runtime, *source, work, site);
    for (size_t z = 0; z < work.extent.depth; ++z)
        for (size_t y = 0; y < work.extent.height; ++y)
            moveRow(*runtime.simulator, work, target != nullptr, source != nullptr, y, z);
    const auto touch = [&](const Block& block, const Rows& rows, Touch::Use use) {
        const uint64_t begin = rows.row(0, 0) - block.address;
        const cudaExtent firstSlice{work.extent.width, work.extent.height, 1};
        const bool hasGaplessSlices = rows.slicePitch == rows.pitch * work.extent.height;
        touches.push_back({.allocation = block.address,
                           .begin = begin,
                           .end = begin + spanOf(rows, hasGaplessSlices ? work.extent : firstSlice),
                           .uses = use,
                           .pitch = rows.pitch,
                           .rowBytes = work.extent.width});
    };
    if (source)
        touch(*source, *work.from, Touch::Read);
    if (target)
        touch(*target, work.to, Touch::Write);
    record(runtime, work, site);
}

// By the rules of "API synchronization behavior" in the runtime's manual.
bool hostWaitsFor(Memory& memory, const Transfer& wanted) {
    const Block* target = memory.find(wanted.to.start);
    const Block* source = wanted.from ? memory.find(wanted.from->start) : nullptr;
    const auto isOnDevice = [](const Block* block) {
        return block && block->residence == Residence::Device && !block->isRegistered;
    };
    if (wanted.isAsync)
        return !target || (!source && wanted.from && !isOnDevice(target));
    return !isOnDevice(target) || (wanted.from && !isOnDevice(source));
}

cudaError_t transferOnGpu(const Call& call, const Transfer& wanted, const std::function<cudaError_t()>& forward) {
    const std::optional<Objection> objection = objectionTo(call, wanted);
    if (objection && objection->isCertain && !call->isPoisoned())
        return call.fail(objection->error, objection->message, objection->topic);
    const bool runsNow = call->gpu->captures == 0;
    call->memory.settle();
    const cudaError_t status = call.unlocked(forward);
    if (status != cudaSuccess)
        return objection && !isFault(status) ? call.fail(status, objection->message, objection->topic)
                                             : call.observe(status);
    if (runsNow) {
        call->gpu->noteWorkIn(call.meant(wanted.stream));
        record(*call, wanted, call.site());
    }
    return cudaSuccess;
}
} // namespace

Rows Rows::of(const cudaPitchedPtr& pitched, cudaPos at) {
    return {.start = static_cast<const std::byte*>(pitched.ptr) + (at.z * pitched.ysize + at.y) * pitched.pitch + at.x,
            .pitch = pitched.pitch,
            .slicePitch = pitched.pitch * pitched.ysize};
}

tl::expected<Operation, cudaError_t> operationOf(const Call& call, Transfer wanted) {
    if (bytesIn(wanted.extent) == 0)
        return Operation();
    redirectRegistered(*call, wanted.to, wanted.extent);
    if (wanted.from)
        redirectRegistered(*call, *wanted.from, wanted.extent);
    if (const std::optional<Objection> objection = objectionTo(call, wanted))
        return tl::unexpected(call.fail(objection->error, objection->message, objection->topic));
    return Operation{.subject = wanted.from ? "the copy" : "the fill",
                     .location = call.location(),
                     .perform = [&runtime = *call, wanted, &site = call.site()](std::vector<Touch>& touches) {
                         simulate(runtime, wanted, site, touches);
                     }};
}

cudaError_t transfer(const Call& call, Transfer wanted, const std::function<cudaError_t()>& forward) {
    if (call->gpu)
        return bytesIn(wanted.extent) == 0 ? call.forward(forward) : transferOnGpu(call, wanted, forward);
    if (const cudaError_t fault = call->status())
        return fault;
    auto operation = operationOf(call, wanted);
    if (!operation)
        return operation.error();
    redirectRegistered(*call, wanted.to, {1, 1, 1});
    return call.submit(wanted.stream, std::move(*operation),
                       wanted.from ? cudaGraphNodeTypeMemcpy : cudaGraphNodeTypeMemset,
                       hostWaitsFor(call->memory, wanted));
}

Block* blockOfSymbol(const Call& call, const void* symbol) {
    Variable* variable = call->modules.variableAt(symbol);
    Block* block = variable ? call->blockOf(*variable, call.location()) : nullptr;
    if (!block)
        call.fail(cudaErrorInvalidSymbol, fmt::format("{} was not given a device variable.", call.name()),
                  "invalid-symbol");
    return block;
}
} // namespace wb::program
