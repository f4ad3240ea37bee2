#include "app/cli/TerminalOutput.h"

#include "core/buffer/Summary.h"
#include "core/support/Text.h"

#include <fmt/color.h>
#include <unistd.h>

namespace wb::cli {
namespace {
constexpr size_t lineWidth = 100;

std::string styled(fmt::text_style style, const std::string& text) {
    static const bool hasColours = isatty(STDOUT_FILENO) != 0 && environment("NO_COLOR").empty();
    return hasColours ? fmt::format(style, "{}", text) : text;
}

fmt::text_style styleOf(Severity severity) {
    return fmt::emphasis::bold | fg(severity == Severity::Error     ? fmt::terminal_color::red
                                    : severity == Severity::Warning ? fmt::terminal_color::yellow
                                                                    : fmt::terminal_color::cyan);
}

void printWrapped(std::string_view text) {
    for (const std::string_view paragraph : split(text, '\n')) {
        std::string line;
        for (const std::string_view word : split(paragraph, ' ')) {
            if (!line.empty() && line.size() + word.size() >= lineWidth)
                fmt::print("  {}\n", std::exchange(line, {}));
            line.append(line.empty() ? "" : " ").append(word);
        }
        if (!line.empty())
            fmt::print("  {}\n", line);
    }
}

std::string placeOf(const Location& location) {
    if (location.file.empty())
        return location.line > 0 ? fmt::format("line {}: ", location.line) : "";
    std::error_code ignored;
    const std::string relative = std::filesystem::proximate(location.file, ignored);
    return fmt::format("{}:{}{}: ", relative.starts_with("..") ? location.file : relative, location.line,
                       location.column > 0 ? fmt::format(":{}", location.column) : "");
}

void printSourceLine(const Location& location, const Source& source, Severity severity) {
    if (location.file.empty() || location.line == 0)
        return;
    const std::string text =
        location.file == source.path ? source.text : readFile(location.file, limits::sourceBytes).value_or("");
    const std::string_view line = lineOf(withoutBom(text), location.line);
    fmt::print("{:>5} | {}\n", location.line, line);
    if (location.column == 0)
        return;
    std::string indent;
    for (const char character : line.substr(0, size_t(location.column) - 1))
        if ((character & 0xc0) != 0x80) // one place for each character, not for each byte
            indent += character == '\t' ? '\t' : ' ';
    fmt::print("      | {}{}\n", indent, styled(styleOf(severity), "^"));
}

void printLaunch(const Report& report, const Request& request) {
    const Geometry& geometry = report.launch.geometry;
    fmt::print("{}: grid {}, block {}{}, {}\n", styled(fmt::emphasis::bold, report.inferred.spec.kernel),
               formatExtent(geometry.grid), formatExtent(geometry.block),
               geometry.sharedBytes > 0 ? fmt::format(", {} shared", readableBytes(geometry.sharedBytes)) : "",
               report.timeText(report.kernelMs));
    std::vector<std::string> guesses;
    for (const auto& [name, text] : report.inferred.spec.arguments)
        if (!request.launch.arguments.contains(name))
            guesses.push_back(fmt::format("{}={}", name, text));
    if (!guesses.empty())
        printWrapped("guessed: " + joined(guesses, "  "));
}

void printBuffer(const Buffer& buffer, size_t nameWidth) {
    constexpr uint64_t shown = 6;
    const Statistics statistics = statisticsOf(buffer);
    std::string line =
        fmt::format("  {:<{}}  {}[{}]", buffer.name, nameWidth, buffer.type.name, formatShape(buffer.shape));
    if (statistics.finite > 0)
        line += fmt::format("  min {:.6g}  max {:.6g}  mean {:.6g}", statistics.min, statistics.max, statistics.mean());
    for (const auto& [count, what] :
         {std::pair(statistics.nans, "NaN"), {statistics.infinities, "infinite"}, {statistics.unwritten, "unwritten"}})
        line += count > 0 ? styled(styleOf(Severity::Warning), fmt::format("  {} {}", groupedDigits(count), what)) : "";
    std::vector<std::string> values;
    for (uint64_t element = 0; element < std::min(buffer.count(), buffer.type.fields.size() > 1 ? shown / 3 : shown);
         ++element)
        values.push_back(buffer.text(element));
    fmt::print("{}\n  {:<{}}  {}{}\n", line, "", nameWidth, joined(values, ", "),
               values.size() < buffer.count() ? ", …" : "");
}

void printProfile(const Profile& profile, const Source& source) {

    constexpr auto columns = "{:>5} {:>13} {:>5} {:>23} {:>23}  {:.40}\n";
    fmt::print("\n{}\n", profile.account());
    fmt::print(columns, "line", "instructions", "lanes", "sectors / needed", "wavefronts / needed", "");
    for (const LineProfile& line : profile.lines) {
        fmt::print(columns, line.location.line, groupedDigits(line.warpInstructions),
                   fmt::format("{:.1f}", line.lanesPerInstruction()), line.sectorsText(), line.wavefrontsText(),
                   line.location.file == source.path ? std::string(trimmed(lineOf(source.text, line.location.line)))
                                                     : "in " + Path(line.location.file).filename().string());
        for (const std::string& note : line.notes)
            fmt::print("      {}\n", styled(styleOf(Severity::Warning), note));
    }
}

void printSweep(const Sweep& sweep) {
    constexpr double barLength = 30;
    size_t labelWidth = 0;
    for (const SweepPoint& point : sweep.points)
        labelWidth = std::max(labelWidth, point.label.size());
    fmt::print("\nEach combination, {}:\n",
               sweep.device.device.isGpu() ? "on the GPU" : "in simulator time, which says nothing about a GPU's");
    for (size_t index = 0; index < sweep.points.size(); ++index) {
        const SweepPoint& point = sweep.points[index];
        const std::string bar(size_t(sweep.barOf(point) * barLength), '#');
        fmt::print("  {:<{}} {:>9}  {}\n", point.label, labelWidth,
                   point.timing ? readableTime(point.timing->medianMs) : "",
                   !point.problem.empty() ? styled(styleOf(Severity::Warning), point.problem)
                   : sweep.best == index  ? bar + " fastest"
                                          : bar);
    }
}

void printInsights(const Insights& insights, const Source& source) {
    if (insights.followUp)
        fmt::print("{}\n", insights.followUp->account);
    if (const auto& speed = insights.speed) {
        fmt::print("\n{} is the median; {}.\n", styled(fmt::emphasis::bold, readableTime(speed->timing.medianMs)),
                   speed->spreadText());
        if (!speed->bandwidthText().empty())
            fmt::print("{} moved: {}.\n", readableBytes(speed->movedBytes), speed->bandwidthText());
    }
    if (insights.profile)
        printProfile(*insights.profile, source);
    if (insights.sweep)
        printSweep(*insights.sweep);
}
} // namespace

void printFindings(const Findings& findings, const Source& source) {
    for (const Finding& finding : findings) {
        fmt::print("\n{}{} {}\n", placeOf(finding.location),
                   styled(styleOf(finding.severity), nameOf(finding.severity) + std::string(":")),
                   styled(fmt::emphasis::bold, finding.summary));
        printSourceLine(finding.location, source, finding.severity);
        const bool repeatsSummary = finding.explanation.starts_with(finding.summary);
        printWrapped(
            trimmed(std::string_view(finding.explanation).substr(repeatsSummary ? finding.summary.size() : 0)));
        if (!contains(finding.explanation, finding.message))
            printWrapped(
                fmt::format("{} said: {}", finding.id == FindingId::Log ? "The log" : "The compiler", finding.message));
        for (const RelatedLocation& related : finding.related)
            fmt::print("  {}{}\n", placeOf(related.location), related.note);
    }
}

void printReport(const Report& report, const Request& request, const Insights& insights) {
    showProgress(1);
    if (report.compilation.isProgram && report.hasRun) { // standard output is the program's own
        std::fflush(stdout);
        dup2(STDERR_FILENO, STDOUT_FILENO);
        fmt::print("\n{}. {}\n{} in all: {}\n", styled(fmt::emphasis::bold, report.device.title()),
                   report.device.reason, counted(report.timeline.launches, "launch", "es"),
                   report.timeText(report.kernelMs));
        printInsights(insights, request.source);
        return printFindings(report.findings, request.source);
    }
    if (!report.device.architecture.empty())
        fmt::print("{}. {}\n", styled(fmt::emphasis::bold, report.device.title()), report.device.reason);
    if (!report.output.empty())
        fmt::print("{}{}", report.output, report.output.ends_with('\n') ? "" : "\n");
    if (report.hasRun)
        printLaunch(report, request);
    size_t nameWidth = 0;
    for (const Buffer& buffer : report.buffers)
        nameWidth = std::max(nameWidth, buffer.name.size());
    for (const Buffer& buffer : report.buffers)
        printBuffer(buffer, nameWidth);
    printInsights(insights, request.source);
    if (request.goal == Request::Goal::Check && report.isOk())
        fmt::print("No errors. Kernels: {}.\n", report.compilation.outline.kernels.empty()
                                                    ? "none"
                                                    : joined(report.compilation.outline.kernels, ", "));
    printFindings(report.findings, request.source);
}

void printDiagnosis(const Diagnosis& diagnosis) {
    for (const auto& [heading, text] : diagnosis.facts())
        fmt::print("{} {}\n", styled(fmt::emphasis::bold, fmt::format("{:<13}", heading)), text);
    printFindings(diagnosis.findings, {});
    if (diagnosis.seriesToFetch != 0)
        fmt::print("\n'warpbench doctor --fetch' downloads the compilers of CUDA {} from NVIDIA's packages, for your "
                   "user only.\n",
                   diagnosis.seriesToFetch);
}

void showProgress(double fraction) {
    if (isatty(STDERR_FILENO) != 0)
        fmt::print(stderr, "\r\x1b[K{}", fraction < 1 ? fmt::format("{:.0f}% done", fraction * 100) : "");
}
} // namespace wb::cli
