#include "core/sim/lower/Builder.h"
#include "core/sim/ops/Collectives.h"
#include "core/sim/ops/Matrices.h"
#include "core/support/Text.h"

namespace wb::sim {
namespace {
MatrixMode takeShape(Instruction& instruction) {
    std::array<uint32_t, 3> extents{};
    std::string_view shape = instruction.takeStarting("m");
    for (uint32_t& extent : extents) {
        const size_t end = std::min(shape.find_first_of("nk", 1), shape.size());
        extent = shape.empty() ? 0 : parseNumber<uint32_t>(shape.substr(1, end - 1)).value_or(0);
        shape.remove_prefix(end);
        if (extent < 4 || extent > 256 || !std::has_single_bit(extent))
            throw Unsupported();
    }
    MatrixMode mode{uint8_t(extents[0]), uint8_t(extents[1]), uint8_t(extents[2] / 4)};
    mode.isWmma = instruction.name() == "wmma";
    return mode;
}

std::vector<MatrixElement> takeElements(Instruction& instruction) {
    constexpr std::string_view names = "f16 bf16 tf32 f32 f64 e4m3 e5m2 s32 s8 u8 s4 u4 b1"; // as in MatrixElement
    const auto list = split(names, ' ');
    std::vector<MatrixElement> elements;
    for (auto name = instruction.takeOneOf(names); !name.empty(); name = instruction.takeOneOf(names))
        elements.push_back(MatrixElement(std::ranges::find(list, name) - list.begin()));
    if (elements.empty())
        throw Unsupported();
    return elements;
}

ptx::Type registerType(MatrixElement element) {
    return bitsOf(element) == 64 ? types::f64 : types::u32;
}

/// One instruction that the whole warp does together.
class WholeWarpStep {
public:
    WholeWarpStep(Builder& builder, Handler work, uint64_t immediate)
        : step{.run = runWholeWarp, .role = Role::Collective, .immediate = immediate, .inner = work},
          m_builder(builder) {}

    void read(const std::vector<ptx::Operand>& operands, const ptx::Type& type, size_t expected) {
        if (operands.size() != expected || expected == 0)
            throw Unsupported();
        for (const ptx::Operand& operand : operands)
            step.inputs.push_back(m_builder.read(operand, type));
    }

    void finish(const std::vector<ptx::Operand>& targets, const ptx::Type& type, size_t expected) {
        if (targets.size() != expected)
            throw Unsupported();
        for (size_t index = 0; index < targets.size(); ++index)
            step.outputs.push_back(m_builder.fresh(type.bytes));
        m_builder.add(step);
        for (size_t index = 0; index < targets.size(); ++index)
            m_builder.write(targets[index], step.outputs[index], type);
    }

    Step step;

private:
    Builder& m_builder;
};

void lowerMultiply(Builder& builder, Instruction& instruction) {
    MatrixMode mode = takeShape(instruction);
    const std::vector<MatrixElement> elements = takeElements(instruction);
    mode.d = elements.front();
    mode.c = elements.back();
    if (elements.size() == 4) { // without these two, the inputs are f16
        mode.a = elements[1];
        mode.b = elements[2];
    }
    mode.saturates = instruction.take("satfinite");
    mode.usesXor = instruction.takeOneOf("xor and") == "xor";
    while (!instruction.takeOneOf("row col popc rn").empty()) { // wmma's layouts matter only to its loads
    }
    if (mode.k() == 4 && mode.a == MatrixElement::F16) // Volta's form, in which the warp does four products
        throw Unsupported();
    WholeWarpStep multiply(builder, runMatrixMultiply, pack(mode));
    multiply.read(instruction.list(1), registerType(mode.a), fragmentRegisters(mode, MatrixRole::A, mode.a));
    multiply.read(instruction.list(2), registerType(mode.b), fragmentRegisters(mode, MatrixRole::B, mode.b));
    multiply.read(instruction.list(3), registerType(mode.c), fragmentRegisters(mode, MatrixRole::Accumulator, mode.c));
    multiply.finish(instruction.list(0), registerType(mode.d),
                    fragmentRegisters(mode, MatrixRole::Accumulator, mode.d));
}

void lowerFragmentTransfer(Builder& builder, Instruction& instruction, bool isStore) {
    MatrixMode mode = takeShape(instruction);
    mode.a = takeElements(instruction)[0];
    const std::string_view matrix = instruction.takeOneOf("a b c d");
    const MatrixRole role = matrix == "a" ? MatrixRole::A : matrix == "b" ? MatrixRole::B : MatrixRole::Accumulator;
    mode.role = uint8_t(role);
    mode.isColumnMajor = instruction.takeOneOf("row col") == "col";
    const uint32_t rows = role == MatrixRole::B ? mode.k() : mode.m;
    const uint32_t columns = role == MatrixRole::A ? mode.k() : mode.n;

    WholeWarpStep transfer(builder, runFragmentTransfer, pack(mode));
    transfer.step.space = instruction.takeSpace();
    transfer.step.access = isStore ? AccessKind::Write : AccessKind::Read;
    transfer.step.accessBytes = uint8_t(std::max(bitsOf(mode.a) / 8, 1U));
    transfer.step.inputs = {builder.wideAddress(instruction[isStore ? 0 : 1], transfer.step.space),
                            instruction.operandCount() > 2 ? builder.read(instruction[2], types::u32)
                                                           : builder.literal(mode.isColumnMajor ? rows : columns)};
    const size_t count = fragmentRegisters(mode, role, mode.a);
    if (isStore)
        transfer.read(instruction.list(1), registerType(mode.a), count);
    transfer.finish(isStore ? std::vector<ptx::Operand>() : instruction.list(0), registerType(mode.a),
                    isStore ? 0 : count);
}

void lowerTiles(Builder& builder, Instruction& instruction) {
    if (!instruction.take("m8n8") || !instruction.take("b16"))
        throw Unsupported();
    const std::string_view tiles = instruction.takeOneOf("x1 x2 x4");
    const size_t count = tiles.empty() ? 1 : size_t(tiles[1] - '0');
    const bool isStore = instruction.name() == "stmatrix";
    const bool usesMemory = instruction.name() != "movmatrix";
    WholeWarpStep transfer(builder, usesMemory ? runTileTransfer : runTileTranspose, instruction.take("trans"));
    if (usesMemory) {
        transfer.step.space = instruction.takeSpace();
        transfer.step.access = isStore ? AccessKind::Write : AccessKind::Read;
        transfer.step.accessBytes = 16;
        transfer.step.inputs = {builder.wideAddress(instruction[isStore ? 0 : 1], transfer.step.space)};
    }
    if (instruction.name() != "ldmatrix")
        transfer.read(instruction.list(1), types::u32, count);
    transfer.finish(isStore ? std::vector<ptx::Operand>() : instruction.list(0), types::u32, isStore ? 0 : count);
}
} // namespace

bool lowerMatrix(Builder& builder, Instruction& instruction) {
    if (!isOneOf(instruction.name(), "wmma mma ldmatrix stmatrix movmatrix"))
        return false;
    instruction.take("sync");
    instruction.take("aligned");
    if (instruction.name() == "mma" || instruction.take("mma"))
        lowerMultiply(builder, instruction);
    else if (instruction.name() == "wmma")
        lowerFragmentTransfer(builder, instruction, instruction.takeOneOf("load store") == "store");
    else
        lowerTiles(builder, instruction);
    return true;
}
} // namespace wb::sim
