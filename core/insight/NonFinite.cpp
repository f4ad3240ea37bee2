#include "core/insight/NonFinite.h"

namespace wb {
namespace {
std::string expressionOf(const Birth& birth) {
    static const std::map<std::string, const char*> forms{
        {"add", "{:g} + {:g}"}, {"sub", "{:g} - {:g}"},        {"mul", "{:g} * {:g}"},
        {"div", "{:g} / {:g}"}, {"fma", "{:g} * {:g} + {:g}"}, {"rcp", "1 / {:g}"},
        {"ex2", "exp2({:g})"},  {"lg2", "log2({:g})"},         {"encode", "{:g}"}};
    std::vector<double> operands = birth.operands;
    const auto form = forms.find(birth.operation);
    if (form == forms.end())
        return fmt::format("{}({:g})", birth.operation, fmt::join(operands, ", "));
    operands.resize(3);
    return fmt::format(fmt::runtime(form->second), operands[0], operands[1], operands[2]);
}
} // namespace

Findings explainNonFinite(Replayer& replayer, const Report& run, double budgetSeconds, const Supervision& supervision) {
    const Result<LaunchOutcome> outcome =
        replayer.ask(run, {.kind = Inquiry::Kind::NonFinite}, budgetSeconds, supervision);
    Findings findings;
    if (!outcome)
        return findings;
    const Geometry& geometry = run.launch.geometry;
    for (const Birth& birth : outcome->answer.births) {
        const bool isHalfOverflow = birth.type == Scalar::F16 && !birth.isNan;
        if (birth.location.line > 0 && (run.hasNonFiniteOutput || isHalfOverflow))
            findings.push_back(
                {.id = FindingId::NotFinite,
                 .severity = Severity::Note,
                 .location = birth.location,
                 .message = fmt::format("In thread {} of block {}, {} as a {} gave the first {}.",
                                        formatPosition(geometry.block.position(birth.thread.thread)),
                                        formatPosition(geometry.grid.position(birth.thread.block)), expressionOf(birth),
                                        nameOf(birth.type), birth.isNan ? "NaN" : "infinity"),
                 .topic = isHalfOverflow ? "half-overflow"
                          : birth.isNan  ? "first-nan"
                                         : "first-infinity"});
    }
    return findings;
}
} // namespace wb
