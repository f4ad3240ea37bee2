#pragma once
#include <array>
#include <string_view>

/// Each kind of finding, with its id in JSON. Users' scripts look for those ids, so they never change.
#define WB_FINDING_IDS(ROW)                                                                                            \
    ROW(Unavailable, "unavailable")                                                                                    \
    ROW(WrongCall, "wrong-call")                                                                                       \
    ROW(WorkerDied, "worker-died")                                                                                     \
    ROW(NoCompiler, "no-compiler")                                                                                     \
    ROW(NoHostCompiler, "no-host-compiler")                                                                            \
    ROW(MixedToolkits, "mixed-toolkits")                                                                               \
    ROW(NoDriver, "no-driver")                                                                                         \
    ROW(NoDevice, "no-device")                                                                                         \
    ROW(StubDriver, "stub-driver")                                                                                     \
    ROW(DriverTooOld, "driver-too-old")                                                                                \
    ROW(DriverDoesNotStart, "driver-does-not-start")                                                                   \
    ROW(DriverLibraryMismatch, "driver-library-mismatch")                                                              \
    ROW(GpuHidden, "gpu-hidden")                                                                                       \
    ROW(GpuNotSupported, "gpu-not-supported")                                                                          \
    ROW(Log, "log")                                                                                                    \
    ROW(UnknownLog, "unknown-log")                                                                                     \
    ROW(PasteDamage, "paste-damage")                                                                                   \
    ROW(Repaired, "repaired")                                                                                          \
    ROW(CompileError, "compile-error")                                                                                 \
    ROW(CompileWarning, "compile-warning")                                                                             \
    ROW(CompileLimit, "compile-limit")                                                                                 \
    ROW(Leniency, "leniency")                                                                                          \
    ROW(NoKernel, "no-kernel")                                                                                         \
    ROW(UnsupportedParameter, "unsupported-parameter")                                                                 \
    ROW(NoNvcc, "no-nvcc")                                                                                             \
    ROW(InvalidLaunch, "invalid-launch")                                                                               \
    ROW(LaunchNeeded, "launch-needed")                                                                                 \
    ROW(LaunchAssumption, "launch-assumption")                                                                         \
    ROW(AwkwardSizes, "awkward-sizes")                                                                                 \
    ROW(OutOfBounds, "out-of-bounds")                                                                                  \
    ROW(Misaligned, "misaligned")                                                                                      \
    ROW(Race, "race")                                                                                                  \
    ROW(UninitializedRead, "uninitialized-read")                                                                       \
    ROW(BarrierDivergence, "barrier-divergence")                                                                       \
    ROW(WarpMask, "warp-mask")                                                                                         \
    ROW(Assert, "assert")                                                                                              \
    ROW(Trap, "trap")                                                                                                  \
    ROW(StackOverflow, "stack-overflow")                                                                               \
    ROW(Timeout, "timeout")                                                                                            \
    ROW(HostPointer, "host-pointer")                                                                                   \
    ROW(UseAfterFree, "use-after-free")                                                                                \
    ROW(GpuFault, "gpu-fault")                                                                                         \
    ROW(NeedsGpu, "needs-gpu")                                                                                         \
    ROW(UnwrittenOutput, "unwritten-output")                                                                           \
    ROW(OutputCapped, "output-capped")                                                                                 \
    ROW(Mismatch, "mismatch")                                                                                          \
    ROW(ApiError, "api-error")                                                                                         \
    ROW(RemovedRuntimeCall, "removed-runtime-call")                                                                    \
    ROW(MissingSynchronization, "missing-synchronization")                                                             \
    ROW(AliasedArguments, "aliased-arguments")                                                                         \
    ROW(WideFill, "wide-fill")                                                                                         \
    ROW(NotFinite, "not-finite")                                                                                       \
    ROW(NotChecked, "not-checked")                                                                                     \
    ROW(HostCrash, "host-crash")                                                                                       \
    ROW(HostUndefined, "host-undefined")                                                                               \
    ROW(ExitStatus, "exit-status")

namespace wb {
#define WB_ENUMERATOR(name, text) name,
enum class FindingId { WB_FINDING_IDS(WB_ENUMERATOR) };
#undef WB_ENUMERATOR

/// Its id in JSON, which is also its catalogue entry unless a finding names another.
inline std::string_view nameOf(FindingId id) {
#define WB_TEXT(name, text) text,
    static constexpr std::array names{WB_FINDING_IDS(WB_TEXT)};
#undef WB_TEXT
    return names.at(size_t(id));
}

template <typename... Ids>
bool isAnyOf(FindingId id, Ids... ids) {
    return ((id == ids) || ...);
}
} // namespace wb
