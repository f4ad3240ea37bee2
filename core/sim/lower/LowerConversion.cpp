#include "core/sim/lower/FloatSteps.h"

namespace wb::sim {
namespace {
bool isSigned(const ptx::Type& type) {
    return type.kind == ptx::Type::Signed;
}

ptx::Type wholeLane(const ptx::Type& type) {
    return type.bytes >= 4 ? type : isSigned(type) ? types::s32 : types::u32;
}

// Clamps a value of `type` to the range of an integer with `bits` bits.
Register clamped(Builder& builder, Register value, const ptx::Type& type, uint32_t bits, bool toSigned) {
    const uint32_t magnitudeBits = bits - uint32_t(toSigned);
    const uint64_t highest = ~uint64_t(0) >> (64 - magnitudeBits);
    const bool narrows = magnitudeBits < type.bytes * 8 - uint32_t(isSigned(type));
    if (narrows)
        value = builder.op("min", type, {value, builder.literal(highest, type.bytes)});
    if (isSigned(type) && (narrows || !toSigned))
        value = builder.op("max", type, {value, builder.literal(toSigned ? ~highest : 0, type.bytes)});
    return value;
}

Register integerToInteger(Builder& builder, Instruction& instruction, const ptx::Type& to, const ptx::Type& from) {
    Register value = builder.readExtended(instruction[1], from);
    if (instruction.take("sat"))
        value = clamped(builder, value, wholeLane(from), to.bytes * 8, isSigned(to));
    if (to.bytes == 8 && from.bytes < 8)
        return builder.op("widen", wholeLane(from), {value});
    return builder.extended(from.bytes == 8 && to.bytes < 8 ? builder.op("low", {value}) : value, to);
}

// cvt.pack.sat.u8.s32.b32 d, a, b, c: b goes lowest, then a, then c.
Register packedIntegers(Builder& builder, Instruction& instruction) {
    const std::string_view name = instruction.takeOneOf("u16 s16 u8 s8 u4 s4 u2 s2");
    if (name.empty())
        throw Unsupported();
    instruction.takeRest();
    const uint32_t bits = name.size() == 3 ? 16 : uint32_t(name[1] - '0');
    Register result = instruction.operandCount() > 3 ? builder.read(instruction[3], types::u32) : builder.literal(0);
    for (const size_t index : {1, 2}) {
        const Register field = builder.op("and.b32", {clamped(builder, builder.read(instruction[index], types::s32),
                                                              types::s32, bits, name[0] == 's'),
                                                      builder.literal((1U << bits) - 1)});
        result = builder.op("or.b32", {builder.op("shl.b32", {result, builder.literal(bits)}), field});
    }
    return result;
}

Register integerToFloat(Builder& builder, Instruction& instruction, const ptx::Type& to, const ptx::Type& from) {
    const FloatSteps steps(builder, instruction);
    const Register value = builder.readExtended(instruction[1], from);
    const std::string conversion = "from." + std::string(wholeLane(from).name);
    if (FloatSteps::isSmall(to))
        return steps.narrowed(
            from.bytes == 8 ? builder.op("sticky", from, {value}) : builder.op(conversion, types::f64, {value}), to);
    return steps.finished(steps.rounded(conversion, to, {value}), to);
}

Register floatToInteger(Builder& builder, Register value, const ptx::Type& wide, const ptx::Type& to) {
    const Register whole = builder.op("to." + std::string(wholeLane(to).name), wide, {value});
    if (to.bytes >= 4)
        return whole;
    const Register narrow = clamped(builder, whole, wholeLane(to), to.bytes * 8, isSigned(to));
    if (wide.bytes == 4)
        return narrow;
    const Register topBit = builder.extended(builder.literal(1U << (to.bytes * 8 - 1)), to);
    return builder.op("selp.b32", {topBit, narrow, builder.op("setp.nan.f64", {value, value})});
}

Register fromFloat(Builder& builder, Instruction& instruction, const ptx::Type& to, const ptx::Type& from) {
    FloatSteps steps(builder, instruction);
    steps.keepSmallSubnormals();
    const std::string_view toWhole = instruction.takeOneOf("rni rzi rmi rpi");
    const ptx::Type wide = from.name == "f64" ? from : types::f32;
    std::vector<Register> results;
    for (uint32_t part = 0; part < FloatSteps::partsOf(to); ++part) {
        // Of two separate sources, the first goes into the upper half.
        const bool isPacked = FloatSteps::partsOf(from) == 2;
        Register value =
            steps.widened(instruction[isPacked ? 1 : FloatSteps::partsOf(to) - part], from, isPacked ? part : 0);
        if (!toWhole.empty() && (toWhole != "rzi" || !to.isInteger()))
            value = builder.op("round." + std::string(toWhole), wide, {value});
        if (to.isInteger())
            return floatToInteger(builder, value, wide, to);
        if (FloatSteps::isSmall(to))
            value = steps.narrowed(value, to);
        else if (to.bytes == wide.bytes)
            value = steps.finished(from.name == "f32" ? builder.op("canonical", to, {value}) : value, to);
        else
            value = steps.finished(
                to.bytes == 4 ? steps.rounded("from.f64", to, {value}) : builder.op("to.f64.f32", {value}), to);
        results.push_back(value);
    }
    return steps.packed(results, to);
}
} // namespace

bool lowerConversion(Builder& builder, Instruction& instruction) {
    if (instruction.name() != "cvt")
        return false;
    if (instruction.take("pack")) {
        builder.write(instruction[0], packedIntegers(builder, instruction), types::u32);
        return true;
    }
    const ptx::Type to = instruction.takeType();
    const ptx::Type from = instruction.takeType();
    const auto convert = !from.isInteger() ? fromFloat : to.isInteger() ? integerToInteger : integerToFloat;
    builder.write(instruction[0], convert(builder, instruction, to, from), to);
    return true;
}
} // namespace wb::sim
