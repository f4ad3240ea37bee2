#pragma once
#include "core/sim/exec/Program.h"

namespace wb::sim {
/// Decodes a kernel and all that it can call. `globalAddresses` says where each global or constant variable lies.
Program lowerKernel(const ptx::Module& module, int kernel, const std::vector<uint64_t>& globalAddresses,
                    std::span<const std::string> userFiles);
} // namespace wb::sim
