#include "core/insight/ProgramLaunches.h"

namespace wb {
namespace {
using Step = Timeline::Step;

/// What each allocation that the launch was given held before it.
std::map<uint32_t, Timeline::Change> inputsOf(const Step& launch) {
    std::map<uint32_t, Timeline::Change> inputs;
    for (const Timeline::Input& input : launch.inputs)
        if (input.contents)
            inputs[input.contents->allocation] = *input.contents;
    return inputs;
}

bool isReplayable(const Step& step) {
    return step.kind == Step::Kind::Launch && std::ranges::none_of(step.inputs, [](const Timeline::Input& input) {
               return input.contents && input.contents->offset == Timeline::notKept;
           });
}

const CompiledKernel& kernelOf(const Report& program, const Step& launch) {
    return std::ranges::find(program.compilation.program.value().kernels, launch.symbol,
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
               .launch = {step.geometry},
               .inProgram = LaunchInProgram{program, index}};
    for (const Timeline::Change& change : step.changes)
        if (const auto buffer = program->timeline.bufferOf(change, program->arena))
            run.buffers.push_back(*buffer);
    for (const auto& [allocation, before] : inputsOf(step)) {
        const Buffer buffer = program->timeline.bufferOf(before, program->arena).value();
        run.launch.buffers.push_back({.name = buffer.name, .type = buffer.type, .shape = buffer.shape});
        if (std::ranges::count(run.buffers, buffer.name, &Buffer::name) == 0)
            run.buffers.push_back(buffer);
    }
    return std::make_shared<const Report>(std::move(run));
}

/// Tells addresses from numbers.
class Extents {
public:
    void add(const Timeline::Allocation& allocation) {
        DeviceAddress& end = m_ends[allocation.address];
        end = std::max(end, allocation.address + allocation.bytes);
    }

    size_t pointersIn(std::span<std::byte> bytes) const {
        size_t count = 0;
        if (!m_ends.empty())
            forEachPointer(bytes, m_ends.begin()->first, m_ends.rbegin()->second, [&](const std::byte* pointer) {
                const auto address = loadAs<DeviceAddress>(pointer);
                count += size_t(address <= std::prev(m_ends.upper_bound(address))->second);
            });
        return count;
    }

private:
    std::map<DeviceAddress, DeviceAddress> m_ends;
};

// The timeline has snapshots only of what a launch was given directly.
bool reachesFurther(BoundCall& launch, const Timeline& timeline, const Extents& given) {
    Extents all;
    for (const Timeline::Allocation& allocation : timeline.allocations)
        all.add(allocation);
    const auto pointsElsewhere = [&](std::span<std::byte> parameter) {
        return all.pointersIn(parameter) > given.pointersIn(parameter);
    };
    const auto holdsPointers = [&](const Binding& binding) {
        return std::ranges::count(binding.buffer.type.fields, Scalar::U64, &Field::scalar) > 0 &&
               all.pointersIn(binding.buffer.bytes.span()) > 0;
    };
    return std::ranges::any_of(launch.call.parameters, pointsElsewhere) ||
           std::ranges::any_of(launch.bindings, holdsPointers);
}
} // namespace

std::string nameOf(const LaunchInProgram& launch) {
    const Step& step = launch.program->timeline.steps[launch.step];
    return fmt::format("{} on line {}", step.kernel, step.location.line);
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
        const auto after = std::ranges::find(earlier.changes, allocation, &Timeline::Change::allocation);
        if (after == earlier.changes.end() || earlier.kind == Step::Kind::Free || earlier.kind == Step::Kind::End)
            continue;
        if (earlier.kind != Step::Kind::Launch)
            return latestUse ? runOf(run, *latestUse)
                             : badInput("No kernel was given {} since line {}: {}.", buffer, earlier.location.line,
                                        earlier.text);
        const auto inputs = inputsOf(earlier);
        if (!inputs.contains(allocation))
            continue;
        if (after->offset != inputs.at(allocation).offset || after->offset == Timeline::notKept)
            return runOf(run, index);
        latestUse = latestUse.value_or(index);
    }
    return latestUse ? runOf(run, *latestUse) : badInput("No kernel was given {}.", buffer);
}

Result<BoundCall> boundCallOf(const LaunchInProgram& launch) {
    const Report& program = *launch.program;
    const Step& step = program.timeline.steps[launch.step];
    BoundCall bound{{step.symbol, step.geometry, step.parameters, {}}, {}};
    Extents given;
    for (const auto& [index, before] : inputsOf(step)) {
        const Timeline::Allocation& allocation = program.timeline.allocations[index];
        Buffer buffer = program.timeline.bufferOf(before, program.arena).value();
        WB_TRY(copy, buffer.bytes.copy());
        buffer.bytes = copy;
        given.add(allocation);
        bound.bindings.push_back({.buffer = buffer, .symbol = allocation.symbol, .formerAddress = allocation.address});
    }
    if (reachesFurther(bound, program.timeline, given))
        return cannotFollowPointers(launch);
    return bound;
}
} // namespace wb
