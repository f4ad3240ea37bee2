#pragma once
#include "core/compile/Compilation.h"
#include "core/device/Binding.h"
#include "core/launch/Evaluation.h"

namespace wb {
/// What a buffer holds before a launch. Nothing ever changes these bytes.
struct KeptInput {
    Buffer buffer;
    uint64_t id = 0;
};
/// By everything that decides their contents.
using KeptInputs = std::map<std::string, KeptInput>;

/// Buffers get their pages only as they are filled, and then too many would have the window killed.
Result<> checkFitsMemory(const Launch& launch);
/// Makes the inputs that are worth keeping for more runs, unless `earlier` has them.
Result<KeptInputs> keepInputs(const Signature& signature, const Launch& launch, bool isForGpu,
                              const KeptInputs& earlier);
/// The launch's empty buffers, for one run, with their pages there already: getting those is most of a short run's
/// time. They have no id.
KeptInputs blanksFor(const Launch& launch, KeptInputs unused);
/// Inputs that are not among `kept` are made anew, and have no id.
Result<BoundCall> boundCallOf(const CompiledKernel& kernel, const Launch& launch, const KeptInputs& kept);
/// The call's buffers once it has run. `changedInputs` take the places of those with their names.
std::vector<Buffer> buffersOf(const BoundCall& call, const std::vector<Buffer>& changedInputs);
/// Replaces each kept input by a copy, for a device that works in place.
Result<> copyKeptInputs(BoundCall& call);
} // namespace wb
