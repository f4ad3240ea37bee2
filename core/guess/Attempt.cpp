#include "core/guess/Attempt.h"

#include "core/guess/Fillings.h"
#include "core/support/Text.h"

namespace wb::guess {
namespace {
using Fit = FittedShape::Fit;
constexpr uint64_t trialElements = 1 << 16; // what a trial reads beyond them counts as zero
constexpr uint64_t trialBytes = 1 << 20;
constexpr uint64_t mostSteeringElements = 1 << 20;
constexpr uint64_t mostGuessedElements = 1 << 26;

std::optional<Finding> firstError(const Findings& findings) {
    const auto found = std::ranges::find(findings, Severity::Error, &Finding::severity);
    return found != findings.end() ? std::optional(*found) : std::nullopt;
}

class Attempter {
public:
    Attempter(const Problem& problem, Draft draft, LaunchOptions::Trial kind)
        : m_problem(problem), m_kind(kind), m_result{.draft = std::move(draft)} {}

    Attempt run() {
        Draft& draft = m_result.draft;
        m_guessesShared = m_problem.hints().hasDynamicShared && !m_problem.isGiven(field::shared);
        if (m_guessesShared && !draft.isSharedStated)
            draft.fields[field::shared] = {
                std::to_string(hardware::defaultSharedBytes -
                               std::min<int>(m_problem.resources.sharedBytes, hardware::defaultSharedBytes)),
                "The kernel did not get far enough to show what it needs."};
        m_spec = draft.spec(m_problem);
        Evaluation evaluation(m_problem.signature, m_spec, m_problem.folder);
        ShapeFitter fitter(m_problem, draft, evaluation);
        bool needsTrial = m_guessesShared;
        for (const Argument& buffer : m_problem.signature.arguments) {
            if (buffer.kind == Argument::Kind::Variable && !m_problem.isGiven(buffer.name))
                set(buffer.name, buffer.isConst && !buffer.hasInitializer ? Guess{"random", "The host would fill it."}
                                                                          : Guess{"keep", "As the source defines it."});
            if (!m_problem.needsShape(buffer))
                continue;
            Contents contents = trialFilling(m_problem, draft, buffer);
            contents.extents = fitter.likelyShape(buffer);
            m_spec.set(buffer.name, contents.text());
            needsTrial = true;
        }
        if (needsTrial)
            runTrial(evaluation.launch());
        else
            m_result.hasStarted = true;
        for (const Argument& buffer : m_problem.signature.arguments)
            if (m_problem.needsShape(buffer))
                fitBuffer(buffer, fitter);
        if (m_guessesShared && m_result.hasStarted)
            fitShared(evaluation);
        return std::move(m_result);
    }

private:
    bool isComplete() const { return !m_result.fault || m_kind == LaunchOptions::Trial::Thorough; }

    void set(const std::string& name, const Guess& guess) {
        m_result.buffers[name] = guess;
        m_spec.set(name, guess.text);
    }

    void runTrial(Launch launch) {
        if (!launch.errors.empty())
            return;
        if (m_guessesShared)
            launch.geometry.sharedBytes = std::max<uint64_t>(launch.geometry.sharedBytes, hardware::defaultSharedBytes);
        for (BufferRecipe& recipe : launch.buffers) {
            const Argument& argument = *m_problem.argument(recipe.name);
            if (argument.kind != Argument::Kind::Buffer || recipe.contents.kind >= Contents::Kind::Values ||
                argument.rank > 0 || argument.texture)
                continue;
            const uint64_t usual = std::max<uint64_t>(std::min(trialElements, trialBytes / recipe.type.bytes), 1);
            recipe.shape = {steersAddresses(m_problem, argument)
                                ? std::clamp(countOf(recipe.shape), usual, mostSteeringElements)
                                : usual};
        }
        const std::optional<LaunchOutcome> outcome = m_problem.trial(launch, m_kind);
        if (!outcome)
            return;
        m_result.hasStarted = true;
        m_result.footprints = outcome->footprints;
        m_result.fault = firstError(outcome->findings);
        m_result.isCutShort = std::ranges::count(outcome->findings, FindingId::Timeout, &Finding::id) > 0;
        m_shareRun = double(std::max<uint64_t>(outcome->finishedBlocks, 1)) / double(launch.geometry.grid.count());
        m_result.isSample = m_shareRun < 1;
        m_result.work = double(outcome->accesses) / m_shareRun;
    }

    const Footprint* footprintOf(Footprint::Of kind, const std::string& name) const {
        const auto found = std::ranges::find_if(m_result.footprints, [&](const Footprint& footprint) {
            return footprint.of == kind && (name.empty() || footprint.name == name);
        });
        return found != m_result.footprints.end() ? &*found : nullptr;
    }

    void fitBuffer(const Argument& buffer, ShapeFitter& fitter) {
        const Footprint* use = footprintOf(Footprint::Of::Buffer, buffer.name);
        const uint64_t reached = use ? use->endBytes / buffer.element.bytes : 0;
        const bool isMeasured = !buffer.texture && use && use->endBytes > 0 && isComplete() &&
                                (reached <= mostGuessedElements || !m_problem.given.arguments.empty());
        const FittedShape shape = isMeasured ? fitter.fit(buffer, *use, m_result.isSample)
                                             : FittedShape{.fit = Fit::Sizes, .extents = fitter.likelyShape(buffer)};
        constexpr double leastDensity = 0.8;
        if (isMeasured && use->written && !use->updatedAtomically && m_problem.hints().lookups.empty())
            m_result.hasHoles |= double(use->storedBytes) < leastDensity * m_shareRun * double(use->endBytes);
        Filling filling =
            fillingFor(m_problem, m_result.draft, buffer,
                       shape.extents.size() > 1 && reached <= mostSteeringElements && (isMeasured || buffer.texture),
                       m_result.footprints);
        filling.contents.extents = shape.extents;
        if (buffer.texture && filling.contents.samplingModes.empty())
            filling.contents.samplingModes = modesOf(buffer.texture->sampling);
        const char* why = buffer.texture             ? "Any size suits a texture, so it has that of the launch."
                          : shape.fit == Fit::Stated ? "The host code gives its size."
                          : isMeasured               ? "Its size is how far a trial run reached."
                                                     : "A trial run did not show its size.";
        m_result.shapes[buffer.name] = shape;
        m_result.buffers[buffer.name] = {filling.contents.text(), std::string(trimmed(filling.reason + " " + why))};
    }

    void fitShared(Evaluation& evaluation) {
        const Footprint* use = footprintOf(Footprint::Of::DynamicShared, "");
        const uint64_t bytes = use && use->endBytes < 1 << 20 ? use->endBytes : 0;
        if (m_result.draft.isSharedStated) {
            m_result.overrunsShared = Exact(bytes) > evaluation.value(m_spec.shared).value_or(0);
            return;
        }
        if (!isComplete())
            return;
        const Dim3 block = evaluation.extent(field::block).value_or(Dim3());
        m_result.draft.fields[field::shared] = {bytes == 0 || bytes % block.count() != 0
                                                    ? std::to_string(bytes)
                                                    : fmt::format("{}*block.x{}{}", bytes / block.count(),
                                                                  block.y > 1 ? "*block.y" : "",
                                                                  block.z > 1 ? "*block.z" : ""),
                                                "As much as a trial run used."};
    }

    const Problem& m_problem;
    const LaunchOptions::Trial m_kind;
    Attempt m_result;
    LaunchSpec m_spec;
    bool m_guessesShared = false;
    double m_shareRun = 1; ///< Of the blocks.
};
} // namespace

bool Attempt::has(Fit fit) const {
    return std::ranges::any_of(shapes, [&](const auto& entry) { return entry.second.fit == fit; });
}

int Attempt::badness() const {
    if (!hasStarted)
        return 1000;
    if (fault)
        return 100;
    const bool isIdle = !shapes.empty() && std::ranges::none_of(footprints, [](const Footprint& footprint) {
        return footprint.written && footprint.of == Footprint::Of::Buffer;
    });
    return 40 * int(isIdle) + 20 * int(has(Fit::Overrun) || overrunsShared) + 10 * int(hasHoles);
}

LaunchSpec Attempt::spec(const Problem& problem, bool asImplied) const {
    LaunchSpec launch = draft.spec(problem);
    for (const auto& [name, guess] : buffers) {
        launch.set(name, guess.text);
        const auto shape = shapes.find(name);
        Result<Contents> contents = Contents::parse(guess.text);
        if (asImplied && contents && shape != shapes.end() && !shape->second.implied.empty()) {
            contents->extents = shape->second.implied;
            launch.set(name, contents->text());
        }
    }
    return launch;
}

Attempt attempt(const Problem& problem, Draft draft, LaunchOptions::Trial kind) {
    return Attempter(problem, std::move(draft), kind).run();
}

std::optional<Finding> faultOf(const Problem& problem, const LaunchSpec& spec) {
    const Launch launch = Evaluation(problem.signature, spec, problem.folder).launch();
    const bool isSmall = std::ranges::all_of(
        launch.buffers, [](const BufferRecipe& recipe) { return countOf(recipe.shape) <= mostSteeringElements; });
    const std::optional<LaunchOutcome> outcome =
        launch.errors.empty() && isSmall ? problem.trial(launch, LaunchOptions::Trial::Strict) : std::nullopt;
    const std::optional<Finding> fault = outcome ? firstError(outcome->findings) : std::nullopt;
    return fault && !isAnyOf(fault->id, FindingId::Timeout, FindingId::NeedsGpu) ? fault : std::nullopt;
}
} // namespace wb::guess
