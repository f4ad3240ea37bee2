#include "core/sim/lower/Builder.h"
#include "core/sim/ops/Control.h"
#include "core/support/Text.h"

namespace wb::sim {
std::optional<Register> specialRegister(Builder& builder, std::string_view name) {
    using enum FixedValue::SpecialRegister;
    static const std::unordered_map<std::string_view, FixedValue::SpecialRegister> specials{
        {"%tid", ThreadIndex},
        {"%ntid", BlockSize},
        {"%ctaid", BlockIndex},
        {"%nctaid", GridSize},
        {"%laneid", LaneId},
        {"%warpid", WarpId},
        {"%smid", SmId},
        {"%nsmid", SmCount},
        {"%lanemask_eq", LaneMaskEq},
        {"%lanemask_lt", LaneMaskLt},
        {"%lanemask_le", LaneMaskLe},
        {"%lanemask_gt", LaneMaskGt},
        {"%lanemask_ge", LaneMaskGe},
        {"%dynamic_smem_size", DynamicSharedBytes},
        {"%total_smem_size", TotalSharedBytes},
        {"%envreg1", GridWorkspaceHigh},
        {"%envreg2", GridWorkspaceLow},
    };
    const std::string_view stem = name.substr(0, name.find('.'));
    if (const auto special = specials.find(stem); special != specials.end()) {
        const uint64_t axis = name.ends_with(".y") ? 1 : name.ends_with(".z") ? 2 : 0;
        return builder.linkage().code.fixed({FixedValue::Special, 4, axis, special->second});
    }
    if (name == "%reserved_smem_offset_1")
        return builder.linkage().code.fixed(
            {FixedValue::Address, 4, address::ofShared(builder.linkage().reservedSharedIndex())});
    if (name == "WARP_SZ")
        return builder.literal(warpSize);
    if (name == "%nwarpid")
        return builder.literal(64);
    if (name == "%gridid" || name.starts_with("%envreg"))
        return builder.literal(0);
    if (!isOneOf(name, "%clock %clock64 %clock_hi %globaltimer %globaltimer_lo %globaltimer_hi"))
        return std::nullopt;
    const Register clock = builder.fresh(8);
    builder.add({.run = runClock, .role = Role::Effect, .outputs = {clock}});
    return name.ends_with("_hi") ? builder.op("high", {clock}) : clock;
}
} // namespace wb::sim
