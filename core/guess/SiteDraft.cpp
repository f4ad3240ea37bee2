// The part of a draft that the file's own launch states.
#include "core/guess/SiteSizes.h"
#include "core/support/Names.h"
#include "core/support/Text.h"

#include <cmath>
#include <ranges>

namespace wb::guess {
namespace {
std::vector<std::string> textsOf(const std::vector<Formula>& formulas) {
    std::vector<std::string> texts(formulas.size());
    std::ranges::transform(formulas, texts.begin(), &Formula::text);
    return texts;
}

std::vector<Formula> extentsOf(const LaunchSite::Array& array, const Argument& buffer) {
    if (!array.bytes)
        return array.extents;
    const Formula count =
        quotientOf(*array.bytes, Formula::of(double(buffer.element.bytes * countOf(buffer.innerShape))));
    const bool isWhole = count.head != "/" && count.number == std::floor(count.number);
    std::vector<Formula> extents = !isWhole ? std::vector<Formula>() : count.factors();
    // `3 * n` is n triples more often than three rows.
    std::ranges::stable_partition(extents,
                                  [](const Formula& extent) { return !extent.isNumber() || extent.number > 4; });
    return extents;
}

class SiteReader {
public:
    SiteReader(const Problem& problem, const LaunchSite& site, Draft& draft)
        : m_problem(problem), m_site(site), m_draft(draft),
          m_where(fmt::format("the launch on line {}", site.location.line)) {}

    void read(int shrinking) {
        const bool hasAccessors = std::ranges::any_of(m_problem.signature.arguments, &Argument::rank);
        if (hasAccessors) { // their extents are fields of their own, which the launcher knows by other names
            if (!m_site.block.empty() && productOf(m_site.block).isNumber())
                takeBlock();
            return;
        }
        takeArrays();
        listSizes();
        takeSizesFromBuffers(m_problem, m_draft);
        const Numbers known = knownNumbers();
        const Numbers numbers = sizesFor(m_problem, m_site, known, shrinking);
        for (const LaunchSite::Size& size : m_site.sizes)
            if (isField(size) && !m_draft.fields.contains(size.name))
                takeSize(size, numbers.at(size.name));
        for (const auto& [name, formula] : m_site.scalars)
            takeScalar(name, formula, numbers);
        if (!m_site.block.empty())
            takeBlock();
        if (m_site.sharedBytes && !m_site.sharedBytes->is(0) &&
            (!m_problem.isGiven(field::block) || followsBlock(*m_site.sharedBytes)))
            m_draft.guess(field::shared, m_site.sharedBytes->text(), "As in " + m_where + ".");
        if (!m_site.grid.empty())
            takeGrid();
    }

private:
    bool isUsed(const std::string& name) const {
        std::vector<Formula> formulas = m_site.grid;
        std::ranges::copy(m_site.block, std::back_inserter(formulas));
        formulas.push_back(m_site.sharedBytes.value_or(Formula()));
        for (const auto& [scalar, formula] : m_site.scalars)
            if (m_problem.argument(scalar))
                formulas.push_back(formula);
        return productOf(formulas).names().contains(name);
    }

    bool isField(const LaunchSite::Size& size) const {
        const Argument* argument = m_problem.argument(size.name);
        if (!argument)
            return isUsed(size.name);
        // What the host code does not state either is left to the kernel's own evidence.
        return argument->kind == Argument::Kind::Scalar && !isFloat(argument->element.fields[0].scalar) &&
               (size.stated || isUsed(size.name) || isListed(m_draft.sizes, size.name));
    }

    bool isKnown(const Formula& formula) const {
        return std::ranges::all_of(formula.names(), [&](const std::string& name) {
            const auto size = std::ranges::find(m_site.sizes, name, &LaunchSite::Size::name);
            return size == m_site.sizes.end() || isField(*size);
        });
    }

    static bool followsBlock(const Formula& formula) {
        return std::ranges::any_of(formula.names(), [](const std::string& name) { return name.starts_with("block."); });
    }

    void takeArrays() {
        for (const auto& [name, array] : m_site.arrays) {
            const Argument* buffer = m_problem.argument(name);
            if (!buffer || buffer->kind != Argument::Kind::Buffer)
                continue;
            if (const std::vector<Formula> extents = extentsOf(array, *buffer);
                !extents.empty() && isKnown(productOf(extents)))
                m_draft.shapes[name] = textsOf(extents);
            if (!array.contents.empty())
                m_draft.contents[name] = array.contents;
        }
    }

    // A count that the host works out from several sizes gives way to those.
    void listSizes() {
        std::erase_if(m_draft.sizes, [&](const std::string& name) {
            const auto derived = m_site.scalars.find(name);
            return derived != m_site.scalars.end() && derived->second.head == "*";
        });
        for (const LaunchSite::Size& size : m_site.sizes | std::views::reverse)
            if (isField(size) && !m_problem.argument(size.name)) {
                m_draft.sizes.push_back(size.name);
                m_draft.ownSizes.insert(m_draft.ownSizes.begin(), size.name);
            }
        if (m_site.grid.size() > 1 && !m_site.grid[1].is(1))
            std::ranges::stable_partition(m_draft.sizes, [&](const std::string& name) {
                return m_site.grid[0].names().contains(name) && !names::isBatch(name);
            });
        std::ranges::stable_partition(m_draft.sizes, [&](const std::string& name) {
            const auto size = std::ranges::find(m_site.sizes, name, &LaunchSite::Size::name);
            return size != m_site.sizes.end() && !(size->isFixed && size->stated);
        });
    }

    Numbers knownNumbers() const {
        Numbers known = m_problem.hints().constants;
        Draft named = m_draft;
        for (const std::string& size : m_draft.ownSizes)
            named.guess(size, "", "");
        const LaunchSpec spec = named.spec(m_problem);
        Evaluation evaluation(m_problem.signature, spec, m_problem.folder);
        for (const LaunchSite::Size& size : m_site.sizes)
            if (const Result<Exact> value = evaluation.value(spec.text(size.name)))
                known[size.name] = double(*value);
        return known;
    }

    void takeSize(const LaunchSite::Size& size, double value) {
        const std::string text = Formula::of(value).text();
        if (size.stated == value)
            m_draft.guess(size.name, text, "As stated for " + m_where + ".");
        else if (size.stated)
            m_draft.guess(
                size.name, text,
                fmt::format("It is {} for {}. Less is quicker to run and to look at.", *size.stated, m_where));
        else
            m_draft.guess(size.name, text, fmt::format("A small value that suits {}.", m_where));
        if (size.stated != value)
            m_draft.freeSizes.push_back(size.name);
    }

    void takeScalar(const std::string& name, const Formula& formula, const Numbers& numbers) {
        const Argument* scalar = m_problem.argument(name);
        if (!scalar || scalar->kind != Argument::Kind::Scalar || !isKnown(formula))
            return;
        const Scalar type = scalar->element.fields[0].scalar;
        std::array<std::byte, 8> bytes{};
        if (storeScalar(type, bytes.data(), formula.valueFor(numbers).value_or(0)))
            m_draft.guess(name, formula.isNumber() ? formatScalar(type, formula.number) : formula.text(),
                          "As in " + m_where + ".");
    }

    void takeBlock() {
        m_draft.guess(field::block, listOf(textsOf(m_site.block)), "As in " + m_where + ".");
        m_draft.isBlockStated = true;
    }

    // The kernel's own bound gives a grid that follows the user's block and sizes, where the launcher's may not.
    void takeGrid() {
        const bool overridesDerived = std::ranges::any_of(m_site.scalars, [&](const auto& entry) {
            return m_problem.isGiven(entry.first) && isListed(m_problem.hints().limits, entry.first);
        });
        Draft stated = m_draft;
        stated.guess(field::grid, listOf(textsOf(m_site.grid)), "As in " + m_where + ".");
        Draft derived = m_draft;
        derived.fields[field::grid] = gridFromKernel(m_problem, m_draft);
        const auto gridOf = [&](const Draft& draft) {
            LaunchSpec spec = draft.spec(m_problem);
            spec.block = draft.fields.contains(field::block) ? draft.fields.at(field::block).text : spec.block;
            return Evaluation(m_problem.signature, spec, m_problem.folder).extent(field::grid).value_or(Dim3{0, 0, 0});
        };
        const bool isSame = gridOf(stated) == gridOf(derived) && m_problem.hints().boundOf(0);
        m_draft.fields[field::grid] = stated.fields[field::grid];
        if (isSame || (overridesDerived && m_problem.hints().boundOf(0)))
            m_draft.fields[field::grid].text = derived.fields[field::grid].text;
        m_draft.isFromSite = m_draft.isBlockStated;
    }

    const Problem& m_problem;
    const LaunchSite& m_site;
    Draft& m_draft;
    const std::string m_where;
};
} // namespace

void draftFromSite(const Problem& problem, const LaunchSite& site, int shrinking, Draft& draft) {
    // Where the runtime chooses a pitch, the host code does not say what it is.
    LaunchSite usable = site;
    const auto isUnstated = [&](const std::string& name) {
        const auto size = std::ranges::find(site.sizes, name, &LaunchSite::Size::name);
        return size != site.sizes.end() && !size->stated && !problem.argument(name) &&
               !productOf(site.grid).names().contains(name);
    };
    std::erase_if(usable.scalars, [&](const auto& entry) {
        return isPitch(problem.hints(), entry.first) && std::ranges::any_of(entry.second.names(), isUnstated);
    });
    if (site.sharedBytes && std::ranges::any_of(site.sharedBytes->names(), [&](const std::string& name) {
            return isUnstated(name) && !productOf(site.block).names().contains(name);
        }))
        usable.sharedBytes.reset();
    SiteReader(problem, usable, draft).read(shrinking);
}
} // namespace wb::guess
