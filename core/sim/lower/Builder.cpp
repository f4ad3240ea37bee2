#include "core/sim/lower/Builder.h"

#include "core/sim/ops/OpTable.h"
#include "core/support/Text.h"

namespace wb::sim {
namespace {
// "blur(float*, int)::tile" is "tile" to the user.
std::string sourceName(std::string_view symbol) {
    const std::string name = demangled(std::string(symbol.substr(0, symbol.find('$', 1))));
    const size_t colons = name.rfind("::");
    const std::string last = colons == std::string::npos ? name : name.substr(colons + 2);
    return last.starts_with("_Z") ? "a shared array" : last;
}

Role roleOf(std::string_view operation) {
    const std::string_view stem = operation.substr(0, operation.find('.'));
    if (stem == "selp")
        return Role::Select;
    if (operation == "join.b32")
        return Role::Opaque;
    return isOneOf(stem, "mul shl shr div rem setp") ? Role::Scaling : Role::Arithmetic;
}
} // namespace

int Linkage::localIndex(int variable) {
    const auto [known, isNew] = localIndices.try_emplace(variable, int(code.program.locals.size()));
    if (isNew)
        code.program.locals.push_back(
            {"a local array", module.variables[variable].space, module.variables[variable].bytes});
    return known->second;
}

int Linkage::sharedIndex(int variable, MemoryLabel label) {
    std::vector<MemoryLabel>& arrays = code.program.sharedArrays;
    if (!sharedIndices.contains(variable) && arrays.size() == address::mostSharedArrays)
        throw Unsupported{"a kernel with over a thousand shared arrays"};
    const auto [known, isNew] = sharedIndices.try_emplace(variable, int(arrays.size()));
    if (isNew)
        arrays.push_back(std::move(label));
    return known->second;
}

int Linkage::sharedIndex(int variable) {
    const ptx::Variable& array = module.variables[variable];
    if (!array.isExtern)
        return sharedIndex(variable, {sourceName(array.name), ptx::Space::Shared, array.bytes,
                                      array.typeBytes > 1 ? array.typeBytes : 0});
    code.program.sharedArrays[0] = {sourceName(array.name), ptx::Space::Shared, 0, 0, true};
    return 0;
}

int Linkage::reservedSharedIndex() {
    return sharedIndex(
        -1, {.name = "the reserved shared memory", .space = ptx::Space::Shared, .bytes = 1024, .isReserved = true});
}

Builder::Builder(Linkage& linkage, FunctionCode& function)
    : m_linkage(linkage), m_function(function), m_source(linkage.module.functions[function.index]), m_block(newBlock()),
      m_registers(m_source.scopes.size()) {}

Step& Builder::add(Step step) {
    step.position = m_statement->position;
    step.isInLibrary = m_statement->position >= 0 &&
                       !m_linkage.userFiles.contains(m_linkage.module.positions[size_t(m_statement->position)].file);
    step.hasOwnLine = m_statement->hasOwnLine;
    step.ptxLine = m_statement->opcode.empty() ? 0 : m_statement->ptxLine;
    return m_function.blocks[m_block].steps.emplace_back(std::move(step));
}

Register Builder::op(std::string_view name, std::vector<Register> inputs) {
    const auto isWide = [](LaneType type) { return type == LaneType::Wide || type == LaneType::Double; };
    const auto found = opTable().find(std::string(name));
    if (found == opTable().end() || !std::ranges::equal(found->second.inputs, inputs, {}, isWide,
                                                        [&](Register input) { return laneBytes(input) == 8; }))
        throw Unsupported();
    const Register result = fresh(isWide(found->second.result) ? 8 : 4);
    add({.run = found->second.run,
         .role = roleOf(name),
         .outputs = {result},
         .inputs = std::move(inputs),
         .operation = found->first});
    return result;
}

Register Builder::op(std::string_view name, const ptx::Type& type, std::vector<Register> inputs) {
    return op(std::string(name).append(".").append(type.name), std::move(inputs));
}

Register Builder::literal(uint64_t bits, uint32_t laneBytes) {
    return m_linkage.code.fixed(
        {.laneBytes = uint8_t(laneBytes == 8 ? 8 : 4), .bits = laneBytes == 8 ? bits : uint32_t(bits)});
}

Register Builder::carry() {
    return m_carry ? *m_carry : m_carry.emplace(fresh(4));
}

void Builder::copy(Register target, Register value, Role role) {
    static const std::array moves{opTable().at("mov.b32").run, opTable().at("mov.b64").run};
    add({.run = moves[laneBytes(target) / 8], .role = role, .outputs = {target}, .inputs = {value}});
}

Register Builder::resized(Register value, uint32_t bytes, bool isSigned) {
    if ((laneBytes(value) == 8) == (bytes == 8))
        return value;
    return op(bytes != 8 ? "low" : isSigned ? "widen.s32" : "widen.u32", {value});
}

std::optional<Register> Builder::namedRegister(std::string_view name) {
    const std::string_view stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
    for (int index = m_statement->scope; index >= 0; index = m_source.scopes[index].parent) {
        if (const auto known = m_registers[index].find(name); known != m_registers[index].end())
            return known->second;
        const ptx::Scope& scope = m_source.scopes[index];
        const auto single = scope.registers.find(name);
        const auto range = scope.registerRanges.find(stem);
        if (single == scope.registers.end() && range == scope.registerRanges.end())
            continue;
        const ptx::Type& type = (single != scope.registers.end() ? single : range)->second;
        const Register made = m_registers[index][name] = fresh(type.bytes);
        if (type.kind == ptx::Type::Predicate)
            m_predicates.insert(made);
        return made;
    }
    return std::nullopt;
}

bool Builder::isPredicate(std::string_view name) {
    const auto found = namedRegister(name);
    return found && m_predicates.contains(*found);
}

int Builder::variable(std::string_view name) const {
    for (int index = m_statement->scope; index >= 0; index = m_source.scopes[index].parent)
        if (const auto found = m_source.scopes[index].variables.find(name);
            found != m_source.scopes[index].variables.end())
            return found->second;
    const auto global = m_linkage.module.globals.find(name);
    return global != m_linkage.module.globals.end() ? global->second : -1;
}

int Builder::kernelParameter(std::string_view name) const {
    const auto found = std::ranges::find(m_source.parameters, variable(name));
    return m_source.isKernel && found != m_source.parameters.end() ? int(found - m_source.parameters.begin()) : -1;
}

Register Builder::symbolAddress(std::string_view name, uint64_t offset, uint32_t bytes) {
    Code& code = m_linkage.code;
    if (const int parameter = kernelParameter(name); parameter >= 0)
        return code.fixed({FixedValue::ParameterAddress, 8, offset, uint32_t(parameter)});
    const int index = variable(name);
    if (index < 0) {
        const auto function = m_linkage.module.functionsByName.find(name);
        if (function == m_linkage.module.functionsByName.end())
            throw Unsupported{std::string(name)};
        return literal(address::functions + uint64_t(function->second), 8);
    }
    const ptx::Space space = m_linkage.module.variables[index].space;
    if (space == ptx::Space::Shared)
        return code.fixed({FixedValue::Address, uint8_t(bytes == 8 ? 8 : 4),
                           address::ofShared(m_linkage.sharedIndex(index)) + offset});
    if (space == ptx::Space::Global || space == ptx::Space::Constant)
        return code.fixed({FixedValue::Address, 8, m_linkage.globalAddresses[index] + offset});
    const Register outermost =
        code.fixed({FixedValue::Address, 8, address::ofLocal(m_linkage.localIndex(index)) + offset});
    return m_function.frame ? op("add.u64", {outermost, *m_function.frame}) : outermost;
}

Register Builder::named(const ptx::Operand& operand, uint32_t bytes) {
    auto value = namedRegister(operand.name);
    if (!value)
        value = specialRegister(*this, operand.name);
    if (!value)
        return symbolAddress(operand.name, operand.bits, bytes);
    const uint32_t own = laneBytes(*value);
    return operand.bits == 0 ? *value : op(own == 8 ? "add.u64" : "add.u32", {*value, literal(operand.bits, own)});
}

Register Builder::read(const ptx::Operand& operand, const ptx::Type& type) {
    if (operand.kind == ptx::Operand::Name) {
        const Register value = resized(named(operand, type.bytes), type.bytes, false);
        return operand.negated ? op(type.kind == ptx::Type::Predicate ? "not" : "neg", type, {value}) : value;
    }
    if (operand.kind > ptx::Operand::Float64)
        throw Unsupported();
    if (type.kind == ptx::Type::Predicate)
        return literal(operand.bits != 0 ? ~0U : 0);
    if (operand.kind == ptx::Operand::Float64 && type.bytes == 4)
        return literal(std::bit_cast<uint32_t>(float(std::bit_cast<double>(operand.bits))));
    if (operand.kind == ptx::Operand::Float32 && type.name == "f64")
        return literal(std::bit_cast<uint64_t>(double(std::bit_cast<float>(uint32_t(operand.bits)))), 8);
    return literal(operand.bits, type.bytes);
}

Register Builder::extended(Register value, const ptx::Type& type) {
    return type.isInteger() && type.bytes < 4 ? op("extend", type, {value}) : value;
}

Register Builder::readExtended(const ptx::Operand& operand, const ptx::Type& type) {
    return extended(read(operand, type), type);
}

void Builder::write(const ptx::Operand& target, Register value, const ptx::Type& type, Role role) {
    if (target.name == "_")
        return;
    const auto destination = namedRegister(target.name);
    if (target.kind != ptx::Operand::Name || !destination)
        throw Unsupported();
    copy(*destination, resized(value, laneBytes(*destination), type.kind == ptx::Type::Signed), role);
}

Builder::Address Builder::address(const ptx::Operand& operand, ptx::Space space) {
    if (operand.kind != ptx::Operand::Address)
        throw Unsupported();
    if (operand.name.empty())
        return {literal(operand.bits, 8), 0};
    const Register base = named({.name = operand.name}, space == ptx::Space::Shared ? 4 : 8);
    if (laneBytes(base) == 4 && space != ptx::Space::Shared)
        throw Unsupported{"a 32-bit address outside shared memory"};
    return {base, operand.bits};
}

Register Builder::wideAddress(const ptx::Operand& operand, ptx::Space space) {
    const auto [base, offset] = address(operand, space);
    const uint32_t bytes = laneBytes(base);
    return resized(offset == 0 ? base : op(bytes == 8 ? "add.u64" : "add.u32", {base, literal(offset, bytes)}), 8,
                   false);
}

int Builder::newBlock() {
    m_function.blocks.emplace_back();
    return int(m_function.blocks.size()) - 1;
}

int Builder::blockOfLabel(std::string_view label) {
    for (int index = m_statement->scope; index >= 0; index = m_source.scopes[index].parent)
        if (const auto found = m_source.scopes[index].labels.find(label);
            found != m_source.scopes[index].labels.end()) {
            const auto known = m_labelBlocks.find(found->second);
            return known != m_labelBlocks.end() ? known->second : m_labelBlocks[found->second] = newBlock();
        }
    throw Unsupported();
}

std::vector<int> Builder::blocksOfJumpTable(std::string_view label) {
    for (int index = m_statement->scope; index >= 0; index = m_source.scopes[index].parent)
        if (const auto found = m_source.scopes[index].jumpTables.find(label);
            found != m_source.scopes[index].jumpTables.end()) {
            std::vector<int> blocks;
            for (const std::string_view target : found->second)
                blocks.push_back(blockOfLabel(target));
            return blocks;
        }
    throw Unsupported();
}

void Builder::endBlock(Step last, std::vector<int> successors, int next) {
    last.role = Role::Control;
    add(std::move(last));
    m_function.blocks[m_block].successors = std::move(successors);
    m_block = next;
}
} // namespace wb::sim
