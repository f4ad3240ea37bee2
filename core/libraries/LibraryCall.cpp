#include "core/libraries/LibraryCall.h"

#include "core/support/Text.h"

namespace wb::libraries {
namespace {
using namespace program;

std::string nameOf(const Call& call) {
    return replaced(call.name(), "_v2", "");
}

std::optional<Finding> objectionTo(Runtime& runtime, const std::string& function, const Operand& operand) {
    const Block* block = runtime.memory.find(operand.start);
    if (!block)
        return Finding{.id = FindingId::HostPointer,
                       .message = fmt::format("{} was given a pointer as {} that is not in device memory.", function,
                                              operand.name)};
    const std::string& name = runtime.memory.nameOf(*block);
    if (block->freedAt)
        return Finding{.id = FindingId::UseAfterFree,
                       .message = fmt::format("{} was given {} as {}, but it was freed on line {}.", function, name,
                                              operand.name, block->freedAt->line)};
    const uint64_t left = block->address + block->bytes - reinterpret_cast<DeviceAddress>(operand.start);
    if (operand.spanBytes() > left)
        return Finding{.id = FindingId::OutOfBounds,
                       .message = fmt::format("{} needs {} bytes as {}, but {} has only {} from there on.", function,
                                              operand.spanBytes(), operand.name, name, left),
                       .topic = "library-operand-too-small"};
    return std::nullopt;
}

bool areUsable(Runtime& runtime, const std::string& function, const Location& location,
               const std::vector<Operand>& operands) {
    for (const Operand& operand : operands)
        if (std::optional<Finding> objection =
                operand.spanBytes() > 0 ? objectionTo(runtime, function, operand) : std::nullopt) {
            objection->location = location;
            runtime.report(*objection);
            return false;
        }
    return true;
}

void perform(Runtime& runtime, const std::string& function, const Site& site, const std::vector<Operand>& operands,
             const std::function<void(const Views&)>& work, std::vector<Touch>& touches) {
    if (runtime.isPoisoned() || !areUsable(runtime, function, site.location, operands))
        return;
    Views views;
    std::vector<Block*> changed;
    for (const Operand& operand : operands) {
        const auto address = reinterpret_cast<DeviceAddress>(operand.start);
        const uint64_t bytes = operand.spanBytes();
        views.push_back(bytes > 0 ? const_cast<std::byte*>(runtime.simulator->read(address, bytes).data()) : nullptr);
        if (bytes == 0)
            continue;
        Block& block = *runtime.memory.find(address);
        if (operand.isRead && runtime.request.options.checks &&
            runtime.simulator->unwrittenBytes(address, bytes) == bytes)
            runtime.report({.id = FindingId::UninitializedRead,
                            .location = site.location,
                            .message = fmt::format("{} read {} as {} before anything had written it.", function,
                                                   runtime.memory.nameOf(block), operand.name),
                            .facts = {{"name", runtime.memory.nameOf(block)}}});
        touches.push_back({.allocation = block.address,
                           .begin = address - block.address,
                           .end = address - block.address + bytes,
                           .uses = operand.isWritten ? Touch::Write : Touch::Read,
                           .pitch = operand.pitch,
                           .rowBytes = operand.rowBytes});
        if (operand.isWritten && std::ranges::count(changed, &block) == 0)
            changed.push_back(&block);
    }
    for (const Operand& operand : operands)
        if (operand.isWritten && operand.spanBytes() > 0)
            runtime.simulator->overwrite(reinterpret_cast<DeviceAddress>(operand.start), operand.spanBytes());
    work(views);
    for (Block* block : changed)
        Memory::markChanged(*block);
    runtime.memory.record({.kind = Timeline::Step::Kind::Copy, .location = site.location, .text = function}, changed,
                          runtime.memory.keepsStepFrom(site));
}
} // namespace

bool submit(const Call& call, cudaStream_t stream, std::vector<Operand> operands,
            std::function<void(const Views&)> work, bool waits) {
    const std::string function = nameOf(call);
    if (!areUsable(*call, function, call.location(), operands))
        return false;
    auto run = [&runtime = *call, function, &site = call.site(), operands = std::move(operands),
                work = std::move(work)](std::vector<Touch>& touches) {
        perform(runtime, function, site, operands, work, touches);
    };
    return call.submit(stream, {.subject = function, .perform = std::move(run)}, cudaGraphNodeTypeKernel, waits) ==
           cudaSuccess;
}

void reportRefusal(const Call& call, const std::string& reason) {
    call->report({.id = FindingId::ApiError,
                  .severity = call.site().dropsResult() ? Severity::Error : Severity::Note,
                  .location = call.location(),
                  .message = fmt::format("{} refused its arguments: {}.", nameOf(call), reason),
                  .topic = "library-argument"});
}
} // namespace wb::libraries
