#include "core/engine/LaunchAlone.h"

#include "core/support/Text.h"

namespace wb {
Result<LaunchSpec> launchAlone(const Report& run, size_t index, const Path& folder) {
    const Timeline::Step& step = run.timeline.steps.at(index);
    const auto listOf = [](Dim3 extent) { return replaced(formatExtent(extent), " ×", ","); };
    LaunchSpec launch{step.kernel, listOf(step.geometry.grid), listOf(step.geometry.block),
                      std::to_string(step.geometry.sharedBytes)};
    std::error_code ignored; // saving will say so
    std::filesystem::create_directories(folder, ignored);
    for (const Timeline::Input& input : step.inputs) {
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
        const Path file = folder / fmt::format("{}.raw", launch.arguments.size());
        WB_CHECK(saveBuffer(file, *buffer));
        launch.arguments[input.name] = "@" + file.string();
    }
    return launch;
}
} // namespace wb
