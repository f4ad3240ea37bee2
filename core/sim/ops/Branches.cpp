#include "core/sim/ops/Branches.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/sim/ops/Branches.cpp"
#include <hwy/foreach_target.h>

#include "core/sim/ops/Lanewise-inl.h"

HWY_BEFORE_NAMESPACE();
namespace wb::sim::HWY_NAMESPACE {
template <Edge edge>
const Op* runBranch(const Op& op, Warp& warp) {
    constexpr Vectors<uint32_t> d;
    LaneMask holds = 0;
#pragma GCC unroll 8
    for (size_t first = 0; first < warpSize; first += hn::MaxLanes(d))
        holds |= lanesOf<uint32_t>(hn::Ne(hn::Load(d, warp.lanes<uint32_t>(op.slots[0]) + first), hn::Zero(d)), first);
    return branch<edge>(op, warp, (holds ^ LaneMask(op.immediate)) & warp.active);
}

Handler branchFor(Edge edge) {
    constexpr std::array handlers{runBranch<Edge::Forward>, runBranch<Edge::Loop>, runBranch<Edge::PollingLoop>,
                                  runBranch<Edge::PastBarrier>};
    return handlers[size_t(edge)];
}
} // namespace wb::sim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wb::sim {
HWY_EXPORT(branchFor);

Handler branchHandler(Edge edge) {
    return HWY_DYNAMIC_DISPATCH(branchFor)(edge);
}
} // namespace wb::sim
#endif
