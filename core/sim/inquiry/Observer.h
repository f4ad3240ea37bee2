#pragma once
#include "core/ptx/Module.h"
#include "core/sim/exec/Warp.h"
#include "core/sim/memory/Access.h"

namespace wb::sim {
/// Answers an Inquiry by watching a launch. All cores call it at once.
class Observer {
public:
    virtual ~Observer() = default;
    /// Only then is onStep() called, which is slow.
    virtual bool followsStepsOf(const Warp& /*warp*/) const { return false; }
    virtual bool watches(const Allocation& allocation) const = 0;
    /// The warp's active lanes are about to run it.
    virtual void onStep(const Op& /*op*/, const Warp& /*warp*/) {}
    /// The bytes have moved. It may be told of allocations that it does not watch.
    virtual void onAccess(const Access& access, const Warp& warp) = 0;
    /// `warps` has a bit for each that waited.
    virtual void onBarrier(const Block& /*block*/, uint32_t /*warps*/) {}
    virtual Answer answer() = 0;
};

/// What an observer knows of the launch.
struct Subject {
    const Inquiry& inquiry;
    const Program& program;
    const ptx::Module& module;
    std::span<const std::string> userFiles;
    std::vector<const Allocation*> buffers;
    const Allocation* buffer = nullptr; ///< The one that the inquiry names.
    uint32_t elementBytes = 1;

    /// The user's innermost line, with no column.
    Location lineOf(int position) const;
    /// What one lane did in an access.
    Event eventOf(const Access& access, const Warp& warp, uint32_t lane) const;
};

std::unique_ptr<Observer> observeCosts(const Subject& subject);
std::unique_ptr<Observer> observeTraffic(const Subject& subject);
std::unique_ptr<Observer> observeNonFinite(const Subject& subject);
std::unique_ptr<Observer> observeWrites(const Subject& subject);
std::unique_ptr<Observer> observePath(const Subject& subject);
Result<std::unique_ptr<Observer>> observeWriters(const Subject& subject);
/// Null if nothing is asked.
Result<std::unique_ptr<Observer>> observerFor(const Subject& subject);
} // namespace wb::sim
