#include "core/paste/Lift.h"

#include "core/support/Text.h"

#include <re2/re2.h>

#include <algorithm>

namespace wb {
namespace {
struct Passage {
    size_t begin = 0;
    size_t end = 0;
    std::string prefix;      ///< Of a Python string.
    bool isTemplate = false; ///< % or format() is applied to it.
};

bool found(std::string_view text, const RE2& pattern) {
    return RE2::PartialMatch({text.data(), text.size()}, pattern);
}

bool holdsDeviceCode(std::string_view text) {
    static const RE2 keyword(R"((?s)__(global|device|constant)__.*[{;]|(?m)^\s*#\s*(define|include)\b)", RE2::Latin1);
    return found(text, keyword);
}

std::string_view within(std::string_view text, const Passage& passage) {
    return text.substr(passage.begin, passage.end - passage.begin);
}

std::vector<Passage> pythonStrings(std::string_view text) {
    std::vector<Passage> strings;
    for (size_t at = text.find_first_of("#\"'"); at < text.size(); at = text.find_first_of("#\"'", at)) {
        if (text[at] == '#') {
            at = text.find('\n', at);
            continue;
        }
        const std::string quotes(text.substr(at, 3) == std::string(3, text[at]) ? 3 : 1, text[at]);
        size_t start = at;
        while (start > 0 && isWordCharacter(text[start - 1]))
            --start;
        Passage string{
            .begin = at + quotes.size(), .end = at + quotes.size(), .prefix = lowered(text.substr(start, at - start))};
        while (string.end < text.size() && !text.substr(string.end).starts_with(quotes) &&
               (quotes.size() == 3 || text[string.end] != '\n'))
            string.end = std::min(string.end + (text[string.end] == '\\' ? 2 : 1), text.size());
        at = std::min(string.end + quotes.size(), text.size());
        const std::string_view after = trimmed(text.substr(at, 12));
        string.isTemplate = after.starts_with('%') || after.starts_with(".format");
        strings.push_back(std::move(string));
    }
    return strings;
}

std::vector<Passage> fencedBlocks(std::string_view text) {
    std::vector<Passage> blocks;
    std::optional<size_t> open;
    for (const std::string_view line : split(text, '\n')) {
        if (!trimmed(line).starts_with("```") && !trimmed(line).starts_with("~~~"))
            continue;
        const auto offset = size_t(line.data() - text.data());
        if (open)
            blocks.push_back({.begin = *open, .end = offset});
        open = open ? std::nullopt : std::optional(offset + line.size());
    }
    return blocks;
}

std::string only(std::string_view text, const std::vector<Passage>& passages) {
    std::string result(text);
    std::ranges::replace_if(
        result, [](char character) { return character != '\n' && character != '\r'; }, ' ');
    for (const Passage& passage : passages)
        result.replace(passage.begin, passage.end - passage.begin, within(text, passage));
    return result;
}

// Does what Python would do to the string. A placeholder becomes a plain name, and so a constant that can be set.
std::string unescaped(std::string code, const Passage& string) {
    static const RE2 placeholder(R"(%\((\w+)\)[sdif]|\$\{(\w+)\}|\$(\w+))", RE2::Latin1);
    static const RE2 braced(R"(\{\{|\}\}|\{\w+\})", RE2::Latin1);
    if (!contains(string.prefix, "r")) {
        static const RE2 escape(R"(\\([\\"']))", RE2::Latin1);
        RE2::GlobalReplace(&code, escape, "\\1");
    }
    RE2::GlobalReplace(&code, placeholder, R"(\1\2\3)");
    if (string.isTemplate)
        code = replaced(code, "%%", "% ");
    if (!contains(string.prefix, "f") && !(string.isTemplate && contains(code, "{{")))
        return code;
    re2::StringPiece match;
    for (size_t at = 0; braced.Match(code, at, code.size(), RE2::UNANCHORED, &match, 1);) {
        const auto begin = size_t(match.data() - code.data());
        at = begin + match.size();
        code[at - 1] = ' ';
        if (match.size() > 2)
            code[begin] = ' ';
    }
    return code;
}

// `TILE = 16` in the script gives the placeholder its value. The definition takes the place of that line.
void defineFromScript(std::string_view script, std::string& lifted) {
    static const RE2 assignment(R"((\w+)\s*=\s*([\d.]+(?:e-?\d+)?)\s*(?:#.*)?\r?)", RE2::Latin1);
    const std::vector<std::string_view> scriptLines = split(script, '\n');
    const std::vector<std::string_view> liftedLines = split(lifted, '\n');
    std::vector<std::string> lines(liftedLines.begin(), liftedLines.end());
    const auto firstCode = std::ranges::find_if(lines, [](const std::string& line) { return !trimmed(line).empty(); });
    for (auto line = lines.begin(); line != firstCode; ++line) {
        const std::string_view original = scriptLines[size_t(line - lines.begin())];
        std::string name;
        std::string value;
        if (RE2::FullMatch({original.data(), original.size()}, assignment, &name, &value) &&
            (contains(script, "{" + name + "}") || contains(script, "%(" + name + ")") ||
             contains(script, "$" + name)) &&
            name != lowered(name))
            *line = "#define " + name + " " + value;
    }
    lifted = joined(lines, "\n");
}

std::string liftedFromPython(std::string_view text) {
    std::string lifted;
    size_t copied = 0;
    for (const Passage& string : pythonStrings(text)) {
        if (!holdsDeviceCode(within(text, string)))
            continue;
        lifted += only(text.substr(copied, string.begin - copied), {});
        lifted += unescaped(std::string(within(text, string)), string);
        copied = string.end;
    }
    lifted += only(text.substr(copied), {});
    defineFromScript(text, lifted);
    return lifted;
}

// An answer shows fragments too, which cannot stand at the top of a file.
bool standsAlone(std::string_view block) {
    static const RE2 definition(
        R"((?m)^\s{0,4}(struct|class|template|typedef|constexpr|const|(static |inline )*(void|int) \w+\(.*\)\s*\{))",
        RE2::Latin1);
    static const RE2 statementFirst(R"(\A\s*(//.*\s*)*(dim3|for|if|\w+\s*<<<|\w+[\[(]|\w+ = ))", RE2::Latin1);
    return (holdsDeviceCode(block) || (found(block, definition) && contains(block, "{"))) &&
           !found(block, statementFirst);
}

// Where an answer shows a kernel twice, the later one is the corrected one.
void dropEarlierVersions(std::string_view text, std::vector<Passage>& blocks) {
    static const RE2 kernel(R"(__global__[^(;]*?(\w+)\s*\()", RE2::Latin1);
    const auto kernelIn = [&](const Passage& block) {
        std::string name;
        RE2::PartialMatch(std::string(within(text, block)), kernel, &name);
        return name;
    };
    std::vector<Passage> kept;
    for (auto block = blocks.begin(); block != blocks.end(); ++block)
        if (const std::string name = kernelIn(*block);
            name.empty() ||
            std::none_of(block + 1, blocks.end(), [&](const Passage& later) { return kernelIn(later) == name; }))
            kept.push_back(*block);
    blocks = kept;
}
} // namespace

bool isPythonWithKernels(std::string_view text) {
    if (!contains(text, "__global__") || (!contains(text, "\"\"\"") && !contains(text, "'''")))
        return false;
    std::vector<Passage> strings = pythonStrings(text);
    std::erase_if(strings, [&](const Passage& string) {
        return string.begin < 3 || text[string.begin - 3] != text[string.begin - 1];
    });
    const size_t kernel = text.find("__global__");
    static const RE2 python(
        R"((?m)^\s*(import \w|from [\w.]+ import |def \w+\()|=\s*[\w.]*\(?\s*(\w+=)?[rf]*("""|'''))", RE2::Latin1);
    return found(text.substr(0, kernel), python) && std::ranges::any_of(strings, [&](const Passage& string) {
               return contains(within(text, string), "__global__");
           });
}

std::optional<std::string> liftedKernels(std::string_view text) {
    if (!contains(text, "__global__"))
        return std::nullopt;
    std::vector<Passage> blocks = fencedBlocks(text);
    // A comment in CUDA code may show an example between fences.
    static const RE2 kernelOutside(R"((?m)^[^`\n]*__global__\s+(\w+\s+)*\w+\s*\(|^\s*/\*)", RE2::Latin1);
    std::string outside(text);
    for (const Passage& block : blocks)
        std::fill(outside.begin() + ptrdiff_t(block.begin), outside.begin() + ptrdiff_t(block.end), ' ');
    if (blocks.empty() || found(outside, kernelOutside))
        return isPythonWithKernels(text) ? std::optional(liftedFromPython(text)) : std::nullopt;
    for (const Passage& block : blocks)
        if (isPythonWithKernels(within(text, block)))
            return liftedFromPython(only(text, {block}));
    std::erase_if(blocks, [&](const Passage& block) { return !standsAlone(within(text, block)); });
    dropEarlierVersions(text, blocks);
    return blocks.empty() ? std::nullopt : std::optional(only(text, blocks));
}
} // namespace wb
