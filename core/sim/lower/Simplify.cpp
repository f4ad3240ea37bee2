#include "core/sim/lower/Code.h"
#include "core/sim/ops/OpTable.h"

#include <numeric>

namespace wb::sim {
namespace {
struct Counts {
    std::vector<int> definitions;
    std::vector<int> uses;

    explicit Counts(Code& code) : definitions(code.registers.size()), uses(code.registers.size()) {
        code.forEachStep([&](const Step& step) {
            for (const Register output : step.outputs)
                ++definitions[output];
            for (const Register input : step.inputs)
                ++uses[input];
        });
    }
};

bool isCopy(const Step& step) {
    return step.role == Role::Copy || step.role == Role::Alias;
}

// Lowering computes into a temporary and then copies. This makes the step write the copy's target itself.
void mergeCopies(std::vector<Step>& steps, const Counts& counts) {
    std::vector<Step> merged;
    merged.reserve(steps.size());
    for (Step& step : steps) {
        if (isCopy(step) && !merged.empty() && counts.uses[step.inputs[0]] == 1 &&
            counts.definitions[step.inputs[0]] == 1) {
            std::vector<Register>& outputs = merged.back().outputs;
            if (const auto made = std::ranges::find(outputs, step.inputs[0]);
                made != outputs.end() && !isIn(outputs, step.outputs[0])) {
                *made = step.outputs[0];
                if (isCopy(merged.back()) && step.role == Role::Copy)
                    merged.back().role = Role::Copy;
                continue;
            }
        }
        merged.push_back(std::move(step));
    }
    steps = std::move(merged);
}

// Parameters, thread indices and the like are already in registers of their own, so copies of them are not needed.
void forwardCopies(Code& code) {
    const Counts counts(code);
    std::vector<Register> origins(code.registers.size());
    std::iota(origins.begin(), origins.end(), 0);
    code.forEachStep([&](const Step& step) {
        if (!isCopy(step) || counts.definitions[step.outputs[0]] != 1)
            return;
        const Register source = origins[step.inputs[0]];
        if (code.registers[source].fixed || (step.role == Role::Alias && counts.definitions[source] == 1))
            origins[step.outputs[0]] = source;
    });
    code.forEachStep([&](Step& step) {
        for (Register& input : step.inputs)
            input = origins[input];
    });
}

/// ptxas turns a product into fused multiply-adds when all its uses are sums in the same basic block, and neither has
/// a rounding modifier. That changes results in the last bit, so the simulator does the same.
class Contraction {
public:
    Contraction(std::vector<Step>& steps, const Counts& counts, const Code& code)
        : m_steps(steps), m_counts(counts), m_code(code) {}

    void run() {
        std::map<Register, int> usesInSums;
        for (auto step = m_steps.rbegin(); step != m_steps.rend(); ++step)
            if (isSum(*step) ||
                (step->contractible == Kind::Negate && usesInSums[step->outputs[0]] == m_counts.uses[step->outputs[0]]))
                for (const Register input : step->inputs)
                    ++usesInSums[input];
        for (Step& step : m_steps) {
            if (isSum(step) && !fuse(step, 0))
                fuse(step, 1);
            for (const Register output : step.outputs)
                if (m_counts.definitions[output] > 1)
                    std::erase_if(m_products, [&](const auto& entry) {
                        return entry.second.a == output || entry.second.b == output;
                    });
            if (step.contractible != Kind::No && usesInSums[step.outputs[0]] == m_counts.uses[step.outputs[0]] &&
                m_counts.definitions[step.outputs[0]] == 1)
                remember(step);
        }
    }

private:
    using Kind = Step::Contractible;
    struct Product {
        Register a = 0;
        Register b = 0;
        bool isNegated = false;
    };

    static bool isSum(const Step& step) {
        return step.contractible == Kind::Add || step.contractible == Kind::Subtract;
    }

    void remember(const Step& step) {
        if (step.contractible == Kind::Multiply)
            m_products[step.outputs[0]] = {step.inputs[0], step.inputs[1], false};
        else if (const auto inner = m_products.find(step.inputs[0]);
                 step.contractible == Kind::Negate && inner != m_products.end())
            m_products[step.outputs[0]] = {inner->second.a, inner->second.b, !inner->second.isNegated};
    }

    bool fuse(Step& sum, size_t side) {
        const auto found = m_products.find(sum.inputs[side]);
        if (found == m_products.end())
            return false;
        const Product& product = found->second;
        const bool subtracts = sum.contractible == Kind::Subtract;
        const std::string name = std::string("fma") +
                                 (product.isNegated != (subtracts && side == 1) ? ".negated" : "") +
                                 (subtracts && side == 0 ? ".subtract" : "") +
                                 (m_code.registers[product.a].laneBytes == 8 ? ".f64" : ".f32");
        sum.run = opTable().at(name).run;
        sum.inputs = {product.a, product.b, sum.inputs[1 - side]};
        sum.contractible = Kind::No;
        return true;
    }

    std::vector<Step>& m_steps;
    const Counts& m_counts;
    const Code& m_code;
    std::map<Register, Product> m_products;
};

void removeDeadSteps(Code& code) {
    Counts counts(code);
    const auto isDead = [&](const Step& step) { return isPure(step) && counts.uses[step.outputs[0]] == 0; };
    for (FunctionCode& function : code.functions)
        for (auto block = function.blocks.rbegin(); block != function.blocks.rend(); ++block) {
            for (auto step = block->steps.rbegin(); step != block->steps.rend(); ++step)
                if (isDead(*step))
                    for (const Register input : step->inputs)
                        --counts.uses[input];
            std::erase_if(block->steps, isDead);
        }
}
} // namespace

void simplify(Code& code) {
    const auto forEachBlock = [&](auto pass) {
        const Counts counts(code);
        for (FunctionCode& function : code.functions)
            for (BasicBlock& block : function.blocks)
                pass(block.steps, counts);
    };
    forEachBlock(mergeCopies);
    forwardCopies(code);
    removeDeadSteps(code);
    forEachBlock([&](std::vector<Step>& steps, const Counts& counts) { Contraction(steps, counts, code).run(); });
    removeDeadSteps(code);
}
} // namespace wb::sim
