#include "core/compile/Causes.h"

#include "core/compile/CompilerLog.h"
#include "core/compile/Spelling.h"
#include "core/device/DeviceInfo.h"
#include "core/explain/Catalogue.h"
#include "core/source/Kernels.h"
#include "core/support/Text.h"

#include <re2/re2.h>

namespace wb {
namespace {
/// The first name in quotes, or for "has no member" the second.
std::string subjectOf(const Finding& finding) {
    static const RE2 undefined(R"re((?:identifier "|has no member ")([^"]+)"|^(\w+) is not a template)re", RE2::Latin1);
    std::string quoted;
    std::string bare;
    RE2::PartialMatch(finding.message, undefined, &quoted, &bare);
    return quoted + bare;
}

class Examination {
public:
    Examination(Finding& finding, const CompileJob& job) : m_finding(finding), m_job(job), m_name(subjectOf(finding)) {
        const auto& files = job.translation.files();
        const auto file = std::ranges::find(files, finding.location.file, &UserFile::path);
        m_file = file != files.end() ? &*file : &files.front();
        m_line = lineOf(m_file->text, finding.location.line);
    }

    void run() {
        std::ignore = isHostName() || isHostMember() || assignsDeviceVariable() || isUnclosedBrace() ||
                      isSemicolonInMacro() || isMissingSemicolon() || isMissingMask() || needsNewerArchitecture() ||
                      isInCatalogue(Catalogue::Source::Compiler) || isEatenStar() || isMisspelt() ||
                      isInCatalogue(Catalogue::Source::CompilerFallback);
    }

private:
    bool conclude(const char* topic, Facts facts) {
        m_finding.topic = topic;
        m_finding.facts.merge(facts);
        return true;
    }

    bool isHostName() {
        const auto host = m_job.half.hostNames.find(m_name);
        if (host == m_job.half.hostNames.end())
            return false;
        const DeviceHalf::HostName& declared = host->second;
        m_finding.related.push_back({declared.start, "declared here, for the host only"});
        if (declared.isFunction && !declared.isTemplate)
            m_finding.fix = {fmt::format("Mark {} as __host__ __device__", m_name), declared.start, 0,
                             "__host__ __device__ "};
        return conclude(declared.isFunction ? "helper-without-device" : "host-variable",
                        {{"name", m_name}, {"line", std::to_string(declared.start.line)}});
    }

    bool isHostMember() {
        static const RE2 unresolved(R"(Unresolved extern function '(?:[^(]*::)?~?(\w+)[^:(]*\()", RE2::Latin1);
        std::string name;
        RE2::PartialMatch(m_finding.message, unresolved, &name);
        const auto member = m_job.half.hostMembers.find(name);
        if (member == m_job.half.hostMembers.end())
            return false;
        const Location& declared = member->second.start;
        m_finding.related.push_back({declared, "declared here, for the host only"});
        m_finding.fix = {fmt::format("Mark {} as __host__ __device__", name), declared, 0, "__host__ __device__ "};
        if (m_finding.location.line == 0)
            m_finding.location = declared;
        return conclude("helper-without-device", {{"name", name}, {"line", std::to_string(declared.line)}});
    }

    bool assignsDeviceVariable() {
        if (!contains(m_finding.message, "modifiable lvalue") || m_finding.location.column == 0)
            return false;
        const std::vector<std::string_view> words =
            wordsIn(m_line.substr(std::min(size_t(m_finding.location.column) - 1, m_line.size())));
        const auto line = size_t(m_line.data() - m_job.translation.files()[0].text.data());
        const std::string& half = m_job.half.files[0].text; // host code is blank there
        const bool isInHostCode =
            line < half.size() && trimmed(std::string_view(half).substr(line, m_line.size())).empty();
        const std::vector<DeviceVariable> variables = deviceVariablesOf(m_job.translation);
        return isInHostCode && !words.empty() && std::ranges::count(variables, words[0], &DeviceVariable::name) > 0 &&
               conclude("device-variable-on-host", {{"name", std::string(words[0])}});
    }

    size_t indentOf(const Token& token) const {
        const size_t start = m_file->text.rfind('\n', token.offset) + 1;
        return m_file->text.find_first_not_of(" \t", start) - start;
    }

    // The compiler notices only at the end. The culprit is likely the first brace that is closed further left than it
    // opened.
    bool isUnclosedBrace() {
        const Tokens code = m_file->code;
        if (m_finding.severity != Severity::Error || m_finding.message.starts_with("comment unclosed") ||
            std::ranges::count(code, "{", &Token::text) <= std::ranges::count(code, "}", &Token::text))
            return false;
        std::vector<const Token*> open;
        for (const Token& token : code) {
            if (token == "}" && !open.empty() && indentOf(token) < indentOf(*open.back()))
                break;
            if (token == "{")
                open.push_back(&token);
            else if (token == "}" && !open.empty())
                open.pop_back();
        }
        const Location culprit = open.empty() ? Location() : m_job.translation.locationAt(*m_file, open.back()->offset);
        if (open.empty() || (m_finding.location.line != 0 && m_finding.location.line < culprit.line))
            return false;
        m_finding.location = culprit;
        return conclude("unclosed-brace", {{"line", std::to_string(culprit.line)}});
    }

    bool isSemicolonInMacro() {
        const std::vector<std::string_view> words = wordsIn(m_line);
        for (const UserFile& file : m_job.translation.files())
            for (const std::vector<Token>& directive : file.directives) {
                const bool definesValue = directive.size() > 4 && directive[1] == "define" && directive.back() == ";" &&
                                          !containsToken(directive, "=") &&
                                          std::ranges::count(directive, ";", &Token::text) == 1;
                if (!definesValue || !m_finding.message.starts_with("expected") ||
                    std::ranges::count(words, directive[2].text) == 0)
                    continue;
                const Location semicolon = m_job.translation.locationAt(file, directive.back().offset);
                m_finding.related.push_back({semicolon, "the semicolon"});
                m_finding.fix = {"Remove the macro's semicolon", semicolon, 1, "", false};
                return conclude("semicolon-in-macro", {{"name", std::string(directive[2].text)}});
            }
        return false;
    }

    bool isMissingMask() {
        static const RE2 call(R"((__(?:shfl\w*|ballot|any|all|match_any|reduce_\w+)_sync) *\( *([^,()]*))",
                              RE2::Latin1);
        std::string name;
        std::string first;
        const bool lacksArgument = contains(m_finding.message, "too few arguments") ||
                                   m_finding.message.starts_with("no instance of overloaded");
        return lacksArgument && RE2::PartialMatch(std::string(m_line), call, &name, &first) &&
               !first.starts_with("0x") && !contains(lowered(first), "mask") &&
               conclude("missing-mask", {{"name", name}});
    }

    bool isMissingSemicolon() {
        if (!m_finding.message.starts_with("expected a \";\"") || m_finding.location.column == 0 || m_line.empty())
            return false;
        const Tokens before =
            m_file->between(0, uint32_t(m_line.data() - m_file->text.data()) + uint32_t(m_finding.location.column) - 1);
        if (before.empty())
            return false;
        const Location end = m_job.translation.locationAt(*m_file, before.back().end());
        if (end.line == m_finding.location.line &&
            m_line.substr(std::min(size_t(m_finding.location.column) - 1, m_line.size()), 1) != "}")
            return false;
        m_finding.location = end;
        m_finding.fix = {"Add the semicolon", end, 0, ";"};
        return conclude("missing-semicolon", {{"line", std::to_string(end.line)}});
    }

    // NVRTC hides what an architecture lacks, so the only way to know is to try a newer one.
    bool needsNewerArchitecture() {
        const bool mayBeGated = m_name.starts_with("__") || contains(m_line, "wmma") || contains(m_line, "cluster") ||
                                contains(m_line, "cuda::") ||
                                (contains(m_line, "atomic") && m_finding.message.starts_with("no instance"));
        if (!mayBeGated || m_finding.severity != Severity::Error || m_finding.location.column == 0)
            return false;
        const auto compilesFor = [&](int architecture) {
            CompileOptions options = m_job.options;
            options.architecture = fmt::format("sm_{}", architecture);
            return std::ranges::none_of(
                findingsOf(m_job.nvrtc.compile(m_job.half.files, m_job.nameExpressions, options)),
                [&](const Finding& other) {
                    return other.severity == Severity::Error && other.location.line == m_finding.location.line;
                });
        };
        std::vector<int> newer;
        for (const int architecture : {60, 61, 70, 75, 80, 89, 90, 100})
            if (architecture > architectureNumber(m_job.options.architecture) &&
                std::ranges::count(m_job.nvrtc.architectures(), architecture) > 0)
                newer.push_back(architecture);
        if (newer.empty() || !compilesFor(newer.back()))
            return false;
        const int needed = *std::find_if(newer.begin(), newer.end() - 1, compilesFor);
        return conclude("needs-newer-architecture", {{"feature", m_name.empty() ? "What this line uses" : m_name},
                                                     {"needed", std::to_string(needed)}});
    }

    bool isInCatalogue(Catalogue::Source source) {
        const auto match = Catalogue::instance().match(source, m_finding.message);
        if (!match)
            return false;
        conclude(match->entry->topic.c_str(), match->facts);
        for (auto& [name, value] : m_finding.facts)
            if (const auto number = value.starts_with("0x") ? parseNumber<uint64_t>(value.substr(2), 16) : std::nullopt)
                value = std::to_string(*number);
        const auto setting = [&](const char* key) { return withFacts(match->entry->setting(key), m_finding.facts); };
        if (match->entry->has("fix-include"))
            m_finding.fix = {"Include " + setting("fix-include"),
                             {m_file->path, 1, 1},
                             0,
                             fmt::format("#include <{}>\n", setting("fix-include"))};
        else if (match->entry->has("fix-remove-line"))
            m_finding.fix = {
                setting("fix-remove-line"), {m_file->path, m_finding.location.line, 1}, int(m_line.size()), ""};
        else if (match->entry->has("fix-from"))
            offerReplacement(setting("fix-from"), setting("fix-to"));
        return true;
    }

    void offerReplacement(const std::string& from, const std::string& to) {
        const auto at = size_t(m_finding.location.column) - 1;
        if (at < m_line.size() && m_line.substr(at).starts_with(from)) // not so if a macro wrote it
            m_finding.fix = {fmt::format("Write {}", trimmed(to)), m_finding.location, int(from.size()), to};
    }

    bool isEatenStar() {
        const auto factors =
            m_name.empty() ? std::nullopt
                           : splitIntoKnownNames(m_name, knownNames(), contains(m_finding.message, "has no member"));
        if (!factors)
            return false;
        offerReplacement(m_name, factors->first + " * " + factors->second);
        return conclude("eaten-star", {{"name", m_name}, {"left", factors->first}, {"right", factors->second}});
    }

    bool isMisspelt() {
        const auto nearest = m_name.empty() ? std::nullopt : nearestSpelling(m_name, knownNames());
        if (!nearest)
            return false;
        offerReplacement(m_name, *nearest);
        if (m_finding.fix)
            m_finding.fix->isCertain = false;
        return conclude("misspelt-name", {{"name", m_name}, {"nearest", *nearest}});
    }

    std::set<std::string> knownNames() const {
        std::set<std::string> names{"float", "double", "unsigned", "return", "const", "while", "size_t"};
        for (const CXCursor& cursor : childrenOf(clang_getTranslationUnitCursor(m_job.translation.unit())))
            if (const std::string name = nameOf(cursor);
                clang_isDeclaration(cursor.kind) ||
                (cursor.kind == CXCursor_MacroDefinition && (name == lowered(name) || !name.starts_with('_'))))
                names.insert(name);
        for (const Token& token :
             m_file->between(0, uint32_t(m_line.empty() ? 0 : m_line.data() - m_file->text.data()) +
                                    uint32_t(m_finding.location.column)))
            if (token.isWord)
                names.emplace(token.text);
        names.erase(m_name);
        return names;
    }

    Finding& m_finding;
    const CompileJob& m_job;
    std::string m_name;
    const UserFile* m_file = nullptr;
    std::string_view m_line;
};

bool followsFrom(const Finding& later, const Finding& cause) {
    if (cause.severity != Severity::Error)
        return false;
    const CatalogueEntry* entry = Catalogue::instance().find(cause.topic);
    // After a syntax error the compiler has lost its place, and an unused variable is often one whose use was in error.
    const bool derails = cause.message.starts_with("expected") || (entry && entry->has("derails"));
    const bool isSameLine = later.location.file == cause.location.file && later.location.line == cause.location.line;
    const bool isSameCure = entry && entry->has("fix-include") && later.topic == cause.topic;
    const bool isAboutKernelName = later.message.starts_with("Error in parsing name expression");
    return derails || isAboutKernelName || isSameLine || isSameCure ||
           (later.message == cause.message && !subjectOf(cause).empty());
}
} // namespace

void findCauses(Findings& findings, const CompileJob& job) {
    constexpr size_t mostExamined = 12; // a look at a newer architecture costs a compilation
    if (hasErrors(findings))
        std::erase_if(findings, [](const Finding& finding) {
            return finding.severity != Severity::Error && contains(finding.message, "but never");
        });
    // An unknown type among a kernel's parameters makes the compiler take it for a variable, and complain of that
    // first.
    for (auto finding = findings.begin(); finding != findings.end(); ++finding)
        if (finding->message.ends_with("does not apply here")) {
            const auto unknown = std::find_if(finding, findings.end(), [&](const Finding& other) {
                return other.location.line == finding->location.line && !subjectOf(other).empty();
            });
            if (unknown != findings.end())
                std::iter_swap(finding, unknown);
        }
    Findings causes;
    for (Finding& finding : findings) {
        const auto findCause = [&] {
            return std::ranges::find_if(causes, [&](const Finding& cause) { return followsFrom(finding, cause); });
        };
        finding.facts["architecture"] = job.options.architecture;
        if (findCause() == causes.end() && causes.size() < mostExamined)
            Examination(finding, job).run();
        if (const auto cause = findCause(); cause != causes.end())
            cause->related.push_back({finding.location, "follows from it: " + std::string(lineOf(finding.message, 1))});
        else
            causes.push_back(std::move(finding));
    }
    findings = std::move(causes);
}
} // namespace wb
