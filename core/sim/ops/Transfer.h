#pragma once
#include "core/sim/exec/Block.h"
#include "core/sim/memory/Access.h"

#include <functional>

namespace wb::sim {
using Addresses = LaneArray<uint64_t>;

/// Outputs: one for each component. Input: the address, to which the immediate is added.
Handler loadHandler(ptx::Type component, uint32_t addressBytes);
/// Inputs: the address, then one for each component.
Handler storeHandler(ptx::Type component, uint32_t addressBytes);

/// Each lane's 64-bit register `slot`, plus `offset`.
Addresses addressesIn(const Warp& warp, uint32_t slot, uint64_t offset);
/// Splits an access by allocation. Lanes that may not make it are reported and left out.
void forEachAllocation(const Op& op, Warp& warp, const Addresses& addresses, LaneMask lanes, uint32_t bytes,
                       const std::function<void(Access&)>& visit);
/// Checked accesses for any instruction. `packed` has `bytes` for each lane of the warp; a faulting lane reads zeros.
void readLanes(const Op& op, Warp& warp, const Addresses& addresses, LaneMask lanes, uint32_t bytes, std::byte* packed);
void writeLanes(const Op& op, Warp& warp, const Addresses& addresses, LaneMask lanes, uint32_t bytes,
                const std::byte* packed);

/// Holds the locks of an access, while its bytes move. The checks see it before that, and an observer afterwards.
class CheckedAccess {
public:
    CheckedAccess(const Access& access, Warp& warp);

    CheckedAccess(const CheckedAccess&) = delete;
    CheckedAccess& operator=(const CheckedAccess&) = delete;
    ~CheckedAccess();

private:
    StripeLocks::Guard m_guard;
    const Access& m_access;
    const Warp& m_warp;
};
} // namespace wb::sim
