#include "core/compile/GuessedConstants.h"

#include "core/host/LaunchReader.h"
#include "core/support/Names.h"
#include "core/support/Text.h"

#include <cmath>

namespace wb {
namespace {
double likelyInteger(std::string_view name, const Reach& reach) {
    const std::string plain = lowered(name);
    const auto has = [&](std::string_view words) { return names::hasPart(name, words); };
    const bool isPlanar = reach.namesThreadAxis[1] || reach.namesBlockAxis[1];
    if (has("warp warpsize") && !has("per warps m n k tile"))
        return 32;
    if (has("wmma mma"))
        return has("mma") && has("n") ? 8 : 16;
    if (has("threads tpb nthreads") && !has("x y"))
        return 256;
    if (has("stage stages"))
        return 2;
    if (has("pad padding offset"))
        return 0;
    if (has("radius item items vec unroll per factor coarse coarsen pack ilp strip wpt warps") ||
        isOneOf(plain, "tm tn rm rn"))
        return 4;
    if (isOneOf(plain, "bm bn") || (has("block tile") && has("m n")))
        return 64;
    if (plain == "bk" || (has("block tile") && has("k")) || (has("block") && has("rows")))
        return 8;
    if (has("tile ts") || (isPlanar && has("block blocksize bs bx by")))
        return 16;
    if (has("head"))
        return 64;
    if (!isPlanar && isOneOf(plain, "n size length len count"))
        return 1024;
    return names::usualSetting(name).value_or(isPlanar && !names::isSize(name) ? 16 : 256);
}

std::string firstFunctor(const Translation& translation) {
    for (const CXCursor& cursor : translation.declarations())
        if (cursor.kind == CXCursor_StructDecl || cursor.kind == CXCursor_ClassDecl ||
            cursor.kind == CXCursor_ClassTemplate)
            for (const CXCursor& member : childrenOf(cursor))
                if (nameOf(member) == "operator()")
                    return qualifiedNameOf(cursor) + (cursor.kind == CXCursor_ClassTemplate ? "<float>" : "");
    return "float";
}

// As in `Op op`, and later `op(x)` or `op.apply`.
bool isTypeOfCallable(Tokens kernel, const std::string& type) {
    for (size_t at = 0; at + 2 < kernel.size(); ++at) {
        if (kernel[at] != type || !kernel[at + 1].isWord || !isOneOf(kernel[at + 2].text, ", )"))
            continue;
        for (size_t use = at + 2; use + 1 < kernel.size(); ++use)
            if (kernel[use] == kernel[at + 1].text && isOneOf(kernel[use + 1].text, "( ."))
                return true;
    }
    return false;
}

std::string likelyArgument(const Translation& translation, Tokens kernel, CXCursor parameter, const Reach& reach,
                           const std::string& likelyType) {
    const std::string name = nameOf(parameter);
    if (parameter.kind == CXCursor_TemplateTypeParameter) {
        if (names::hasPart(name, "op operation operator func function functor fn pred predicate f") ||
            isTypeOfCallable(kernel, name))
            return firstFunctor(translation);
        return names::hasPart(name, "index idx size offset int integer") ? "int" : likelyType;
    }
    const CXType type = clang_getCanonicalType(clang_getCursorType(parameter));
    if (type.kind == CXType_Enum)
        for (const CXCursor& constant : childrenOf(clang_getTypeDeclaration(type)))
            if (constant.kind == CXCursor_EnumConstantDecl)
                return qualifiedNameOf(constant);
    return type.kind == CXType_Bool ? "false" : Formula::of(likelyInteger(name, reach)).text();
}

// The default as written, with the values of the parameters before it.
std::string defaultOf(Tokens parameter, const std::vector<Constant>& earlier) {
    std::string text;
    const auto equals = std::ranges::find(parameter, "=", &Token::text);
    for (auto token = equals == parameter.end() ? equals : equals + 1; token != parameter.end(); ++token) {
        const auto known = std::ranges::find(earlier, token->text, &Constant::name);
        text += token->isWord && (token - 1)->isWord ? " " : "";
        text += known != earlier.end() ? known->text : token->text;
    }
    return text;
}

// Tries the powers of two, with as few steps away from the first guess as will do.
class Solver {
public:
    Solver(std::vector<Formula> conditions, std::vector<Constant>& constants) : m_conditions(std::move(conditions)) {
        for (Constant& constant : constants)
            if (const std::optional<Exact> value = parseLiteral(constant.text)) {
                m_numbers[constant.name] = double(*value);
                if (constant.isInvented && *value > 0)
                    m_free.push_back(&constant);
            }
    }

    void solve() {
        constexpr int mostDoublings = 8;
        for (int doublings = 0; doublings <= mostDoublings; ++doublings)
            if (search(0, doublings)) {
                for (Constant* constant : m_free) {
                    constant->text = Formula::of(m_numbers[constant->name]).text();
                    if (!m_conditions.empty())
                        constant->reason = "It satisfies the kernel's assertions.";
                }
                return;
            }
    }

private:
    bool search(size_t index, int doublings) {
        if (index == m_free.size()) {
            --m_triesLeft;
            return doublings == 0 && std::ranges::none_of(m_conditions, [&](const Formula& condition) {
                       return condition.valueFor(m_numbers) == 0.0;
                   });
        }
        double& number = m_numbers[m_free[index]->name];
        const double first = number;
        for (int step = -doublings; step <= doublings && m_triesLeft > 0; ++step) {
            number = std::ldexp(first, step);
            if (number >= 1 && number == std::floor(number) && search(index + 1, doublings - std::abs(step)))
                return true;
        }
        number = first;
        return false;
    }

    std::vector<Formula> m_conditions;
    std::vector<Constant*> m_free;
    Numbers m_numbers;
    int m_triesLeft = 200'000;
};
} // namespace

std::vector<Constant> templateArgumentsFor(const host::Program& program, const KernelChoice& kernel, const Reach& reach,
                                           const std::optional<LaunchSite>& site, const Settings& settings,
                                           const std::string& likelyType) {
    const Translation& translation = program.source().translation;
    std::vector<Constant> constants;
    for (const CXCursor& parameter : childrenOf(kernel.declaration)) {
        const bool isType = parameter.kind == CXCursor_TemplateTypeParameter;
        const Tokens tokens = translation.tokensOf(parameter);
        if ((!isType && parameter.kind != CXCursor_NonTypeTemplateParameter) || containsToken(tokens, "..."))
            continue;
        Constant constant{.name = nameOf(parameter),
                          .declaration =
                              isType ? "typename" : take(clang_getTypeSpelling(clang_getCursorType(parameter)))};
        const size_t index = constants.size();
        if (constant.name.empty() && containsToken(tokens, "=")) // as in `typename = std::enable_if_t<...>`
            break;
        if (settings.contains(constant.name)) {
            constant.text = settings.at(constant.name);
        } else if (site && index < site->templateArguments.size() && !site->templateArguments[index].empty()) {
            constant.text = site->templateArguments[index];
            constant.reason = fmt::format("As in the launch on line {}.", site->location.line);
        } else if (containsToken(tokens, "=")) {
            constant.text = defaultOf(tokens, constants);
            constant.reason = "The template's default.";
        } else {
            constant.text =
                likelyArgument(translation, translation.tokensOf(kernel.declaration), parameter, reach, likelyType);
            constant.reason = isType ? "Nothing states this type." : "A usual value for a parameter of this name.";
            constant.isInvented = !isType && constant.declaration != "bool";
        }
        constants.push_back(std::move(constant));
    }
    if (std::ranges::any_of(constants, &Constant::isInvented))
        Solver(host::templateConditions(program, nameOf(kernel.declaration)), constants).solve();
    return constants;
}

std::string argumentListOf(const std::vector<Constant>& arguments) {
    std::vector<std::string> texts(arguments.size());
    std::ranges::transform(arguments, texts.begin(), &Constant::text);
    return "<" + joined(texts, ", ") + ">";
}

std::optional<Constant> macroFor(const std::string& name, const Reach& reach, const Settings& settings) {
    for (const Chunk* chunk : reach.chunks)
        for (size_t at = 0; at + 1 < chunk->tokens.size(); ++at)
            if (chunk->tokens[at] == name &&
                (chunk->tokens[at + 1].isWord || isOneOf(chunk->tokens[at + 1].text, "( [ . :: =")))
                return std::nullopt;
    Constant macro{.name = name, .declaration = "#define"};
    if (settings.contains(name)) {
        macro.text = settings.at(name);
        return macro;
    }
    const bool isCount = names::isSize(name) || names::usualSetting(name) ||
                         names::hasPart(name, "block blocks tile threads warp per bins radius");
    const std::optional<double> real = isCount || name.size() == 1 ? std::nullopt : names::usualReal(name);
    macro.isInvented = !real || *real <= 0;
    macro.text = macro.isInvented ? Formula::of(likelyInteger(name, reach)).text() : fmt::format("{:#}f", *real);
    macro.reason = "The source does not define it. This is a usual value for its name.";
    return macro;
}
} // namespace wb
