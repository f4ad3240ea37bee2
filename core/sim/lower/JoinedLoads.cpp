// ptxas turns loads of neighbouring shared words into one wider load, if it can prove that this is aligned.
#include "core/sim/lower/Code.h"
#include "core/sim/ops/OpTable.h"
#include "core/support/Text.h"

namespace wb::sim {
namespace {
constexpr int widestShift = 4;

std::string_view integerOperationOf(const Step& step) {
    static const auto stems = [] {
        std::map<Handler, std::string_view> found;
        for (const auto& [name, operation] : opTable())
            if (operation.result != LaneType::Float && operation.result != LaneType::Double && !contains(name, ".hi"))
                found[operation.run] = std::string_view(name).substr(0, name.find('.'));
        return found;
    }();
    const auto stem = stems.find(step.run);
    return stem != stems.end() ? stem->second : "";
}

/// For each register, how many of its low bits are always zero, up to `widestShift`.
class Alignments {
public:
    explicit Alignments(Code& code) : m_code(code), m_zeros(code.registers.size(), widestShift) {
        for (const auto& [value, fixed] : code.fixedRegisters)
            m_zeros[fixed] = value.kind == FixedValue::Literal || value.kind == FixedValue::Address
                                 ? std::min(std::countr_zero(value.bits), widestShift)
                                 : 0;
        for (bool changed = true; std::exchange(changed, false);)
            code.forEachStep([&](const Step& step) {
                for (const Register output : step.outputs)
                    if (const int zeros = zerosOf(step); zeros < m_zeros[output]) {
                        m_zeros[output] = zeros;
                        changed = true;
                    }
            });
    }

    uint32_t bytesOf(Register which) const { return 1U << m_zeros[which]; }

private:
    int zerosOf(const Step& step) const {
        const auto of = [&](size_t input) { return m_zeros[step.inputs[input]]; };
        const std::string_view operation = integerOperationOf(step);
        if (isOneOf(operation, "mov widen low"))
            return of(0);
        if (isOneOf(operation, "add sub"))
            return std::min(of(0), of(1));
        if (operation == "and")
            return std::max(of(0), of(1));
        if (operation == "mul")
            return of(0) + of(1);
        if (operation == "mad")
            return std::min(of(0) + of(1), of(2));
        if (operation != "shl")
            return 0;
        const std::optional<FixedValue>& by = m_code.registers[step.inputs[1]].fixed;
        return of(0) + (by && by->kind == FixedValue::Literal ? int(by->bits % 64) : 0);
    }

    const Code& m_code;
    std::vector<int> m_zeros;
};

using Loads = std::map<uint64_t, Step*>; ///< From one base register, by offset.

void join(const Loads& loads, uint32_t alignment) {
    for (uint32_t width = alignment; width >= 8; width /= 2)
        for (auto first = loads.begin(); first != loads.end();) {
            const auto end = loads.upper_bound(first->first | (width - 1));
            uint32_t bytes = 0;
            for (auto load = first; load != end; ++load)
                bytes += load->second->joinedBytes ? 0 : load->second->accessBytes;
            if (bytes > width / 2)
                for (auto load = first; load != end; ++load)
                    load->second->joinedBytes = load == first ? width : 0;
            first = end;
        }
}
} // namespace

void markJoinedLoads(Code& code) {
    const Alignments alignments(code);
    std::map<Register, Loads> open;
    const auto close = [&](Register base) {
        if (const auto loads = open.extract(base))
            join(loads.mapped(), alignments.bytesOf(base));
    };
    code.forEachStep([&](Step& step) {
        const bool isShared = step.role == Role::Memory && step.space == ptx::Space::Shared;
        if (isShared && step.access <= AccessKind::ReadForUpdate && step.accessBytes >= 4)
            open[step.inputs[0]].emplace(step.immediate, &step);
        else if (isShared || (!isPure(step) && step.role != Role::Memory))
            while (!open.empty())
                close(open.begin()->first);
        std::ranges::for_each(step.outputs, close);
    });
}
} // namespace wb::sim
