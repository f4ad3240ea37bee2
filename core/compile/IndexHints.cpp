#include "core/compile/IndexHints.h"

#include "core/compile/IndexFlow.h"
#include "core/ptx/Parser.h"
#include "core/support/Names.h"
#include "core/support/Text.h"

#include <bit>
#include <cmath>

namespace wb {
namespace {
using Atom = IndexFlow::Atom;

void addOnce(std::vector<std::string>& list, const std::string& name) {
    if (std::ranges::count(list, name) == 0)
        list.push_back(name);
}

double tidied(double number) {
    return std::fabs(number - std::round(number)) < 1e-4 * number ? std::round(number) : number;
}

class Hinter {
public:
    Hinter(const IndexFlow& flow, Signature& signature)
        : m_flow(flow), m_signature(signature), m_hints(signature.hints) {}

    void run() {
        for (const Atom& atom : m_flow.atoms)
            if (atom.kind == Atom::Scalar)
                addOnce(m_hints.usedScalars, atom.name);
        for (const int divisor : m_flow.divisors)
            noteScalars(Polynomial::ofAtom(divisor), m_hints.multipliers);
        for (const Polynomial& difference : m_flow.comparisons)
            readComparison(difference);
        // A radius is compared with the position too, and so is the tile's width.
        std::ranges::stable_sort(m_hints.bounds, {}, [](const KernelHints::Bound& bound) {
            return bound.limit.isNumber() ? 2 : int(bound.limit.isName() && names::usualSetting(bound.limit.head));
        });
        std::vector<const IndexFlow::Access*> accesses;
        accesses.reserve(m_flow.accesses.size());
        for (const IndexFlow::Access& access : m_flow.accesses)
            accesses.push_back(&access);
        std::ranges::stable_partition(accesses, &IndexFlow::Access::isStore); // an output spans the whole grid
        for (const IndexFlow::Access* access : accesses) {
            if (atom(access->base).kind == Atom::Shared)
                readSharedAccess(*access);
            else
                readBufferAccess(*access);
        }
        for (size_t axis = 0; axis < 3; ++axis)
            m_hints.axes[axis].splitsThread = m_flow.splitsThread[axis];
    }

private:
    const Atom& atom(int index) const { return m_flow.atoms[index]; }

    bool has(const Polynomial& value, Atom::Kind kind) const {
        return std::ranges::any_of(value.atoms(), [&](int index) { return atom(index).kind == kind; });
    }

    bool isKnown(const Polynomial& value) const {
        return !value.terms.empty() && !has(value, Atom::GridSize) &&
               std::ranges::all_of(value.atoms(), [&](int index) { return atom(index).isUniform(); });
    }

    void noteScalars(const Polynomial& value, std::vector<std::string>& list) const {
        for (const int source : m_flow.sourcesOf(value))
            if (atom(source).kind == Atom::Scalar)
                addOnce(list, atom(source).name);
    }

    Formula formulaOf(const Polynomial& value) const {
        Formula sum = Formula::of(0);
        for (auto term = value.terms.rbegin(); term != value.terms.rend(); ++term) {
            const double size = std::fabs(term->second);
            std::vector<Formula> above;
            std::vector<Formula> below;
            (size < 1 ? below : above).push_back(Formula::of(tidied(size < 1 ? 1 / size : size)));
            for (const auto& [index, exponent] : term->first)
                for (int count = std::abs(exponent); count > 0; --count)
                    (exponent < 0 ? below : above).push_back(Formula::named(atom(index).name));
            sum = Formula::make(term->second < 0 ? "-" : "+",
                                {sum, Formula::make("/", {productOf(above), productOf(below)})});
        }
        return sum;
    }

    void readComparison(Polynomial difference) {
        noteScalars(difference, m_hints.limits);
        std::map<std::string, int> loads;
        for (const int source : m_flow.sourcesOf(difference))
            if (!atom(source).loadedFrom.empty() && ++loads[atom(source).loadedFrom] == 2)
                m_comparedWithItself.insert(atom(source).loadedFrom);
        const bool steersLoop = std::ranges::any_of(m_flow.sourcesOf(difference),
                                                    [&](int source) { return atom(source).kind == Atom::Turn; });
        for (const auto& [buffer, count] : loads)
            if (steersLoop || has(difference, Atom::Thread))
                addOnce(m_hints.steeringBuffers, buffer);
        std::vector<size_t> axes;
        for (size_t axis = 0; axis < 3; ++axis)
            if (!difference.factorOf(atomOf(Atom::Block, axis)).terms.empty())
                axes.push_back(axis);
        if (axes.empty() || !loads.empty())
            return;
        const int block = atomOf(Atom::Block, axes[0]);
        if (difference.factorOf(block).terms.begin()->second < 0)
            difference = Polynomial() - difference;
        Polynomial limit;
        for (const auto& [product, coefficient] : difference.terms)
            if (const Polynomial term{{{product, -coefficient}}};
                coefficient < 0 && isKnown(term) && has(term, Atom::Scalar))
                limit = limit + term;
        constexpr double smallestConstantLimit = 16;
        if (const auto constant = difference.terms.find({});
            limit.terms.empty() && constant != difference.terms.end() && -constant->second >= smallestConstantLimit)
            limit = Polynomial::of(std::ceil(-constant->second / 2) * 2); // i < 1000 may have become i <= 999
        // Where two block axes make one position, the first can do all the work.
        const bool isSingle = axes.size() == 1 || has(difference, Atom::GridSize);
        if (isSingle && isKnown(limit) && isKnown(difference.factorOf(block)))
            m_hints.bounds.push_back({axes[0], formulaOf(limit), formulaOf(difference.factorOf(block))});
    }

    bool isThreadHidden(const Polynomial& offset) const {
        return std::ranges::any_of(offset.atoms(), [&](int index) {
            return std::ranges::any_of(atom(index).sources,
                                       [&](int source) { return atom(source).kind == Atom::Thread; });
        });
    }

    void readSharedAccess(const IndexFlow::Access& access) {
        const auto bytes = double(atom(access.base).index);
        readLookups(access, std::nullopt);
        if (bytes == 0 || isThreadHidden(access.offset) || has(access.offset, Atom::BlockSize))
            return;
        std::map<double, size_t> axesByStride;
        for (size_t axis = 0; axis < 3; ++axis)
            if (const double stride = access.offset.factorOf(atomOf(Atom::Thread, axis)).constant().value_or(0);
                stride >= 1)
                axesByStride[stride] = axis;
        if (axesByStride.size() < m_hints.rank() && (m_hints.axes[1].usesThread || m_hints.axes[2].usesThread))
            return;
        for (auto entry = axesByStride.begin(); entry != axesByStride.end(); ++entry) {
            const double end = std::next(entry) != axesByStride.end() ? std::next(entry)->first : bytes;
            // An array that is one or two short of a power of two was surely meant for that block.
            const auto count = uint64_t(end / entry->first);
            const uint64_t room = std::bit_floor(count > 8 ? count + 2 : count);
            uint64_t& threads = m_hints.axes[entry->second].threadsForShared;
            if (room >= (axesByStride.size() == 1 ? 64 : 2))
                threads = threads == 0 ? room : std::min(threads, room);
        }
    }

    void readLookups(const IndexFlow::Access& access, const std::optional<Polynomial>& rowLength) {
        const Atom& target = atom(access.base);
        for (const int index : m_flow.sourcesOf(access.offset)) {
            const std::string& buffer = atom(index).loadedFrom;
            const Polynomial stride = access.offset.factorOf(index);
            if (atom(index).isFromShared) // any input may have put it there
                for (const Argument& argument : m_signature.arguments)
                    if (argument.kind == Argument::Kind::Buffer)
                        addOnce(m_hints.steeringBuffers, argument.name);
            if (buffer.empty())
                continue;
            if (m_comparedWithItself.contains(buffer) && has(access.offset, Atom::Turn))
                addOnce(m_hints.offsetBuffers, buffer);
            addOnce(m_hints.steeringBuffers, buffer);
            if (stride.terms.empty()) // it was masked or hashed, so any value will do
                continue;
            KernelHints::Lookup& lookup = m_hints.lookups[buffer];
            // Where a place is read and then written, as in a histogram, repeated values are what shows a race.
            lookup.scatters |= access.isStore && target.kind == Atom::Buffer &&
                               std::ranges::none_of(m_flow.accesses, [&](const IndexFlow::Access& other) {
                                   return other.base == access.base && !other.isStore;
                               });
            const double step = stride.constant().value_or(0);
            if (target.kind == Atom::Shared && target.index > 0 && step >= 1)
                lookup.range = Formula::of(std::floor(double(target.index) / step));
            else if (rowLength && step == 1 && !lookup.range)
                lookup.range = formulaOf(*rowLength);
        }
    }

    // Without the block's size and any constant factor.
    Polynomial bare(const Polynomial& stride) const {
        Polynomial divisor = Polynomial::of(1);
        for (const auto& [product, coefficient] : stride.terms) {
            divisor = Polynomial::of(coefficient);
            for (const auto& [index, exponent] : product)
                if (atom(index).kind != Atom::Scalar)
                    divisor = divisor * Polynomial{{{{{index, exponent}}, 1.0}}};
        }
        return stride * divisor.reciprocal().value_or(Polynomial::of(1));
    }

    std::optional<Polynomial> rowLengthIn(const Polynomial& offset) const {
        std::optional<Polynomial> shortest;
        for (const int index : offset.atoms()) {
            const Polynomial stride = bare(offset.factorOf(index));
            if (atom(index).isUniform() || !isKnown(stride) || !has(stride, Atom::Scalar) ||
                has(stride, Atom::BlockSize))
                continue;
            const bool isWhole = std::ranges::all_of(stride.terms, [](const auto& term) {
                return term.second == std::round(term.second) &&
                       std::ranges::all_of(term.first, [](const auto& power) { return power.second > 0; });
            });
            if (isWhole && (!shortest || stride.atoms().size() < shortest->atoms().size()))
                shortest = stride;
        }
        return shortest;
    }

    void readBufferAccess(IndexFlow::Access access) {
        const Atom& buffer = atom(access.base);
        access.offset = access.offset * Polynomial::of(1 / double(buffer.index));
        const Polynomial& offset = access.offset;
        const std::optional<Polynomial> rowLength = rowLengthIn(offset);
        readLookups(access, rowLength);
        if (has(offset, Atom::Stride))
            return readAccessor(buffer.name, offset);
        for (const int index : offset.atoms())
            if (!atom(index).isUniform())
                noteScalars(offset.factorOf(index), m_hints.multipliers);
        noteScalars(offset, m_hints.offsets);
        readPitches(offset);
        if (rowLength)
            m_hints.rowLengths.try_emplace(buffer.name, formulaOf(*rowLength));
        for (size_t axis = 0; axis < 3; ++axis) {
            const Polynomial step = offset.factorOf(atomOf(Atom::Block, axis));
            KernelHints::Axis& hints = m_hints.axes[axis];
            if (!isKnown(step) || step.terms.size() > 1)
                continue;
            if (!hints.threads && !hints.blocks && !hints.perBlock)
                hints.threads = threadsAlong(offset, axis);
            if (hints.blocks || hints.perBlock)
                continue;
            if (const std::optional<Polynomial> count = blocksAlong(offset, axis, rowLength))
                hints.blocks = Formula::make("ceil", {formulaOf(*count)});
            else
                hints.perBlock = formulaOf(step * bare(step).reciprocal().value_or(Polynomial::of(1)));
        }
    }

    // A pitch may count bytes where the row's index counts elements, or floats where it counts pixels.
    void readPitches(const Polynomial& offset) {
        const double perThread = offset.factorOf(atomOf(Atom::Thread, 0)).constant().value_or(0);
        const Polynomial perRow = offset.factorOf(atomOf(Atom::Thread, 1));
        for (const int index : perRow.atoms())
            if (const double scale = perRow.factorOf(index).constant().value_or(0);
                scale > 0 && atom(index).kind == Atom::Scalar) {
                double& units = m_hints.unitsPerColumn[atom(index).name];
                units = std::max({units, 1.0, std::round(perThread / scale)});
            }
    }

    std::optional<Formula> threadsAlong(const Polynomial& offset, size_t axis) const {
        const std::optional<Polynomial> perThread = offset.factorOf(atomOf(Atom::Thread, axis)).reciprocal();
        if (!perThread || isThreadHidden(offset) || m_flow.splitsThread[axis] || has(offset, Atom::BlockSize))
            return std::nullopt;
        const Polynomial count = offset.factorOf(atomOf(Atom::Block, axis)) * *perThread;
        const bool loops = !count.constant() && has(offset, Atom::Turn);
        return isKnown(count) && !loops ? std::optional(formulaOf(count)) : std::nullopt;
    }

    // As many steps as fit into the next larger stride.
    std::optional<Polynomial> blocksAlong(const Polynomial& offset, size_t axis,
                                          const std::optional<Polynomial>& rowLength) const {
        const Polynomial step = offset.factorOf(atomOf(Atom::Block, axis));
        const Polynomial perStep = step.reciprocal().value_or(Polynomial());
        if (rowLength && !has(step, Atom::Scalar))
            return *rowLength * perStep;
        std::optional<Polynomial> fewest;
        for (size_t other = 0; other < 3; ++other)
            for (const Atom::Kind kind : {Atom::Thread, Atom::Block}) {
                const Polynomial stride = offset.factorOf(atomOf(kind, other));
                if (other == axis || !isKnown(stride) || stride.terms.size() > 1 ||
                    (kind == Atom::Block && has(stride, Atom::BlockSize)))
                    continue;
                const Polynomial count = (has(stride, Atom::Scalar) ? bare(stride) : stride) * perStep;
                const bool isLarger = has(stride, Atom::Scalar)
                                          ? bare(stride).atoms().size() > bare(step).atoms().size()
                                          : !has(step, Atom::Scalar) && count.terms.begin()->second > 1;
                if (isLarger && (!fewest || count.terms.begin()->second < fewest->terms.begin()->second))
                    fewest = count;
            }
        return fewest;
    }

    void readAccessor(const std::string& name, const Polynomial& offset) {
        std::vector<std::string>& axes = m_hints.accessorAxes[name];
        axes.resize(std::ranges::find(m_signature.arguments, name, &Argument::name)->rank, "1");
        for (const int index : offset.atoms()) {
            const auto place = size_t(atom(index).name.empty() ? 0 : atom(index).name.back() - '0');
            if (atom(index).kind != Atom::Stride || place >= axes.size())
                continue;
            const Polynomial position = offset.factorOf(index);
            const std::optional<double> known = parseNumber<double>(axes[place]);
            if (const std::optional<double> constant = position.constant()) {
                axes[place] = known ? fmt::to_string(std::max(*known, *constant + 1)) : axes[place];
                continue;
            }
            axes[place] = known ? "" : axes[place];
            for (const int source : m_flow.sourcesOf(position))
                if (atom(source).kind == Atom::Block)
                    axes[place] = "xyz"[atom(source).index];
        }
    }

    const IndexFlow& m_flow;
    const Signature& m_signature;
    KernelHints& m_hints;
    std::set<std::string> m_comparedWithItself;
};

// Helpers that were not inlined count too.
void noteIndices(const ptx::Module& module, const Reach& reach, KernelHints& hints) {
    for (const ptx::Function& function : module.functions)
        for (const ptx::Statement& statement : function.body) {
            hints.hasBarrier |= statement.opcode.starts_with("bar.sync") || statement.opcode.starts_with("barrier");
            hints.usesWarps |=
                isOneOf(statement.opcode.substr(0, statement.opcode.find('.')), "shfl vote redux match mma wmma");
            for (const ptx::Operand& operand : statement.operands)
                for (size_t axis = 0; axis < 3 && operand.name.size() > 5; ++axis)
                    if (operand.name.back() == "xyz"[axis]) {
                        hints.axes[axis].usesThread |= reach.namesThreadAxis[axis] && operand.name.starts_with("%tid.");
                        hints.axes[axis].usesBlock |= reach.namesBlockAxis[axis] && operand.name.starts_with("%ctaid.");
                    }
        }
    hints.hasDynamicShared = std::ranges::any_of(module.variables, [](const ptx::Variable& variable) {
        return variable.space == ptx::Space::Shared && variable.isExtern;
    });
}
} // namespace

void addIndexHints(std::string_view ptx, const std::string& symbol, const Reach& reach, Signature& signature) {
    const Result<ptx::Module> module = ptx::parse(ptx);
    if (!module || !module->functionsByName.contains(symbol))
        return;
    noteIndices(*module, reach, signature.hints);
    const IndexFlow flow = indexFlowOf(*module, module->functions[module->functionsByName.at(symbol)], signature);
    Hinter(flow, signature).run();
}
} // namespace wb
