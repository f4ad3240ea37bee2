#include "core/compile/CompilerLog.h"

#include "core/ptx/Parser.h"
#include "core/ptx/SourceMap.h"
#include "core/support/Text.h"

#include <re2/re2.h>

namespace wb {
namespace {
constexpr size_t mostFindings = 100;

// The first user's line that has a PTX statement for which `matches` holds.
template <typename Predicate>
Location locateInPtx(const ModuleImage& image, Predicate matches) {
    const auto module = ptx::parse(image.ptx);
    if (!module)
        return {};
    for (const ptx::Function& function : module->functions)
        for (const ptx::Statement& statement : function.body)
            if (matches(function, statement))
                if (const auto places = ptx::userLocations(*module, statement.position, image.userFiles);
                    !places.empty())
                    return places.front();
    return {};
}

Finding assemblerFinding(const ModuleImage& image, int ptxLine, std::string message) {
    static const RE2 symbolPattern("'(\\w+)'");
    std::string symbol;
    RE2::PartialMatch(message, symbolPattern, &symbol);
    const Location location = locateInPtx(image, [&](const ptx::Function& function, const ptx::Statement& statement) {
        if (ptxLine > 0)
            return statement.ptxLine >= ptxLine && !statement.opcode.empty();
        return function.name == symbol || std::ranges::count(statement.operands, symbol, &ptx::Operand::name) > 0;
    });
    if (!symbol.empty())
        message = replaced(message, symbol, demangled(symbol));
    return {.id = FindingId::CompileError, .location = location, .message = std::move(message)};
}

class LogReader {
public:
    explicit LogReader(const NvrtcOutput& output) : m_image(output.image) {}

    void read(std::string_view line) {
        static const RE2 placed(R"((.+?)\((\d+)\): (catastrophic error|internal error|error|warning)[^:]*: (.*))",
                                RE2::Latin1);
        static const RE2 assembler(R"(ptxas (?:.*line (\d+); )?(?:error|fatal) *: (.*))", RE2::Latin1);
        static const RE2 unplaced(R"((?i)(?:nvrtc: |command-line |catastrophic |at end of source: )?error[^:]*: (.*))",
                                  RE2::Latin1);
        Location location;
        std::string kind;
        std::string message;
        std::string ptxLine;
        const re2::StringPiece text(line.data(), line.size());
        if (m_isOpen && (line.starts_with(' ') || line.starts_with('\t'))) {
            m_details.push_back(line);
            return;
        }
        close();
        if (RE2::FullMatch(text, placed, &location.file, &location.line, &kind, &message)) {
            const bool isWarning = kind == "warning";
            m_findings.push_back({.id = isWarning ? FindingId::CompileWarning : FindingId::CompileError,
                                  .severity = isWarning ? Severity::Warning : Severity::Error,
                                  .location = location,
                                  .message = message});
            m_isOpen = true;
        } else if (RE2::FullMatch(text, assembler, &ptxLine, &message)) {
            if (!contains(message, "aborted due to errors") && m_findings.size() < mostFindings)
                m_findings.push_back(assemblerFinding(m_image, parseNumber<int>(ptxLine).value_or(0), message));
        } else if (RE2::FullMatch(text, unplaced, &message)) {
            m_findings.push_back({.id = FindingId::CompileError, .message = message});
        }
    }

    Findings finish() {
        close();
        m_findings.resize(std::min(m_findings.size(), mostFindings));
        return m_findings;
    }

private:
    bool isUsers(const std::string& file) const { return std::ranges::count(m_image.userFiles, file) > 0; }

    // Below a message come more of its lines, the source line with a caret, and notes, each of which may have both too.
    void close() {
        static const RE2 trail(R"re(at line (\d+) of "?(.+?)"?\)?$)re", RE2::Latin1);
        if (!std::exchange(m_isOpen, false))
            return;
        Finding& finding = m_findings.back();
        const auto isCaret = [&](size_t index) { return index < m_details.size() && trimmed(m_details[index]) == "^"; };
        for (size_t index = 0; index < m_details.size(); ++index) {
            if (isCaret(index) && finding.location.column == 0 && isUsers(finding.location.file))
                finding.location.column = int(m_details[index].size()) - 2;
            if (isCaret(index) || isCaret(index + 1))
                continue;
            const std::string detail(trimmed(m_details[index]));
            finding.message += "\n" + detail;
            Location place;
            if (!RE2::PartialMatch(detail, trail, &place.line, &place.file) || !isUsers(place.file) ||
                !contains(detail, "instantiation"))
                continue;
            if (isUsers(finding.location.file) || finding.severity != Severity::Error)
                finding.related.push_back({place, "instantiated here"});
            else
                finding.location = place;
        }
        m_details.clear();
        if (isUsers(finding.location.file))
            return;
        if (finding.severity != Severity::Error)
            return m_findings.pop_back();
        finding.facts["header"] = std::exchange(finding.location, {}).file;
    }

    const ModuleImage& m_image;
    Findings m_findings;
    std::vector<std::string_view> m_details;
    bool m_isOpen = false;
};
} // namespace

Findings findingsOf(const NvrtcOutput& output) {
    LogReader reader(output);
    for (const std::string_view line : split(output.log, '\n'))
        reader.read(line);
    Findings findings = reader.finish();
    if (!output.succeeded && !hasErrors(findings))
        findings.push_back({.id = FindingId::CompileError, .message = std::string(trimmed(output.log))});
    return findings;
}

KernelResources resourcesOf(const NvrtcOutput& output, const std::string& symbol) {
    const auto section = [](std::string_view text, const std::string& start, std::string_view end) {
        const size_t at = std::min(text.find(start), text.size());
        return std::string(text.substr(at, text.find(end, at + 1) - at));
    };
    const std::string report =
        section(output.log, "Compiling entry function '" + symbol + "'", "Compiling entry function");
    const auto number = [&](const RE2& pattern) {
        int value = 0;
        RE2::PartialMatch(report, pattern, &value);
        return value;
    };
    static const RE2 registers("Used (\\d+) registers");
    static const RE2 shared("(\\d+) bytes smem");
    static const RE2 stack("(\\d+) bytes stack frame");
    static const RE2 spills("(\\d+) bytes spill stores");
    KernelResources resources{number(registers), number(shared), number(stack), number(spills)};
    ptx::readKernelHead(output.image.ptx, symbol, resources);
    return resources;
}
} // namespace wb
