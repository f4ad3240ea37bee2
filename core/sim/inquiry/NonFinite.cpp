// Finds the first operations that made an infinity of finite numbers, or a NaN of numbers.
#include "core/sim/exec/Block.h"
#include "core/sim/inquiry/Observer.h"
#include "core/sim/ops/OpTable.h"
#include "core/sim/ops/SmallFloatOps.h"
#include "core/support/Text.h"

#include <oneapi/tbb/enumerable_thread_specific.h>

#include <cmath>

namespace wb::sim {
namespace {
/// The types in which a step computes.
struct Arithmetic {
    std::vector<Scalar> inputs;
    Scalar result = Scalar::F32;
};

std::optional<Arithmetic> arithmeticOf(const Step& step) {
    const auto found = opTable().find(std::string(step.operation));
    if (found == opTable().end())
        return std::nullopt;
    if (step.operation == "small.encode.f32")
        return Arithmetic{.inputs = {Scalar::F32}, .result = Scalar::F16};
    if (isOneOf(step.operation, "small.add small.sub small.mul small.fma"))
        return Arithmetic{.inputs = std::vector(step.inputs.size() - 1, Scalar::F16), .result = Scalar::F16};
    const Lanewise& operation = found->second;
    const bool isFloat = operation.result == LaneType::Float || operation.result == LaneType::Double;
    if (!isFloat || std::ranges::count(operation.inputs, operation.result) != std::ssize(operation.inputs))
        return std::nullopt;
    const Scalar type = operation.result == LaneType::Float ? Scalar::F32 : Scalar::F64;
    return Arithmetic{.inputs = std::vector(step.inputs.size(), type), .result = type};
}

double valueIn(const Warp& warp, uint32_t slot, uint32_t lane, Scalar type) {
    if (type == Scalar::F16)
        return halfFormat.decode(uint16_t(warp.lanes<uint32_t>(slot)[lane]));
    return type == Scalar::F32 ? warp.lanes<float>(slot)[lane] : warp.lanes<double>(slot)[lane];
}

class BirthWatcher final : public Observer {
public:
    explicit BirthWatcher(Subject subject) : m_subject(std::move(subject)) {
        for (const Op& op : m_subject.program.ops)
            m_arithmetic.push_back(arithmeticOf(*op.step));
    }

    bool followsStepsOf(const Warp& /*warp*/) const override { return true; }
    bool watches(const Allocation& /*allocation*/) const override { return false; }
    void onAccess(const Access& /*access*/, const Warp& /*warp*/) override {}

    // The same warp's next step follows any arithmetic at once, and then its result is there.
    void onStep(const Op& op, const Warp& warp) override {
        Pending& pending = m_pending.local();
        if (pending.op)
            examine(pending, warp);
        const std::optional<Arithmetic>& arithmetic = arithmeticAt(op);
        pending.op = arithmetic && (arithmetic->result != Scalar::F16 || isHalf(op, warp)) ? &op : nullptr;
        pending.lanes = warp.active;
        for (size_t input = 0; pending.op && arithmetic && input < arithmetic->inputs.size(); ++input)
            for (const uint32_t lane : Lanes{warp.active})
                pending.inputs.at(input)[lane] = valueIn(warp, op.step->inputs[input], lane, arithmetic->inputs[input]);
    }

    Answer answer() override {
        Answer answer;
        for (const auto& [isNan, birth] : m_births)
            answer.births.push_back(birth);
        return answer;
    }

private:
    struct Pending {
        const Op* op = nullptr;
        LaneMask lanes = 0;
        std::array<std::array<double, warpSize>, 3> inputs{};
    };

    const std::optional<Arithmetic>& arithmeticAt(const Op& op) const {
        return m_arithmetic[size_t(&op - m_subject.program.ops.data())];
    }

    static bool isHalf(const Op& op, const Warp& warp) {
        return uint8_t(warp.lanes<uint64_t>(op.step->inputs.back())[0]) == SmallFloatMode::Half;
    }

    void examine(const Pending& done, const Warp& warp) {
        const Arithmetic& arithmetic = arithmeticAt(*done.op).value();
        for (const uint32_t lane : Lanes{done.lanes}) {
            const double result = valueIn(warp, done.op->step->outputs[0], lane, arithmetic.result);
            if (std::isfinite(result))
                continue;
            Birth birth{.thread = {warp.block->index, warp.index * warpSize + lane},
                        .type = arithmetic.result,
                        .isNan = std::isnan(result)};
            bool isInherited = false;
            for (size_t input = 0; input < arithmetic.inputs.size(); ++input) {
                const double operand = birth.operands.emplace_back(done.inputs.at(input)[lane]);
                isInherited |= birth.isNan ? std::isnan(operand) : !std::isfinite(operand);
            }
            if (!isInherited)
                keep(std::move(birth), *done.op->step);
        }
    }

    void keep(Birth birth, const Step& step) {
        const std::scoped_lock lock(m_mutex);
        const auto known = m_births.find(birth.isNan);
        if (known != m_births.end() && known->second.thread <= birth.thread)
            return;
        birth.location = m_subject.lineOf(step.position);
        const std::string name = replaced(step.operation, "small.", "");
        birth.operation = birth.operands.size() == 3 ? "fma" : name.substr(0, name.find('.'));
        m_births[birth.isNan] = std::move(birth);
    }

    const Subject m_subject;
    std::vector<std::optional<Arithmetic>> m_arithmetic;
    tbb::enumerable_thread_specific<Pending> m_pending;
    std::mutex m_mutex;
    std::map<bool, Birth> m_births;
};
} // namespace

std::unique_ptr<Observer> observeNonFinite(const Subject& subject) {
    return std::make_unique<BirthWatcher>(subject);
}
} // namespace wb::sim
