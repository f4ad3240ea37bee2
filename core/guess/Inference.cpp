#include "core/guess/Inference.h"

#include "core/guess/Assumptions.h"
#include "core/guess/Doubts.h"

namespace wb {
InferredLaunch inferLaunch(const Signature& signature, const KernelResources& resources, const LaunchSpec& given,
                           const Path& folder, const Trial& trial) {
    using namespace guess;
    const Problem problem{signature, resources, given, folder, trial};
    const SearchResult result = search(problem);
    const Attempt& best = result.best;
    InferredLaunch launch{.sizes = best.draft.sizes,
                          .ownSizes = best.draft.ownSizes,
                          .doubts = doubtsAbout(problem, best),
                          .seemsEndless = best.isCutShort};
    // If we invented the extents, we make them fit. If the source states them, the run shows the overrun.
    launch.showsOverrun = launch.doubts.empty() && !best.fault && best.has(FittedShape::Fit::Overrun);
    launch.spec = best.spec(problem, launch.showsOverrun);
    for (const Guesses& guesses : {best.draft.fields, best.buffers})
        for (const auto& [key, guess] : guesses)
            if (!problem.isGiven(key) || best.shapes.contains(key))
                launch.reasons[key] = guess.reason;
    for (const auto& [name, shape] : best.shapes)
        launch.fittedBuffers.push_back(name);
    if (!best.fault && best.hasStarted && !best.shapes.empty())
        testAssumptions(problem, result, launch);
    return launch;
}
} // namespace wb
