#include "core/source/IndexFlow.h"

#include "core/support/Text.h"

namespace wb {
namespace {
constexpr std::string_view operandEnds = "; , && || ? : = { } < <= > >= == != return";

// The operand or initializer that starts at `first`, up to a delimiter or an unmatched bracket.
Tokens forwardFrom(Tokens tokens, size_t first, std::string_view ends) {
    size_t at = first;
    for (; at < tokens.size() && !isOneOf(tokens[at].text, ends) && !isOneOf(tokens[at].text, ") ]"); ++at)
        if (isOneOf(tokens[at].text, "( ["))
            at = closingBracket(tokens, at);
    return tokens.subspan(first, at - first);
}

Tokens backwardFrom(Tokens tokens, size_t end) {
    size_t at = end;
    for (int depth = 0; at > 0; --at) {
        const std::string_view text = tokens[at - 1].text;
        depth += int(isOneOf(text, ") ]")) - int(isOneOf(text, "( ["));
        if (depth < 0 || (depth == 0 && isOneOf(text, operandEnds)))
            break;
    }
    return tokens.subspan(at, end - at);
}

// "matrix.width" is known by its last part.
std::string_view lastPart(std::string_view name) {
    return name.substr(name.rfind('.') + 1);
}
} // namespace

IndexFlow::IndexFlow(Tokens kernel, const std::multimap<std::string, Tokens, std::less<>>& definitions)
    : m_tokens(kernel) {
    for (const auto& [name, tokens] : definitions)
        m_values[name].dependsOn |= valueOf(tokens).dependsOn;
    for (size_t at = 1; at + 1 < kernel.size(); ++at)
        if (kernel[at - 1].isWord && (kernel[at] == "=" || kernel[at] == "+=") && (at < 2 || kernel[at - 2] != "."))
            assign(kernel[at - 1].text, forwardFrom(kernel, at + 1, "; , }"));
}

void IndexFlow::assign(std::string_view name, Tokens expression) {
    Value added = valueOf(expression);
    Value& value = m_values[std::string(name)];
    value.dependsOn |= added.dependsOn;
    value.isLoaded |= added.isLoaded;
    value.sources.merge(added.sources);
    value.multipliers.merge(added.multipliers);
}

IndexFlow::Value IndexFlow::valueOf(Tokens expression) const {
    Value value;
    const auto textAt = [&](size_t at) { return at < expression.size() ? expression[at].text : ""; };
    for (size_t at = 0; at < expression.size(); ++at) {
        const std::string_view text = expression[at].text;
        if ((text == "threadIdx" || text == "blockIdx") && isOneOf(textAt(at + 2), "x y z"))
            value.dependsOn |=
                (text == "threadIdx" ? depends::thread : depends::block)(size_t(textAt(at + 2)[0] - 'x'));
        else if (text == "thread_rank" || text == "meta_group_rank")
            value.dependsOn |= depends::thread(0) | (contains(textAt(at - 2), "grid") ? depends::block(0) : 0);
        else if ((text == "/" && isOneOf(lowered(textAt(at + 1)), "32 warpsize warp_size")) ||
                 (text == ">>" && textAt(at + 1) == "5"))
            value.dependsOn |= depends::perWarp;
        if (text == "blockIdx" && textAt(at + 3) == "*")
            value.multipliers.insert(textAt(at + 4));
        if (!expression[at].isWord)
            continue;
        value.sources.insert(text);
        if (textAt(at + 1) == "[") { // a loaded value does not follow its index
            value.isLoaded = true;
            at = closingBracket(expression, at + 1);
        } else if (textAt(at - 1) == "*" || textAt(at + 1) == "*" || (textAt(at - 1) == "." && textAt(at - 3) == "*")) {
            value.multipliers.insert(text);
        }
        if (const auto known = m_values.find(text); known != m_values.end()) {
            value.dependsOn |= known->second.dependsOn;
            value.isLoaded |= known->second.isLoaded;
            value.sources.insert(known->second.sources.begin(), known->second.sources.end());
            value.multipliers.insert(known->second.multipliers.begin(), known->second.multipliers.end());
        }
    }
    return value;
}

std::vector<Tokens> IndexFlow::subscriptsOf(std::string_view array) const {
    std::vector<Tokens> subscripts;
    for (size_t at = 0; at + 2 < m_tokens.size(); ++at)
        if (array.empty() ? m_tokens[at].isWord : m_tokens[at] == array)
            for (size_t open = at + 1;
                 open + 1 < m_tokens.size() &&
                 (m_tokens[open] == "[" || (open == at + 1 && !array.empty() && m_tokens[open] == "+"));
                 open += subscripts.back().size() + 2)
                subscripts.push_back(forwardFrom(m_tokens, open + 1, "; ,"));
    return subscripts;
}

bool IndexFlow::isIndexedByThread(std::string_view array) const {
    return std::ranges::any_of(subscriptsOf(array), [&](Tokens subscript) {
        const Value value = valueOf(subscript);
        const bool isLane =
            std::ranges::any_of(value.sources, [](std::string_view name) { return contains(lowered(name), "lane"); });
        return (value.dependsOn & depends::anyThread) != 0 && (value.dependsOn & depends::perWarp) == 0 && !isLane;
    });
}

void IndexFlow::addBounds(const std::set<std::string, std::less<>>& limits, KernelHints& hints) const {
    for (size_t at = 1; at + 1 < m_tokens.size(); ++at) {
        if (!isOneOf(m_tokens[at].text, "< <= > >="))
            continue;
        const std::array sides{backwardFrom(m_tokens, at), forwardFrom(m_tokens, at + 1, operandEnds)};
        for (const size_t side : {1, 0}) {
            const Value limit = valueOf(sides[side]);
            std::vector<std::string> factors;
            for (const std::string& name : limits)
                if (limit.sources.contains(lastPart(name)) &&
                    (factors.empty() || limit.multipliers.contains(lastPart(name))) &&
                    (limit.dependsOn == 0 || containsToken(sides[side], lastPart(name))))
                    factors.push_back(name);
            if (factors.empty() || limit.isLoaded)
                continue;
            hints.bounds.push_back({joined(factors, "*"), valueOf(sides[1 - side]).dependsOn});
            break;
        }
    }
}

void IndexFlow::addTileSizes(KernelHints& hints) const {
    for (size_t at = 1; at + 1 < m_tokens.size(); ++at) {
        if (m_tokens[at] != "*")
            continue;
        const bool isMemberBefore = at >= 3 && m_tokens[at - 2] == ".";
        const std::array sides{m_tokens.subspan(isMemberBefore ? at - 3 : at - 1, isMemberBefore ? 3 : 1),
                               m_tokens.subspan(at + 1, at + 3 < m_tokens.size() && m_tokens[at + 2] == "." ? 3 : 1)};
        for (const size_t side : {0, 1})
            for (size_t axis = 0; axis < 3; ++axis) {
                const std::string factor(sides[1 - side][0].text);
                if (valueOf(sides[side]).dependsOn == depends::block(axis) && hints.tileSizes[axis].empty() &&
                    (hints.constants.contains(factor) || factor == "blockDim" || parseLiteral(factor)))
                    hints.tileSizes[axis] = factor;
            }
    }
    std::ranges::replace(hints.tileSizes, std::string("blockDim"), std::string());
}

void IndexFlow::addHints(const std::vector<Argument>& arguments, KernelHints& hints) const {
    hints.indicesUsed = valueOf(m_tokens).dependsOn;
    std::set<std::string_view> inSubscripts;
    std::set<std::string_view> multipliers;
    for (const Tokens subscript : subscriptsOf("")) {
        Value value = valueOf(subscript);
        hints.indicesUsed |= value.dependsOn;
        inSubscripts.merge(value.sources);
        multipliers.merge(value.multipliers);
    }
    for (const auto& [name, value] : m_values) // an offset that is added to a pointer is in no subscript
        if ((value.dependsOn & depends::anyBlock) != 0)
            multipliers.insert(value.multipliers.begin(), value.multipliers.end());
    std::set<std::string, std::less<>> integers;
    for (const Argument& argument : arguments)
        if (argument.kind == Argument::Kind::Scalar && !isFloat(argument.element.fields[0].scalar))
            integers.insert(argument.name);

    for (const Argument& argument : arguments) {
        const std::string_view name = lastPart(argument.name);
        if (argument.kind != Argument::Kind::Buffer)
            continue;
        for (const Tokens subscript : subscriptsOf(name))
            for (const std::string& scalar : integers)
                if (valueOf(subscript).multipliers.contains(lastPart(scalar))) {
                    hints.rowLengths.try_emplace(argument.name, scalar);
                    multipliers.insert(lastPart(scalar));
                }
        if (inSubscripts.contains(name) && !isFloat(argument.element.fields[0].scalar))
            hints.indexBuffers.push_back(argument.name);
        for (size_t at = 0; at + 2 < m_tokens.size(); ++at)
            if (m_tokens[at].text.starts_with("atomic") && m_tokens[at + 1] == "(" &&
                containsToken(m_tokens.subspan(at + 2, std::min<size_t>(2, m_tokens.size() - at - 2)), name))
                hints.atomicTargets.push_back(argument.name);
    }
    std::ranges::copy_if(integers, std::back_inserter(hints.multipliers),
                         [&](const std::string& scalar) { return multipliers.contains(lastPart(scalar)); });
    for (const auto& [name, value] : hints.constants)
        if (value >= 8)
            integers.insert(name);
    addBounds(integers, hints);
    addTileSizes(hints);
}
} // namespace wb
