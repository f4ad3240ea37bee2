#include "core/ptx/LocalArrays.h"

#include <algorithm>
#include <set>
#include <utility>

namespace wb::ptx {
namespace {
constexpr std::string_view localBase = "%SPL";
constexpr std::string_view genericBase = "%SP";

bool isBase(const Operand& operand) {
    return operand.name == localBase || operand.name == genericBase;
}

bool takesAddress(const Statement& statement) {
    return statement.opcode == "add.u64" && statement.operands.size() == 3 && isBase(statement.operands[1]) &&
           statement.operands[2].kind == Operand::Integer;
}

// An offset from the local base is the start of an array. One from the generic base may be the end of the array before.
std::set<uint64_t> startsOfArrays(const Function& function) {
    std::set<uint64_t> starts{0};
    std::set<uint64_t> genericOffsets;
    std::set<std::string_view> genericPointers;
    for (const Statement& statement : function.body) {
        if (takesAddress(statement)) {
            const bool isLocal = statement.operands[1].name == localBase;
            (isLocal ? starts : genericOffsets).insert(statement.operands[2].bits);
            if (!isLocal)
                genericPointers.insert(statement.operands[0].name);
        } else if (!statement.operands.empty() &&
                   (!isBase(statement.operands[0]) || statement.operands[0].kind == Operand::Address)) {
            const auto isUsed = [&](const Operand& operand) {
                return isBase(operand) ||
                       (genericPointers.contains(operand.name) && !statement.opcode.starts_with("st.param"));
            };
            if (std::ranges::any_of(statement.operands, isUsed))
                return {};
        }
    }
    return std::ranges::includes(starts, genericOffsets) && genericOffsets.size() <= 1 ? starts : std::set<uint64_t>();
}

void splitDepot(Module& module, Function& function) {
    auto& variables = function.scopes[0].variables;
    const auto depot =
        std::ranges::find_if(variables, [](const auto& entry) { return entry.first.starts_with("__local_depot"); });
    const std::set<uint64_t> starts = depot != variables.end() ? startsOfArrays(function) : std::set<uint64_t>();
    if (starts.size() < 2 || *starts.rbegin() >= module.variables[size_t(depot->second)].bytes)
        return;
    const uint64_t bytes = std::exchange(module.variables[size_t(depot->second)].bytes, 0);
    std::map<uint64_t, std::string_view> names;
    for (auto start = starts.begin(); start != starts.end(); ++start) {
        const uint64_t end = std::next(start) != starts.end() ? *std::next(start) : bytes;
        const std::string_view name = names[*start] = module.madeNames.emplace_back("$array" + std::to_string(*start));
        variables[name] = int(module.variables.size());
        module.variables.push_back({.name = name, .space = Space::Local, .bytes = end - *start});
    }
    for (Statement& statement : function.body)
        if (takesAddress(statement)) {
            statement.opcode = "mov.u64";
            statement.operands = {statement.operands[0], {.name = names[statement.operands[2].bits]}};
        }
}
} // namespace

void splitLocalDepots(Module& module) {
    for (Function& function : module.functions)
        splitDepot(module, function);
}
} // namespace wb::ptx
