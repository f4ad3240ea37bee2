#include "core/sim/lower/Code.h"

#include <set>

namespace wb::sim {
namespace {
constexpr Register unknownOrigin = ~Register(0);
constexpr size_t mostOrigins = 32;

bool mayPoint(const FixedValue& value) {
    return value.kind == FixedValue::Address || value.kind == FixedValue::ParameterAddress ||
           (value.kind == FixedValue::Parameter && value.parameterBytes == 8);
}

// For each register, the fixed pointers that its value may derive from, in whatever order the steps run.
std::vector<std::set<Register>> findOrigins(Code& code) {
    std::vector<std::set<Register>> origins(code.registers.size());
    for (const auto& [value, fixed] : code.fixedRegisters)
        if (mayPoint(value))
            origins[fixed] = {fixed};
    for (bool changed = true; changed;) {
        changed = false;
        code.forEachStep([&](const Step& step) {
            for (const Register output : step.outputs) {
                std::set<Register>& known = origins[output];
                const size_t before = known.size();
                const bool isOpaque = !isPure(step) || step.role == Role::Opaque;
                if (before > mostOrigins || (isOpaque && code.registers[output].laneBytes == 8))
                    known.insert(unknownOrigin);
                else if (!isOpaque && step.role != Role::Scaling)
                    for (const Register input : step.inputs)
                        known.insert(origins[input].begin(), origins[input].end());
                changed |= known.size() != before;
            }
        });
    }
    return origins;
}
} // namespace

void traceAddresses(Code& code) {
    const auto origins = findOrigins(code);
    code.forEachStep([&](const Step& step) {
        if (step.accessBytes == 0)
            return;
        const Usage usage{std::min<uint32_t>(step.accessBytes, 16), writes(step.access),
                          step.access != AccessKind::Atomic && step.access != AccessKind::StrongRead, step.withinBlock,
                          writes(step.access) && !step.isInLibrary};
        if (step.goesThroughTexture) {
            Usage all = code.program.textureUsage.value_or(Usage());
            all.add(usage);
            code.program.textureUsage = all;
            return;
        }
        const std::set<Register>& sources = origins[step.inputs[0]];
        if (sources.empty() || sources.contains(unknownOrigin))
            return code.program.untracedUsage[step.space].add(usage);
        for (const Register source : sources)
            code.program.usageThrough[code.registers[source].fixed.value_or(FixedValue())].add(usage);
    });
}
} // namespace wb::sim
