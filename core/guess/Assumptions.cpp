#include "core/guess/Assumptions.h"

#include "core/guess/SiteSizes.h"
#include "core/support/Text.h"

namespace wb::guess {
namespace {
using Fit = FittedShape::Fit;

class Examiner {
public:
    Examiner(const Problem& problem, const SearchResult& result, InferredLaunch& launch)
        : m_problem(problem), m_hints(problem.hints()), m_first(result.first), m_best(result.best), m_launch(launch) {}

    void testBlock() {
        const std::optional<Finding>& fault = m_first.fault;
        const std::string& first = m_first.draft.fields.at(field::block).text;
        if (!fault || fault->topic != "out-of-bounds-shared" || first == m_launch.spec.block)
            return;
        const bool isOneShort = std::ranges::any_of(m_first.footprints, [](const Footprint& array) {
            return array.of == Footprint::Of::SharedArray && array.endBytes > array.bytes &&
                   array.endBytes <= array.bytes + array.bytes / 8;
        });
        if (!isOneShort || !m_launch.doubts.empty())
            return;
        report(*fault, Severity::Warning, fmt::format("With a block of {}, which the source suggests", first));
    }

    void testEqualSizes() {
        const std::vector<std::string>& sizes = m_first.draft.freeSizes;
        if (sizes.size() < 2 || !m_hints.boundOf(0) || !m_hints.boundOf(1) || !m_launch.doubts.empty())
            return;
        for (const std::string& halved : sizes) {
            LaunchSpec spec = m_launch.spec;
            spec.set(halved, Formula::of(double(parseLiteral(spec.text(halved)).value_or(2)) / 2).text());
            if (const std::optional<Finding> fault = faultOf(m_problem, spec))
                return report(
                    *fault, Severity::Warning,
                    fmt::format("The kernel runs only while its sizes are equal. With {}", valuesOf(sizes, spec)));
        }
    }

    void testHalos() {
        if (!m_best.has(Fit::Halo) || m_best.has(Fit::Overrun) || !m_launch.doubts.empty())
            return;
        if (const std::optional<Finding> fault = faultOf(m_problem, m_best.spec(m_problem, true)))
            report(*fault, Severity::Warning, "An input was made longer than its size says. Without that");
    }

    void testAwkwardSizes() {
        LaunchSpec spec = m_launch.spec;
        const std::vector<std::string> sizes = makeAwkward(spec);
        if (sizes.empty() || m_best.has(Fit::Loose) || m_best.has(Fit::Overrun) || m_problem.isGiven(field::grid))
            return;
        const bool hasGuard = !m_hints.bounds.empty();
        const bool hasTiles = m_hints.hasBarrier || m_hints.usesWarps;
        // Tiled kernels without any guard are written for whole tiles, and their authors know.
        const bool isKnown =
            m_hints.mentionsMultiples || !m_launch.doubts.empty() || (!hasGuard && hasTiles && m_hints.rank() > 1);
        const std::optional<Finding> fault = faultOf(m_problem, spec);
        if (!fault)
            return;
        const bool isProgramsOwn = std::ranges::any_of(sizes, [&](const std::string& size) { return isStated(size); });
        if (isKnown || isProgramsOwn || !m_hints.guardsEveryAxis() || hasTiles || fault->id != FindingId::OutOfBounds)
            return report(*fault, isKnown ? Severity::Note : Severity::Warning,
                          fmt::format("The kernel needs sizes that fill whole blocks. With {}", valuesOf(sizes, spec)));
        m_launch.spec = spec;
        m_launch.showsOverrun = true;
        for (const std::string& size : sizes)
            m_launch.reasons[size] = "No multiple of the block: the kernel's guard should allow that, and does not.";
    }

private:
    static std::string valuesOf(const std::vector<std::string>& names, const LaunchSpec& spec) {
        std::vector<std::string> values;
        values.reserve(names.size());
        for (const std::string& name : names)
            values.push_back(name + " = " + spec.text(name));
        return joined(values, " and ");
    }

    void report(Finding fault, Severity severity, const std::string& circumstance) {
        if (std::ranges::count(m_launch.findings, fault.location, &Finding::location) > 0)
            return;
        fault.id = FindingId::LaunchAssumption;
        fault.severity = severity;
        fault.topic.clear();
        fault.message = fmt::format("{}: {}", circumstance, fault.message);
        m_launch.findings.push_back(std::move(fault));
    }

    // A grid that is rounded up is meant for any size. The size stays a multiple of what one thread takes at a time.
    std::vector<std::string> makeAwkward(LaunchSpec& spec) const {
        constexpr double usualStep = 24;
        std::vector<std::string> changed;
        const std::vector<std::string_view> axes = splitOutsideBrackets(m_launch.spec.grid, ',');
        Evaluation evaluation(m_problem.signature, m_launch.spec, m_problem.folder);
        Numbers numbers = m_hints.constants;
        for (size_t axis = 0; axis < std::min<size_t>(axes.size(), 2); ++axis)
            for (const std::string& size : m_best.draft.freeSizes) {
                const double value = double(parseLiteral(spec.text(size)).value_or(0));
                if (!axes[axis].starts_with("ceil(" + size + "/") || isListed(changed, size) ||
                    (isStated(size) && m_hints.bounds.empty()))
                    continue;
                const KernelHints::Bound* bound = m_hints.boundOf(axis);
                const auto perThread = double(
                    bound
                        ? evaluation.value(fmt::format("({})/block.{}", bound->perBlock.text(), "xy"[axis])).value_or(1)
                        : 1);
                const double step = value <= 2 * usualStep ? 3 : std::max(usualStep, 3 * std::ceil(perThread));
                if (step >= value)
                    continue;
                spec.set(size, Formula::of(numbers[size] = value - step).text());
                changed.push_back(size);
            }
        const std::optional<LaunchSite>& site = m_problem.signature.site;
        return !site || (isAllowed(*site, numbers) && roundsUp(*site)) ? changed : std::vector<std::string>();
    }

    // The program has one size, which we only made smaller.
    bool isStated(const std::string& name) const {
        const std::optional<LaunchSite>& site = m_problem.signature.site;
        return site && std::ranges::any_of(
                           site->sizes, [&](const LaunchSite::Size& size) { return size.name == name && size.stated; });
    }

    static bool roundsUp(const LaunchSite& site) {
        return std::ranges::none_of(site.grid, [](const Formula& axis) { return axis.head == "floor"; });
    }

    const Problem& m_problem;
    const KernelHints& m_hints;
    const Attempt& m_first;
    const Attempt& m_best;
    InferredLaunch& m_launch;
};
} // namespace

void testAssumptions(const Problem& problem, const SearchResult& result, InferredLaunch& launch) {
    Examiner examiner(problem, result, launch);
    examiner.testBlock();
    if (result.needsEqualSizes)
        examiner.testEqualSizes();
    examiner.testHalos();
    if (!result.needsEqualSizes)
        examiner.testAwkwardSizes();
}
} // namespace wb::guess
