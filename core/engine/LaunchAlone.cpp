#include "core/engine/LaunchAlone.h"

#include "core/support/Text.h"

namespace wb {
namespace {
uint32_t elementBytesOf(const Report& run, const std::string& kernel, const std::string& name) {
    for (const ProgramKernel& known : run.compilation.program->kernels)
        for (const Argument& argument : known.compiled.signature.arguments)
            if (known.compiled.signature.name == kernel && argument.name == name)
                return argument.element.bytes;
    return 0;
}
} // namespace

Result<LaunchSpec> launchAlone(const Report& run, size_t index, const Path& folder) {
    const Timeline::Step& step = run.timeline.steps.at(index);
    const auto listOf = [](Dim3 extent) { return replaced(formatExtent(extent), " ×", ","); };
    LaunchSpec launch{step.launch.kernel, listOf(step.launch.call.geometry.grid),
                      listOf(step.launch.call.geometry.block), std::to_string(step.launch.call.geometry.sharedBytes)};
    std::error_code ignored; // saving will say so
    std::filesystem::create_directories(folder, ignored);
    std::filesystem::permissions(folder, std::filesystem::perms::owner_all, ignored);
    for (const CapturedLaunch::Input& input : step.launch.inputs) {
        if (input.name.empty())
            continue;
        if (!input.contents) {
            launch.arguments[input.name] = input.value;
            continue;
        }
        const auto buffer = run.timeline.bufferOf(*input.contents, run.arena, input.skippedBytes);
        if (!buffer)
            return badInput("What {} held before this launch was not kept. Choose one of the first launches, or use "
                            "smaller buffers.",
                            input.name);
        // Bare bytes, since the kernel's parameter may have another type than the allocation.
        // The contents give the name, so that opening a launch again takes no more room.
        const Path file = folder / fmt::format("{:016x}.raw", std::hash<std::string_view>()(buffer->bytes.view()));
        WB_CHECK(saveBuffer(file, *buffer));
        const bool keepsShape = buffer->shape.size() > 1 &&
                                elementBytesOf(run, step.launch.kernel, input.name) == buffer->type.bytes &&
                                countOf(buffer->shape) == buffer->count();
        launch.arguments[input.name] =
            "@" + file.string() + (keepsShape ? fmt::format("[{}]", fmt::join(buffer->shape, ", ")) : "");
    }
    return launch;
}
} // namespace wb
