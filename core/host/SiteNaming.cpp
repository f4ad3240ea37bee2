#include "core/host/SiteNaming.h"

#include "core/support/Text.h"

namespace wb::host {
namespace {
bool isPointer(const Parameter& parameter) {
    return containsToken(parameter.type, "*");
}

class Naming {
public:
    Naming(const LaunchValues& values, Knowledge knowledge) : m_values(values), m_knowledge(std::move(knowledge)) {}

    LaunchSite site() {
        for (const LaunchValues::Given& given : m_values.arguments)
            m_taken.emplace(given.parameter.name);
        tieCountsToExtents();
        pinSizes();
        for (const LaunchValues::Given& given : m_values.templateArguments)
            m_site.templateArguments.push_back(templateArgument(given));
        for (const LaunchValues::Given& given : m_values.arguments)
            if (!isPointer(given.parameter))
                collectScalars(std::string(given.parameter.name), given.value);
        for (const Value& axis : m_values.block.members)
            for (const std::string& origin : axis.formula.value_or(Formula()).names())
                m_knowledge.origins[origin].isFixed = true;
        for (const Value& axis : m_values.grid.members)
            fixDivisors(axis.formula.value_or(Formula()));
        for (const auto& [name, value] : m_scalars)
            if (const std::string origin = value.origin();
                !origin.empty() && !m_names.contains(origin) && !value.isReal)
                addSize(origin, name);
        m_site.block = axesOf(m_values.block);
        for (const Value& axis : m_values.block.members) // so that the grid follows when the user changes the block
            if (!axis.origin().empty() && !m_site.block.empty())
                m_names.try_emplace(axis.origin(), Formula::named("block." + axis.name));
        m_site.grid = axesOf(m_values.grid);
        if (m_values.sharedBytes.formula)
            m_site.sharedBytes = renamed(*m_values.sharedBytes.formula);
        for (const auto& [name, value] : m_scalars)
            addScalar(name, value);
        for (const LaunchValues::Given& given : m_values.arguments)
            addArrays(std::string(given.parameter.name), given.value);
        for (const Formula& condition : m_knowledge.conditions)
            if (isNamed(condition) && !renamed(condition).isNumber())
                m_site.conditions.push_back(renamed(condition));
        return m_site;
    }

private:
    // A tensor has as many elements as its extents say.
    void tieCountsToExtents() {
        for (const auto& [tensor, unused] : std::map(m_knowledge.origins))
            if (const size_t rank = rankOf(tensor); rank > 0) {
                std::vector<Formula>& extents = m_knowledge.origins[tensor].array.extents;
                for (size_t axis = 0; axis < rank; ++axis)
                    extents.push_back(Formula::named(fmt::format("{}.size{}", tensor, axis)));
                m_counts[tensor + ".numel"] = productOf(extents);
            }
    }

    // As far as the host code has asked for its extents.
    size_t rankOf(const std::string& tensor) const {
        std::set<std::string> mentioned;
        for (const LaunchValues::Given& given : m_values.arguments)
            mentioned.merge(given.value.formula.value_or(Formula()).names());
        for (const Value& axis : m_values.grid.members)
            mentioned.merge(axis.formula.value_or(Formula()).names());
        constexpr size_t highestRank = 6;
        size_t rank = highestRank;
        while (rank > 0 && !mentioned.contains(fmt::format("{}.size{}", tensor, rank - 1)))
            --rank;
        return rank;
    }

    void fixDivisors(const Formula& formula) {
        if (formula.head == "/")
            for (const std::string& origin : formula.parts[1].names())
                m_knowledge.origins[origin].isFixed = true;
        for (const Formula& part : formula.parts)
            fixDivisors(part);
    }

    // `case 256:` says what the size is.
    void pinSizes() {
        for (const Formula& condition : m_knowledge.conditions)
            if (condition.head == "==" && condition.parts[0].isName() && condition.parts[1].isNumber()) {
                Origin& origin = m_knowledge.origins[condition.parts[0].head];
                origin.stated = condition.parts[1].number;
                origin.isFixed = true;
            }
    }

    std::string templateArgument(const LaunchValues::Given& given) {
        if (!given.value.formula)
            return given.text;
        Numbers stated;
        for (const std::string& name : given.value.formula->names()) {
            Origin& origin = m_knowledge.origins[name];
            origin.isFixed = true;
            if (origin.stated)
                stated[name] = *origin.stated;
        }
        if (const std::string origin = given.value.origin(); !origin.empty() && !given.parameter.name.empty())
            m_names.try_emplace(origin, Formula::named(*m_taken.emplace(given.parameter.name).first));
        const std::optional<double> value = given.value.formula->valueFor(stated);
        if (value && containsToken(given.parameter.type, "bool"))
            return *value != 0 ? "true" : "false";
        return value ? Formula::of(*value).text() : "";
    }

    void collectScalars(const std::string& name, const Value& value) {
        for (const Value& member : value.members)
            collectScalars(name + "." + member.name, member);
        if (value.formula && value.members.empty())
            m_scalars.emplace_back(name, Value{.formula = value.formula->with(m_counts), .isReal = value.isReal});
    }

    void addSize(const std::string& name, const std::string& label) {
        const Origin& origin = m_knowledge.origins[name];
        m_names[name] = Formula::named(label);
        m_taken.insert(label);
        m_site.sizes.push_back({.name = label, .stated = origin.stated, .isFixed = origin.isFixed});
    }

    // "x#3.size1" is x_size1, unless a variable has held it.
    std::string labelFor(const std::string& name) {
        std::string label = m_knowledge.origins[name].label;
        if (label.empty()) {
            const size_t dot = std::min(name.find('.'), name.size());
            label = m_knowledge.origins[name.substr(0, dot)].label + replaced(name.substr(dot), ".", "_");
        }
        while (label.empty() || m_taken.contains(label) || isOneOf(label, "grid block pi i x y z c") ||
               Formula::isFunction(label, 1) || Formula::isFunction(label, 2))
            label += label.empty() ? "size" : "_";
        return label;
    }

    bool isNamed(const Formula& formula) {
        return std::ranges::all_of(formula.with(m_counts).names(), [&](const std::string& origin) {
            return m_names.contains(origin) || m_knowledge.origins[origin].stated;
        });
    }

    // With `addsSizes`, the origins that have no name yet become sizes. Otherwise they keep the value that is stated.
    Formula renamed(const Formula& formula, bool addsSizes = false) {
        const Formula whole = formula.with(m_counts);
        std::map<std::string, Formula> replacements;
        for (const std::string& name : whole.names()) {
            const Origin& origin = m_knowledge.origins[name];
            if (!m_names.contains(name) && (!origin.stated || (addsSizes && !origin.isFixed)))
                addSize(name, labelFor(name));
            replacements[name] = m_names.contains(name) ? m_names[name] : Formula::of(origin.stated.value_or(0));
        }
        return whole.with(replacements);
    }

    std::vector<Formula> axesOf(const Value& extent) {
        std::vector<Formula> axes;
        for (const char* axis : {"x", "y", "z"}) {
            const Value value = extent.member(axis);
            if (!value.formula)
                return {};
            axes.push_back(renamed(*value.formula, true));
        }
        return axes;
    }

    void addScalar(const std::string& name, const Value& value) {
        const Formula formula = value.formula.value_or(Formula());
        if (value.isReal && !isNamed(formula))
            return;
        if (const Formula own = renamed(formula, !value.isReal); own != Formula::named(name))
            m_site.scalars[name] = own;
    }

    void addArrays(const std::string& name, const Value& value) {
        for (const Value& member : value.members)
            addArrays(name + "." + member.name, member);
        if (value.origin().empty())
            return;
        const Origin origin = m_knowledge.origins[value.origin()];
        LaunchSite::Array array{.contents = origin.array.contents};
        const std::vector<Formula> extents =
            origin.shapedLike.empty() ? origin.array.extents : m_knowledge.origins[origin.shapedLike].array.extents;
        if (isNamed(productOf(extents)))
            for (const Formula& extent : extents)
                array.extents.push_back(renamed(extent));
        if (origin.array.bytes && isNamed(*origin.array.bytes))
            array.bytes = renamed(*origin.array.bytes);
        if (array.bytes || !array.extents.empty() || !array.contents.empty())
            m_site.arrays[name] = array;
    }

    const LaunchValues& m_values;
    Knowledge m_knowledge;
    std::vector<std::pair<std::string, Value>> m_scalars;
    std::map<std::string, Formula> m_counts;
    std::map<std::string, Formula> m_names; ///< By origin.
    std::set<std::string> m_taken;
    LaunchSite m_site;
};
} // namespace

LaunchSite siteOf(const LaunchValues& values, Knowledge knowledge) {
    return Naming(values, std::move(knowledge)).site();
}
} // namespace wb::host
