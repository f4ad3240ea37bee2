#include "core/compile/IndexFlow.h"

#include "core/support/Text.h"

#include <bit>
#include <cmath>

namespace wb {
namespace {
using Atom = IndexFlow::Atom;
using ptx::Operand;
using ptx::Statement;
constexpr size_t mostTerms = 24;
constexpr size_t mostStatements = 20'000;
constexpr std::array specialRegisters{"%tid.", "%ctaid.", "%ntid.", "%nctaid."};

struct Loop {
    size_t end = 0;
    int turn = 0;
    std::map<std::string_view, Polynomial> entered; ///< The registers that it changes, as they are at its head.
    std::map<std::string_view, Polynomial> steps;
};

class Reader {
public:
    Reader(const ptx::Module& module, const ptx::Function& kernel, const Signature& signature)
        : m_module(module), m_kernel(kernel), m_arguments(signature.arguments), m_axes(signature.hints.axes),
          m_body(std::span(kernel.body).first(std::min(kernel.body.size(), mostStatements))) {
        for (const auto kind : {Atom::Thread, Atom::Block, Atom::BlockSize, Atom::GridSize})
            for (size_t axis = 0; axis < 3; ++axis)
                m_flow.atoms.push_back(
                    {.kind = kind,
                     .name = fmt::format("{}.{}", kind == Atom::GridSize ? "grid" : "block", "xyz"[axis]),
                     .index = axis});
        findLoops();
    }

    // The first pass learns by how much each turn of a loop changes a register.
    IndexFlow read() {
        pass(true);
        m_flow.accesses.clear();
        m_flow.comparisons.clear();
        m_values.clear();
        pass(false);
        return std::move(m_flow);
    }

private:
    void findLoops() {
        std::map<std::string_view, size_t> labels;
        for (size_t at = 0; at < m_body.size(); ++at) {
            const Statement& statement = m_body[at];
            if (statement.opcode.empty())
                labels[statement.label] = at;
            else if (statement.opcode.starts_with("bra") && !statement.operands.empty() &&
                     labels.contains(statement.operands[0].name))
                m_loops[labels[statement.operands[0].name]] = {.end = at, .turn = newAtom({.kind = Atom::Turn})};
        }
    }

    void pass(bool isFirst) {
        std::multimap<size_t, Loop*> ends;
        for (size_t at = 0; at < m_body.size(); ++at) {
            m_at = at;
            if (const auto loop = m_loops.find(at); loop != m_loops.end()) {
                enter(loop->second, isFirst);
                ends.emplace(loop->second.end, &loop->second);
            }
            if (!m_body[at].operands.empty() && m_body[at].understood)
                follow(m_body[at]);
            for (auto [entry, last] = ends.equal_range(at); isFirst && entry != last; ++entry)
                for (const auto& [name, value] : entry->second->entered)
                    if (const Polynomial step = m_values[name] - value; isUniform(step))
                        entry->second->steps[name] = step;
        }
    }

    void enter(Loop& loop, bool isFirst) {
        std::set<std::string_view> changed;
        for (const Statement& statement : m_body.subspan(m_at, loop.end - m_at))
            if (!statement.operands.empty() && statement.operands[0].kind == Operand::Name)
                changed.insert(statement.operands[0].name);
        for (const std::string_view name : changed) {
            const auto value = m_values.find(name);
            if (value == m_values.end())
                continue;
            const bool isRegular = !isFirst && loop.steps.contains(name);
            const Polynomial turn = Polynomial::ofAtom(loop.turn);
            value->second = value->second + (isRegular ? loop.steps[name] * turn : opaque({turn}));
            loop.entered[name] = value->second;
        }
    }

    bool isUniform(const Polynomial& value) const {
        return std::ranges::all_of(value.atoms(), [&](int atom) {
            return m_flow.atoms[atom].isUniform() || m_flow.atoms[atom].kind == Atom::Stride;
        });
    }

    int newAtom(Atom atom) {
        m_flow.atoms.push_back(std::move(atom));
        return int(m_flow.atoms.size()) - 1;
    }

    Polynomial namedAtom(Atom::Kind kind, const std::string& name, size_t index = 0) {
        const auto [entry, isNew] = m_named.try_emplace({kind, name});
        if (isNew)
            entry->second = newAtom({.kind = kind, .name = name, .index = index});
        return Polynomial::ofAtom(entry->second);
    }

    Polynomial opaque(const std::vector<Polynomial>& inputs) {
        Atom atom;
        for (const Polynomial& input : inputs)
            for (const int source : m_flow.sourcesOf(input))
                if (m_flow.atoms[source].kind != Atom::Opaque || !m_flow.atoms[source].loadedFrom.empty() ||
                    m_flow.atoms[source].isFromShared)
                    atom.sources.insert(source);
        return Polynomial::ofAtom(newAtom(std::move(atom)));
    }

    Polynomial special(Atom::Kind kind, size_t axis) const {
        const bool isOfThreads = kind == Atom::Thread || kind == Atom::BlockSize;
        if (axis == 0 || (isOfThreads ? m_axes[axis].usesThread : m_axes[axis].usesBlock))
            return Polynomial::ofAtom(atomOf(kind, axis));
        return Polynomial::of(kind == Atom::Thread || kind == Atom::Block ? 0 : 1);
    }

    Polynomial valueOf(const Operand& operand) {
        Polynomial number = Polynomial::of(double(int64_t(operand.bits)));
        if (operand.name.empty())
            return number;
        if (const auto known = m_values.find(operand.name); known != m_values.end())
            return known->second + number;
        for (size_t kind = 0; kind < specialRegisters.size(); ++kind)
            if (operand.name.starts_with(specialRegisters[kind]) && operand.name.back() >= 'x')
                return special(Atom::Kind(kind), size_t(operand.name.back() - 'x') % 3);
        if (operand.name == "WARP_SZ")
            return Polynomial::of(32);
        const auto variable = std::ranges::find(m_module.variables, operand.name, &ptx::Variable::name);
        if (variable != m_module.variables.end() && variable->space == ptx::Space::Shared)
            return namedAtom(Atom::Shared, std::string(operand.name), variable->bytes) + number;
        return opaque({});
    }

    Polynomial parameterAt(std::string_view symbol, uint64_t offset) {
        for (const Argument& argument : m_arguments) {
            if (argument.kind == Argument::Kind::Variable || argument.parameter >= m_kernel.parameters.size() ||
                m_module.variables[m_kernel.parameters[argument.parameter]].name != symbol)
                continue;
            if (argument.offset == offset)
                return argument.kind == Argument::Kind::Buffer
                           ? namedAtom(Atom::Buffer, argument.name, argument.element.bytes)
                           : namedAtom(Atom::Scalar, argument.name);
            if (argument.rank == 0)
                continue;
            const size_t field = (offset - sizeof(void*)) / argument.extentBytes;
            return field < argument.rank
                       ? namedAtom(Atom::Scalar, fmt::format("{}.size{}", argument.name, field))
                       : namedAtom(Atom::Stride, fmt::format("{}.{}", argument.name, field - argument.rank));
        }
        return opaque({});
    }

    void load(const Statement& statement, const ptx::Type& type) {
        const Operand& target = statement.operands[0];
        const Operand& address = statement.operands[1];
        const std::span<const Operand> targets =
            target.kind == Operand::List ? std::span(target.items) : std::span(&target, 1);
        const bool isParameter = statement.opcode.starts_with("ld.param");
        const std::string buffer = isParameter ? "" : access(address, false);
        const auto alias = m_parameterAliases.find(address.name);
        for (size_t index = 0; index < targets.size(); ++index) {
            if (isParameter)
                m_values[targets[index].name] =
                    parameterAt(alias != m_parameterAliases.end() ? alias->second : address.name,
                                address.bits + index * type.bytes);
            else if (type.isInteger())
                m_values[targets[index].name] = Polynomial::ofAtom(
                    newAtom({.loadedFrom = buffer, .isFromShared = contains(statement.opcode, ".shared")}));
        }
    }

    // Gives the buffer's name, if it is one.
    std::string access(const Operand& address, bool isStore) {
        const Polynomial whole = valueOf(address);
        for (const int atom : whole.atoms())
            if (const Atom::Kind kind = m_flow.atoms[atom].kind; kind == Atom::Buffer || kind == Atom::Shared) {
                m_flow.accesses.push_back(
                    {.base = atom, .offset = whole - Polynomial::ofAtom(atom), .isStore = isStore});
                return kind == Atom::Buffer ? m_flow.atoms[atom].name : "";
            }
        return {};
    }

    void noteDivision(const Polynomial& dividend, const Polynomial& divisor) {
        m_flow.divisors.merge(m_flow.sourcesOf(divisor));
        for (size_t axis = 0; axis < 3; ++axis)
            if (dividend == Polynomial::ofAtom(atomOf(Atom::Thread, axis)) && divisor.constant() != 32.0)
                m_flow.splitsThread[axis] = true;
    }

    Polynomial quotient(const Polynomial& dividend, const Polynomial& divisor) {
        noteDivision(dividend, divisor);
        const std::optional<Polynomial> reciprocal = divisor.reciprocal();
        return reciprocal && isUniform(divisor) ? dividend * *reciprocal : opaque({dividend, divisor});
    }

    Polynomial masked(const Polynomial& value, double mask) {
        if (mask < 0 && std::has_single_bit(uint64_t(-mask))) // it rounds down
            return value;
        if (mask >= 0x1p24) // the compiler knows that the upper bits are clear
            return value;
        noteDivision(value, Polynomial::of(mask + 1));
        return opaque({value});
    }

    // A clamp is as good as a guard.
    Polynomial clamped(const Polynomial& first, const Polynomial& second) {
        m_flow.comparisons.push_back(first - second);
        return isUniform(first) && !second.constant() ? second : first;
    }

    Polynomial computed(std::string_view opcode, const ptx::Type& type, const std::vector<Polynomial>& in) {
        const std::string_view name = opcode.substr(0, opcode.find('.'));
        if (in.size() == 1 && isOneOf(name, "mov cvt cvta abs"))
            return in[0];
        if (in.size() == 1 && (name == "neg" || name == "not"))
            return Polynomial::of(name == "neg" ? 0 : -1) - in[0];
        if (in.size() < 2)
            return opaque(in);
        const std::optional<double> constant = in[1].constant();
        const double range = std::ldexp(1.0, 8 * int(type.bytes));
        if (name == "add" || (name == "or" && constant))
            return in[0] + in[1];
        if (name == "sub")
            return in[0] - in[1];
        if (name == "mul" && constant &&
            (contains(opcode, ".hi") || (contains(opcode, ".wide") && std::fabs(*constant) > range / 16)))
            return in[0] *
                   Polynomial::of((*constant < 0 && type.kind != ptx::Type::Signed ? *constant + range : *constant) /
                                  (contains(opcode, ".hi") ? range : 1)); // a division by a constant
        if (name == "mul" || (name == "mad" && in.size() == 3))
            return name == "mul" ? in[0] * in[1] : in[0] * in[1] + in[2];
        if (name == "shl" && constant)
            return in[0] * Polynomial::of(std::exp2(*constant));
        if (name == "shr" && constant) // no index is negative
            return *constant == 8 * type.bytes - 1 ? Polynomial()
                                                   : quotient(in[0], Polynomial::of(std::exp2(*constant)));
        if (name == "div")
            return quotient(in[0], in[1]);
        if (name == "rem")
            noteDivision(in[0], in[1]);
        if (name == "and" && constant)
            return masked(in[0], *constant);
        return name == "min" || name == "max" ? clamped(in[0], in[1]) : opaque(in);
    }

    void follow(const Statement& statement) {
        const std::string_view opcode = statement.opcode;
        const std::vector<Operand>& operands = statement.operands;
        const std::optional<ptx::Type> type = ptx::typeNamed(opcode.substr(opcode.rfind('.') + 1));
        if (type && operands.size() > 1 && opcode.starts_with("ld."))
            return load(statement, *type);
        bool isMemoryAccess = false;
        for (const Operand& operand : operands)
            if (operand.kind == Operand::Address) {
                access(operand, &operand == operands.data() && !opcode.starts_with("red"));
                isMemoryAccess = true;
            }
        if (isMemoryAccess || !type || !type->isInteger() || operands[0].kind != Operand::Name || operands.size() < 2)
            return;
        if (opcode.starts_with("mov") && contains(operands[1].name, "_param_"))
            m_parameterAliases[operands[0].name] = operands[1].name;
        std::vector<Polynomial> inputs;
        for (const Operand& operand : std::span(operands).subspan(1))
            inputs.push_back(operand.kind == Operand::List ? opaque({}) : valueOf(operand));
        if (opcode.starts_with("setp") && inputs.size() > 1) {
            const bool isOrder = !opcode.starts_with("setp.eq") && !opcode.starts_with("setp.ne");
            m_flow.comparisons.push_back(isOrder ? inputs[0] - inputs[1] : opaque(inputs));
            return;
        }
        const Polynomial result = computed(opcode, *type, inputs);
        m_values[operands[0].name] = result.terms.size() <= mostTerms ? result : opaque({result});
    }

    const ptx::Module& m_module;
    const ptx::Function& m_kernel;
    const std::vector<Argument>& m_arguments;
    const std::array<KernelHints::Axis, 3>& m_axes;
    const std::span<const Statement> m_body;
    IndexFlow m_flow;
    size_t m_at = 0;
    std::map<size_t, Loop> m_loops; ///< By their heads.
    std::unordered_map<std::string_view, Polynomial> m_values;
    std::map<std::string_view, std::string_view> m_parameterAliases;
    std::map<std::pair<Atom::Kind, std::string>, int> m_named;
};
} // namespace

std::set<int> IndexFlow::sourcesOf(const Polynomial& value) const {
    std::set<int> sources;
    for (const int atom : value.atoms()) {
        sources.insert(atom);
        sources.insert(atoms[atom].sources.begin(), atoms[atom].sources.end());
    }
    return sources;
}

IndexFlow indexFlowOf(const ptx::Module& module, const ptx::Function& kernel, const Signature& signature) {
    return Reader(module, kernel, signature).read();
}
} // namespace wb
