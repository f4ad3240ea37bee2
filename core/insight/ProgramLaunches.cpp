#include "core/insight/ProgramLaunches.h"

namespace wb {
namespace {
using Step = Timeline::Step;

/// What each allocation that the launch was given held before it.
std::map<uint32_t, Snapshot> inputsOf(const CapturedLaunch& launch) {
    std::map<uint32_t, Snapshot> inputs;
    for (const CapturedLaunch::Input& input : launch.inputs)
        if (input.contents)
            inputs[input.contents->allocation] = *input.contents;
    return inputs;
}

bool isReplayable(const Step& step) {
    return step.kind == Step::Kind::Launch && step.launch.isReplayable() && !step.launch.call.symbol.empty();
}

const CompiledKernel& kernelOf(const Report& program, const Step& step) {
    return std::ranges::find(program.compilation.program.value().kernels, step.launch.call.symbol,
                             [](const ProgramKernel& kernel) { return kernel.compiled.symbol; })
        ->compiled;
}

Result<ReportPointer> runOf(const ReportPointer& program, size_t index) {
    const Step& step = program->timeline.steps[index];
    if (!isReplayable(step))
        return badInput("The inputs of {} were not kept. Choose one of the first launches in the Timeline, or use "
                        "smaller buffers.",
                        nameOf(LaunchInProgram{program, index}));
    Report run{.request = program->request,
               .device = program->device,
               .compilation = {.kernel = kernelOf(*program, step), .image = program->compilation.image},
               .launch = {step.launch.call.geometry},
               .inProgram = LaunchInProgram{program, index}};
    for (const Snapshot& change : step.changes)
        if (const auto buffer = program->timeline.bufferOf(change, program->arena))
            run.buffers.push_back(*buffer);
    for (const auto& [allocation, before] : inputsOf(step.launch)) {
        const Buffer buffer = program->timeline.bufferOf(before, program->arena).value();
        run.launch.buffers.push_back({.name = buffer.name, .type = buffer.type, .shape = buffer.shape});
        if (std::ranges::count(run.buffers, buffer.name, &Buffer::name) == 0)
            run.buffers.push_back(buffer);
    }
    return std::make_shared<const Report>(std::move(run));
}

} // namespace

std::string nameOf(const LaunchInProgram& launch) {
    const Step& step = launch.program->timeline.steps[launch.step];
    return fmt::format("{} on line {}", step.launch.kernel, step.location.line);
}

tl::unexpected<Error> cannotFollowPointers(const LaunchInProgram& launch) {
    return fail(ErrorCode::Unavailable, "{} cannot be replayed: it follows pointers to memory that was not kept.",
                nameOf(launch));
}

Result<ReportPointer> latestLaunchIn(const ReportPointer& run, size_t step) {
    if (!run->compilation.isProgram)
        return run;
    for (size_t index = std::min(step + 1, run->timeline.steps.size()); index-- > 0;)
        if (isReplayable(run->timeline.steps[index]))
            return runOf(run, index);
    return badInput("No launch up to this step of the Timeline had its inputs kept.");
}

Result<ReportPointer> launchBehind(const ReportPointer& run, size_t step, const std::string& buffer) {
    if (!run->compilation.isProgram)
        return run;
    const Timeline& timeline = run->timeline;
    const auto allocation = uint32_t(std::ranges::find(timeline.allocations, buffer, &Timeline::Allocation::name) -
                                     timeline.allocations.begin());
    std::optional<size_t> latestUse;
    for (size_t index = std::min(step + 1, timeline.steps.size()); index-- > 0;) {
        const Step& earlier = timeline.steps[index];
        const auto after = std::ranges::find(earlier.changes, allocation, &Snapshot::allocation);
        if (after == earlier.changes.end() || earlier.kind == Step::Kind::Free || earlier.kind == Step::Kind::End)
            continue;
        if (earlier.kind != Step::Kind::Launch)
            return latestUse ? runOf(run, *latestUse)
                             : badInput("No kernel was given {} since line {}: {}.", buffer, earlier.location.line,
                                        earlier.text);
        const auto inputs = inputsOf(earlier.launch);
        if (!inputs.contains(allocation))
            continue;
        if (after->offset != inputs.at(allocation).offset || after->offset == Snapshot::notKept)
            return runOf(run, index);
        latestUse = latestUse.value_or(index);
    }
    return latestUse ? runOf(run, *latestUse) : badInput("No kernel was given {}.", buffer);
}

Result<BoundCall> boundCallOf(const CapturedLaunch& launch, const Report& program) {
    BoundCall bound{.call = launch.call};
    for (const auto& [index, before] : inputsOf(launch)) {
        const Timeline::Allocation& allocation = program.timeline.allocations[index];
        Buffer buffer = program.timeline.bufferOf(before, program.arena).value();
        if (buffer.bytes.size() != allocation.bytes) // its type leaves some bytes over
            buffer = {.name = buffer.name,
                      .type = ElementType::of(Scalar::U8),
                      .shape = {allocation.bytes},
                      .bytes = program.arena.slice(before.offset, allocation.bytes)};
        WB_TRY(copy, buffer.bytes.copy());
        buffer.bytes = copy;
        if (before.isUnwritten) {
            WB_TRY(written, SharedBytes::create(buffer.count()));
            buffer.written = written;
        }
        bound.bindings.push_back({.buffer = buffer,
                                  .symbol = allocation.symbol,
                                  .formerAddress = allocation.address,
                                  .mayHoldPointers = !before.isUnwritten});
    }
    return bound;
}
} // namespace wb
