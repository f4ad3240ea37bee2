#include "core/insight/Sweep.h"

#include "core/insight/Speed.h"
#include "core/support/Text.h"

namespace wb {
namespace {
constexpr double secondsForEachPoint = 0.1;
constexpr auto blockAxis = "block";

std::vector<std::string> usualBlocks(Dim3 block) {
    if (block.z > 1)
        return {"4x4x4", "8x8x4", "16x4x4", "32x4x2", "8x8x8"};
    if (block.y > 1)
        return {"8x8", "16x8", "16x16", "32x4", "32x8", "32x16", "32x32"};
    return {"32", "64", "128", "256", "512", "1024"};
}

// A grid that does not follow the block is scaled, so that it has as many threads as before.
std::string gridForAnyBlock(const Report& base) {
    std::vector<std::string> axes;
    for (const std::string grid = replaced(base.inferred.spec.grid, "×", ",");
         const std::string_view axis : splitOutsideBrackets(grid, ',')) {
        const uint32_t threads = base.launch.geometry.block[axes.size()];
        axes.push_back(contains(axis, "block") || (threads == 1 && !axes.empty())
                           ? std::string(axis)
                           : fmt::format("ceil(({}) * {} / block.{})", axis, threads, "xyz"[axes.size()]));
    }
    return joined(axes, ", ");
}

std::vector<SweepPoint> pointsOf(const std::vector<SweepAxis>& axes, const Report& base) {
    std::vector<SweepPoint> points{{"", base.request.launch}};
    for (const SweepAxis& axis : axes)
        for (const SweepPoint& known : std::exchange(points, {}))
            for (const std::string& value : axis.values) {
                SweepPoint& point = points.emplace_back(known);
                point.label += (point.label.empty() ? "" : " ") + axis.name + "=" + value;
                if (axis.name != blockAxis) {
                    point.launch.define(axis.name + "=" + value);
                    continue;
                }
                point.launch.block = replaced(value, "x", ", ");
                point.launch.grid = gridForAnyBlock(base);
            }
    return points;
}

Tolerance usualToleranceFor(const Buffer& expected) {
    if (!std::ranges::all_of(expected.type.fields, isFloat, &Field::scalar))
        return {};
    // A sum that nearly cancels keeps the rounding errors of its terms. The smallest values say how much to allow for
    // that: the largest would excuse any damage to the others.
    constexpr uint64_t mostSampled = 1 << 14;
    std::vector<double> sizes;
    for (uint64_t element = 0; element < expected.count(); element += expected.count() / mostSampled | 1)
        if (const double size = std::fabs(double(expected.value(element))); size > 0 && std::isfinite(size))
            sizes.push_back(size);
    std::ranges::sort(sizes);
    return {.relative = 1e-4, .absolute = sizes.empty() ? 0 : 1e-3 * sizes[sizes.size() / 100]};
}

std::string firstErrorOf(const Report& report) {
    if (!report.launch.errors.empty())
        return report.launch.errors.begin()->second;
    const auto error = std::ranges::find(report.findings, Severity::Error, &Finding::severity);
    return error != report.findings.end() ? std::string(lineOf(error->message, 1)) : "";
}

std::string differenceOf(const Report& run, const Report& base, const std::optional<Tolerance>& tolerance) {
    for (const Buffer& expected : base.buffers) {
        const auto actual = std::ranges::find(run.buffers, expected.name, &Buffer::name);
        if (actual == run.buffers.end() || actual->bytes.data() == expected.bytes.data())
            continue;
        const auto comparison = compare(*actual, expected, tolerance ? *tolerance : usualToleranceFor(expected));
        if (!comparison || comparison->differing > 0)
            return comparison ? describe(*comparison, *actual, expected) : comparison.error().message;
    }
    return {};
}

// The source's own #define wins over -D, with only a warning.
Result<> checkEffective(const Report& run, const std::vector<SweepAxis>& axes) {
    for (const SweepAxis& axis : axes)
        for (const Finding& finding : run.findings)
            if (contains(finding.message, "redefinition of macro \"" + axis.name + "\""))
                return badInput("Line {0} defines {1} itself, so no other value takes effect. Put #ifndef {1} and "
                                "#endif around that line.",
                                finding.location.line, axis.name);
    return {};
}
} // namespace

Result<std::vector<SweepAxis>> parseSweep(std::string_view text) {
    std::vector<SweepAxis> axes;
    uint64_t combinations = 1;
    for (const std::string tidy = replaced(replaced(text, ", ", ","), "×", "x");
         const std::string_view word : split(tidy, ' ')) {
        if (word.empty())
            continue;
        const size_t equals = std::min(word.find('='), word.size());
        SweepAxis& axis = axes.emplace_back(SweepAxis{std::string(word.substr(0, equals)), {}});
        for (const std::string_view value :
             equals < word.size() ? split(word.substr(equals + 1), ',') : std::vector<std::string_view>())
            axis.values.emplace_back(value);
        if (axis.name.empty() || !checkDefine(axis.name) || (axis.values.empty() && axis.name != blockAxis) ||
            std::ranges::count(axis.values, "") > 0)
            return badInput("'{}' is nothing to sweep. Write block, block=64,128,16x16 or MACRO=1,2,4.", word);
        combinations *= axis.values.empty() ? usualBlocks({1, 2}).size() : axis.values.size();
        if (combinations > limits::sweepPoints)
            return badInput("A sweep can have {} combinations at most.", limits::sweepPoints);
    }
    return axes;
}

double Sweep::barOf(const SweepPoint& point) const {
    const auto timeOf = [](const SweepPoint& any) { return any.timing ? any.timing->medianMs : 0; };
    return point.timing ? timeOf(point) / timeOf(*std::ranges::max_element(points, {}, timeOf)) : 0;
}

std::string Sweep::verdictOn(const SweepPoint& point) const {
    if (!best)
        return "The results agree. Times are the simulator's own.";
    const SweepPoint& fastest = points[*best];
    const auto keepsUp = [&](const SweepPoint& any) {
        return any.problem.empty() && areAlike(any.timing.value(), fastest.timing.value());
    };
    if (!keepsUp(point))
        return fmt::format("The results agree. Against the fastest: {}.",
                           describeChange(point.timing.value(), fastest.timing.value()));
    const auto others = uint64_t(std::ranges::count_if(points, keepsUp) - 1);
    return others == 0 ? "The fastest, and its results agree."
                       : fmt::format("The fastest, level with {}. Its results agree.", counted(others, "other"));
}

void adoptSweptValues(LaunchSpec& launch, const SweepPoint& point, const std::vector<SweepAxis>& axes) {
    for (const SweepAxis& axis : axes) {
        if (axis.name == blockAxis) {
            launch.block = point.launch.block;
            launch.grid = point.launch.grid;
        }
        for (const std::string& macro : point.launch.defines)
            if (macro.starts_with(axis.name + "="))
                launch.define(macro);
    }
}

Result<Sweep> sweep(Engine& engine, Request request, std::vector<SweepAxis> axes,
                    const std::optional<Tolerance>& tolerance, const Supervision& supervision) {
    request.goal = Request::Goal::Run;
    request.mayRunHostCode = false;
    request.expectsMore = true;
    WB_TRY(base, engine.handle(request, {supervision.stop}));
    if (!base.isOk() || !base.hasRun)
        return badInput("A sweep needs a kernel that runs as it is. {}",
                        base.isOk() ? "Choose one, instead of the whole program." : firstErrorOf(base));
    for (SweepAxis& axis : axes)
        axis.values = axis.values.empty() ? usualBlocks(base.launch.geometry.block) : axis.values;

    Sweep result{pointsOf(axes, base), base.device, std::nullopt};
    for (size_t index = 0; index < result.points.size(); ++index) {
        SweepPoint& point = result.points[index];
        request.launch = point.launch;
        request.launch.arguments = base.inferred.spec.arguments; // what was guessed must stay the same
        WB_TRY(run, engine.handle(request, {supervision.stop}));
        WB_CHECK(checkEffective(run, axes));
        point.problem = run.isOk() ? differenceOf(run, base, tolerance) : firstErrorOf(run);
        if (run.isOk() && base.device.device.isGpu()) {
            const Result<Timing> timing = engine.time(run, secondsForEachPoint, supervision.stop);
            if (timing)
                point.timing = *timing;
            else
                point.problem = timing.error().message;
            if (point.problem.empty() &&
                (!result.best || timing->medianMs < result.points[*result.best].timing->medianMs))
                result.best = index;
        } else if (run.isOk()) {
            point.timing = {run.kernelMs, run.kernelMs, run.kernelMs, 1};
        }
        if (supervision.onProgress)
            supervision.onProgress(double(index + 1) / double(result.points.size()));
    }
    return result;
}
} // namespace wb
